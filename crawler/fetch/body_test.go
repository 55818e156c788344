package fetch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

func pack(coding string, plain []byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch coding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "bare deflate":
		w, _ = flate.NewWriter(&out, 1)
	case "br":
		w = brotli.NewWriterLevel(&out, 0)
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderLevel(zstd.SpeedFastest))
	default:
		return plain
	}
	_, _ = w.Write(plain)
	_ = w.Close()
	return out.Bytes()
}

// answering returns a client whose every request gets a body, with header fields in pairs.
func answering(t testing.TB, status int, body func(*http.Request) io.Reader, fields ...string) *Client {
	t.Helper()
	return newClient(t, Options{Workers: 1, Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		header := http.Header{}
		for i := 0; i < len(fields); i += 2 {
			header.Add(fields[i], fields[i+1])
		}
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(body(r)), ContentLength: -1}, nil
	})})
}

func fixed(body []byte) func(*http.Request) io.Reader {
	return func(*http.Request) io.Reader { return bytes.NewReader(body) }
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// endless repeats a line and counts the bytes taken.
func endless(line string, taken *int) func(*http.Request) io.Reader {
	text := strings.Repeat(line, 1000)
	return func(*http.Request) io.Reader {
		return readerFunc(func(p []byte) (int, error) {
			n := copy(p, text[*taken%len(line):])
			*taken += n
			return n, nil
		})
	}
}

func withoutLast(n int, data []byte) []byte { return data[:len(data)-n] }

func TestContentCodings(t *testing.T) {
	page := []byte("<html><p>" + strings.Repeat("packed honey ", 500))
	for name, tc := range map[string]struct {
		header string
		sent   []byte
	}{
		"gzip":             {"GZip", pack("gzip", page)},
		"x-gzip":           {"x-gzip", pack("gzip", page)},
		"gzip members":     {"gzip", append(pack("gzip", page[:100]), pack("gzip", page[100:])...)},
		"gzip, then a tip": {"gzip", append(pack("gzip", page), "<!-- 0.1 s -->"...)},
		"gzip, no trailer": {"gzip", withoutLast(8, pack("gzip", page))},
		"gzip, half of it": {"gzip", withoutLast(3, pack("gzip", page))},
		"zlib, no trailer": {"deflate", withoutLast(4, pack("deflate", page))},
		"not gzip at all":  {"gzip", page},
		"zlib":             {"deflate", pack("deflate", page)},
		"bare deflate":     {"deflate", pack("bare deflate", page)},
		"brotli":           {"br", pack("br", page)},
		"zstd":             {"zstd", pack("zstd", page)},
		"two codings":      {"gzip, br", pack("br", pack("gzip", page))},
		"gzip twice":       {"gzip,gzip", pack("gzip", pack("gzip", page))},
		"no coding":        {"UTF-8", page},
	} {
		c := answering(t, 200, func(r *http.Request) io.Reader {
			wantAll(t, r.Header.Get("Accept-Encoding"), "gzip", "deflate", "br", "zstd")
			return bytes.NewReader(tc.sent)
		}, "Content-Encoding", tc.header)
		for range 2 { // The second reuses the decoder.
			if r := get(t, c, "http://a.test/"); !bytes.Equal(r.Body, page) || len(r.Header) != 0 {
				t.Errorf("%s: got %.40q with %v", name, r.Body, r.Header)
			}
		}
	}
}

func TestCutOffCompressionIsAnErrorAndHarmsNoLaterPage(t *testing.T) {
	var page []byte
	for i := range 2000 {
		page = fmt.Appendf(page, "<p>%d", i*i)
	}
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		whole := pack(coding, page)
		var sent []byte
		c := answering(t, 200, func(*http.Request) io.Reader { return bytes.NewReader(sent) }, "Content-Encoding", coding)
		for _, cut := range []int{5, 100, len(whole) / 2, len(whole) - 20} {
			sent = whole[:cut]
			if e := getError(t, c, "http://a.test/"); e.Kind != kindBadResponse {
				t.Errorf("%s cut at %d: %v", coding, cut, e)
			}
			if sent = whole; !bytes.Equal(get(t, c, "http://a.test/").Body, page) {
				t.Errorf("%s: the next page is wrong", coding)
			}
		}
	}
}

func TestBodyLimitHoldsBeforeAndAfterDecompression(t *testing.T) {
	over := bytes.Repeat([]byte("a"), maxPageBytes+1)
	if r := get(t, answering(t, 200, fixed(over[1:])), "http://a.test/"); len(r.Body) != maxPageBytes {
		t.Errorf("a page at the limit came as %d bytes", len(r.Body))
	}
	if e := getError(t, answering(t, 200, fixed(over)), "http://a.test/"); e.Kind != KindTooLarge || e.Passing {
		t.Errorf("a page over the limit: %v", e)
	}
	const limit = 64 << 10 // A lower one spares unpacking 16 MiB of each bomb.
	emptyDeflateBlock := []byte{0, 0, 0, 0xff, 0xff}
	for coding, sent := range map[string][]byte{
		"gzip": pack("gzip", over[:limit+1]), "zstd": pack("zstd", over[:limit+1]),
		"deflate, zstd": pack("zstd", bytes.Repeat(emptyDeflateBlock, limit)),
	} {
		b := &body{wire: wire{ctx: t.Context(), source: io.NopCloser(bytes.NewReader(sent))}, forgives: func(error) bool { return false }}
		b.open(http.Header{"Content-Encoding": {coding}}, limit)
		if _, err := io.ReadAll(b); err == nil || describe(err).Kind != KindTooLarge {
			t.Errorf("%s: %v", coding, err)
		}
	}
	c := answering(t, 404, fixed(pack("br", over[:4*maxErrorBytes])), "Content-Encoding", "br")
	if r := get(t, c, "http://a.test/"); len(r.Body) != maxErrorBytes {
		t.Errorf("an error page came as %d bytes", len(r.Body))
	}
}

func TestEndlessBodiesAreReadOnlyAsFarAsNeeded(t *testing.T) {
	const line = "Disallow: /abc\n"
	for _, tc := range []struct {
		status      int
		kind        Kind
		contentType string
		most, body  int
	}{
		{200, Page, "video/mp4", 1024, 0},
		{404, Page, "text/html", maxErrorBytes + 1, maxErrorBytes},
		{200, Robots, "image/png", maxRobotsBytes + 1, maxRobotsBytes / len(line) * len(line)},
	} {
		taken := 0
		c := answering(t, tc.status, endless(line, &taken), "Content-Type", tc.contentType)
		r, err := c.Get(t.Context(), Request{URL: "http://a.test/", Kind: tc.kind})
		if err != nil {
			t.Fatalf("%+v: %v", tc, err)
		}
		if taken > tc.most || len(r.Body) != tc.body {
			t.Errorf("%+v: took %d bytes and kept %d", tc, taken, len(r.Body))
		}
	}
}

func TestTimeLimit(t *testing.T) {
	for _, tc := range []struct {
		pause   time.Duration
		kind    string
		passing bool
	}{{time.Second, KindTooSlow, false}, {time.Hour, KindTimeout, true}} {
		synctest.Test(t, func(t *testing.T) {
			c := answering(t, 200, func(r *http.Request) io.Reader {
				return io.MultiReader(strings.NewReader("<html>"), readerFunc(func(p []byte) (int, error) {
					select {
					case <-time.After(tc.pause):
						return copy(p, "a"), nil
					case <-r.Context().Done():
						return 0, r.Context().Err()
					}
				}))
			})
			start := time.Now()
			e := getError(t, c, "http://a.test/")
			wantError(t, tc.kind, e, Error{Kind: tc.kind, Passing: tc.passing, Blame: BlamePage})
			if took := time.Since(start); took != requestTimeout {
				t.Errorf("a byte every %v: it ended after %v", tc.pause, took)
			}
		})
	}
}

func TestSniffing(t *testing.T) {
	const png, page = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "\n<!DOCTYPE html><p>hi"
	for _, tc := range []struct{ declared, body, file string }{
		{"text/html", page, ""}, {"TEXT/HTML;charset=x", "", ""}, {"", page, ""}, {"html", "words", ""}, {"*/*", page, ""},
		{"text/html, text/html", "words", ""}, {"text/plain", "BMW makes cars", ""}, {"text/html", "a stray \x01 sign", ""},
		{"text/html", "\x00<html>\x00", ""}, {"text/html; charset=UTF-16LE", "<\x00p\x00>\x00", ""}, {"text/html", "\xff\xfe<\x00p\x00", ""},
		{"text/html", "Notice: line 3<br><p>a stray \x00 in a long page, written by a careless script", ""},
		{"application/octet-stream", "<p>hi", ""}, {"image/jpeg", page, ""}, {"application/x-httpd-php", "<html>", ""},
		{"application/xml", `<?xml version="1.0"?><!-- a --><html xmlns="x">`, ""},

		{"image/png", png, "image/png"}, {"text/html", png, "image/png"}, {"", png, "image/png"},
		{"text/html", "%PDF-1.4\n", "application/pdf"}, {"application/octet-stream", "%PDF-1.4\n", "application/pdf"},
		{"text/plain", "\x7fELF\x02\x00\x00", "application/octet-stream"}, {"application/octet-stream", "a,b\n", "application/octet-stream"},
		{"application/json", `{"a": "<html>"}`, "application/json"}, {"text/css", "p {}", "text/css"},
		{"image/svg+xml", "<!-- a --><svg>", "image/svg+xml"}, {"", `<?xml version="1.0"?><note>`, "text/xml"},
		{"application/pdf", "", "application/pdf"},
	} {
		r := get(t, answering(t, 200, fixed([]byte(tc.body)), "Content-Type", tc.declared), "http://a.test/")
		want := tc.body
		if tc.file != "" {
			want = ""
		}
		if r.FileType != tc.file || string(r.Body) != want {
			t.Errorf("%q as %q: file type %q, body %q", tc.body, tc.declared, r.FileType, r.Body)
		}
	}
}

func FuzzResponse(f *testing.F) {
	for _, coding := range []string{"", "gzip", "deflate", "br", "zstd"} {
		f.Add(200, coding, "text/html", pack(coding, []byte("<html><p>honey")))
	}
	f.Add(301, "gzip, br", "<?", []byte("<?xml <!--"))
	f.Fuzz(func(t *testing.T, status int, coding, contentType string, body []byte) {
		c := answering(t, status, fixed(body), "Content-Encoding", coding, "Content-Type", contentType,
			"Location", contentType, "Retry-After", contentType, "Set-Cookie", contentType)
		r, err := c.Get(t.Context(), Request{URL: "http://a.test/"})
		if _, ok := errors.AsType[*Error](err); err != nil && !ok {
			t.Fatalf("error of type %T", err)
		}
		if len(r.Body) > maxPageBytes {
			t.Errorf("a body of %d bytes", len(r.Body))
		}
		if r.FileType != "" && r.Body != nil {
			t.Error("a file was downloaded")
		}
		if r.RetryAfter < 0 {
			t.Errorf("Retry-After is %s", r.RetryAfter)
		}
		if r.Header["Set-Cookie"] != nil {
			t.Error("the header holds a cookie")
		}
	})
}

func BenchmarkGet(b *testing.B) {
	var page []byte
	for i := 0; len(page) < 25_000; i++ {
		page = fmt.Appendf(page, "<p>word %x of the page", i*i)
	}
	for _, coding := range []string{"identity", "gzip", "br", "zstd"} {
		b.Run(coding, func(b *testing.B) {
			c := answering(b, 200, fixed(pack(coding, page)), "Content-Type", "text/html", "Content-Encoding", coding)
			b.ReportAllocs()
			for b.Loop() {
				get(b, c, "http://a.test/wiki/Some_page")
			}
		})
	}
}
