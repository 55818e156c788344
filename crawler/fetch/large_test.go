package fetch

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"testing"

	"github.com/forage/forage/extract/readers"
)

func TestALargeDocumentAsksForRoom(t *testing.T) {
	body := append([]byte("%PDF-"), bytes.Repeat([]byte(" "), 2*largeBytes)...)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/small":
			_, _ = w.Write(body[:largeBytes/2])
		case "/declared":
			w.Header().Set("Content-Length", strconv.Itoa(len(body)))
			fallthrough
		default:
			_, _ = w.Write(body)
		}
	})
	client := newClient(t, Options{AllowPrivate: true})
	for path, want := range map[string]int{"/small": 0, "/declared": len(body), "/chunked": int(readers.For(readers.PDF).MaxBytes)} {
		asked := 0
		room := func(_ context.Context, n int64) error {
			asked += int(n)
			return nil
		}
		_, err := client.Get(t.Context(), Request{URL: server + path, Reads: func(*readers.Reader) bool { return true }, Room: room})
		if err != nil || asked != want {
			t.Errorf("%s asked for %d bytes, want %d: %v", path, asked, want, err)
		}
	}
}
