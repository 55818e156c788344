package corpus

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/nlnwa/gowarc/v3"
)

func captures(content string) (urls []string, err error) {
	r, err := decompress(strings.NewReader(content))
	if err != nil {
		return nil, err
	}
	err = readCaptures(context.Background(), r, "a.warc", func(c Capture) { urls = append(urls, c.URL) })
	return urls, err
}

func TestResponsesAreDecoded(t *testing.T) {
	const body = "<p>Bees make honey</p>"
	coded := func(open func(io.Writer) io.WriteCloser) string {
		var b bytes.Buffer
		w := open(&b)
		must(io.WriteString(w, body))
		must(0, w.Close())
		return b.String()
	}
	chunks := func(s string) string {
		return fmt.Sprintf("5\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n", s[:5], len(s)-5, s[5:])
	}
	for name, rest := range map[string]string{
		"plain":            "\r\n" + body,
		"wrong length":     "Content-Length: 3\r\n\r\n" + body,
		"bad lines":        "nonsense\nX: a\n b\nSet-Cookie: a=b\n\n" + body,
		"chunked":          "Transfer-Encoding: chunked\r\n\r\n" + chunks(body),
		"chunks cut":       "Transfer-Encoding: chunked\r\n\r\nff\r\n" + body,
		"chunked gzip":     "transfer-encoding: Chunked\r\nContent-Encoding: gzip\r\n\r\n" + chunks(gzipped(body)),
		"padded gzip":      "Content-Encoding: gzip\r\n\r\n" + gzipped(body) + "<!-- served in 3 ms -->",
		"already decoded":  "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n" + body,
		"decoded, as zstd": "Content-Encoding: zstd\r\n\r\n" + body,
		"zlib":             "Content-Encoding: deflate\r\n\r\n" + coded(func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }),
		"bare deflate":     "Content-Encoding: deflate\r\n\r\n" + coded(func(w io.Writer) io.WriteCloser { return must(flate.NewWriter(w, 5)) }),
		"brotli":           "Content-Encoding: br\r\n\r\n" + coded(func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) }),
		"zstd":             "Content-Encoding: zstd\r\n\r\n" + coded(func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) }),
	} {
		response, err := parseResponse([]byte("HTTP/1.1 100 Continue\r\n\r\nHTTP/2 200\r\n" + rest))
		if err != nil || response.Status != 200 || string(response.Body) != body {
			t.Errorf("%s: status %d, body %q, error %v", name, response.Status, response.Body, err)
		}
		for _, gone := range []string{"Content-Encoding", "Transfer-Encoding", "Set-Cookie"} {
			equal(t, name+": "+gone, response.Header.Get(gone), "")
		}
	}
}

func TestBodyThatExpandsPastTheLimitIsRefused(t *testing.T) {
	bomb := strings.Repeat(gzipped(string(make([]byte, 1<<20))), maxBody>>20+1)
	_, err := parseResponse([]byte("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + bomb))
	equal(t, "error", err, errTooLarge)
}

func TestReadWARC(t *testing.T) {
	records := []string{
		record("warcinfo", "", "software: Wget"),
		record("request", "http://a.test/", "GET / HTTP/1.1\r\n\r\n"),
		served("http://A.test:80/", "<p>home"),
		record("response", "dns:a.test", "127.0.0.1"),
		moved("http://a.test/old", "new"),
		record("response", "http://a.test/junk", "no status line"),
		record("resource", "http://a.test/saved", "<p>saved"),
	}
	var members strings.Builder
	for _, r := range records {
		members.WriteString(gzipped(r))
	}
	for _, content := range []string{strings.Join(records, ""), gzipped(strings.Join(records, "")), members.String()} {
		var got []string
		for c, err := range ReadWARC(file(t, content)) {
			got = append(got, fmt.Sprint(c.URL, " ", c.Response.Status, " ", c.Redirect(), string(c.Response.Body), " ", c.Date.Year(), c.Err != nil, err))
		}
		equal(t, "captures", got, []string{
			"http://a.test/ 200 <p>home 2024 false <nil>",
			"http://a.test/old 301 http://a.test/new 2024 false <nil>",
			"http://a.test/junk 0  2024 true <nil>",
			"http://a.test/saved 200 <p>saved 2024 false <nil>",
		})
	}
}

func TestEveryCutYieldsWholeRecordsAndSaysWhere(t *testing.T) {
	first, second := served("http://a.test/1", "<p>one"), served("http://a.test/2", "<p>two")
	for name, parts := range map[string][2]string{"plain": {first, second}, "gzipped": {gzipped(first), gzipped(second)}} {
		// The last bytes are only the record's closing lines, and gzip's checksum.
		for cut := 1; cut < len(parts[1])-24; cut++ {
			urls, err := captures(parts[0] + parts[1][:cut])
			if _, ok := errors.AsType[*DamageError](err); !ok || len(urls) != 1 {
				t.Fatalf("%s, cut at %d: %v, error %v", name, cut, urls, err)
			}
			mentions(t, err, "a.warc is cut off in record 2, after http://a.test/1")
		}
	}
}

func TestADamagedRecordIsNamedAndNotGiven(t *testing.T) {
	text := strings.Repeat("<p>Bees make honey, and wax for their combs.", 5)
	first, second, third := gzipped(served("http://a.test/1", text)), gzipped(served("http://a.test/2", text)), gzipped(served("http://a.test/3", text))
	const gzipHeader = 10
	for bit := 8 * gzipHeader; bit < 8*len(second); bit++ {
		damaged := []byte(second)
		damaged[bit/8] ^= 1 << (bit % 8)
		var bodies []string
		err := readCaptures(t.Context(), must(decompress(strings.NewReader(first+string(damaged)+third))), "a.warc", func(c Capture) {
			bodies = append(bodies, string(c.Response.Body))
		})
		if len(bodies) > 1 && bodies[1] != text {
			t.Fatalf("bit %d: it gave %q, and %v", bit, bodies[1], err)
		}
		if len(bodies) == 1 {
			mentions(t, err, "in record 2, after http://a.test/1")
		}
	}
}

func TestWhatIsNoWARC(t *testing.T) {
	_, err := captures("")
	mentions(t, err, "empty")
	_, err = captures("<html>")
	mentions(t, err, "not a WARC file")
	_, err = captures(served("http://a.test/", "") + "junk\n")
	mentions(t, err, "damaged in record 2")
}

func FuzzReadWARC(f *testing.F) {
	f.Add(served("http://a.test/", "<p>hi") + moved("http://a.test/x", "/"))
	f.Add(record("response", "http://a.test/", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: br\r\n\r\n1\r\na\r\n0\r\n\r\n"))
	f.Add("WARC/1.1\r\nContent-Length: 99999999999999\r\n\r\n")
	f.Fuzz(func(t *testing.T, content string) {
		_ = readCaptures(t.Context(), bufio.NewReader(strings.NewReader(content)), "a.warc", func(c Capture) {
			if !strings.HasPrefix(c.URL, "http") || (c.Err == nil) == (c.Response.Status == 0) {
				t.Fatalf("capture %+v", c)
			}
		})
	})
}

func BenchmarkReadWARC(b *testing.B) {
	content := strings.Repeat(gzipped(served("http://a.test/", strings.Repeat("<p>Bees make honey and wax.", 1000))), 100)
	b.Run("corpus", func(b *testing.B) {
		for b.Loop() {
			must(captures(content))
		}
	})
	b.Run("gowarc", func(b *testing.B) {
		for b.Loop() {
			r, records := must(decompress(strings.NewReader(content))), gowarc.NewUnmarshaler(gowarc.WithSkipParseBlock())
			for rec, _, _, err := records.Unmarshal(r); err == nil; rec, _, _, err = records.Unmarshal(r) {
				must(io.ReadFull(must(rec.Block().RawBytes()), make([]byte, rec.Block().Size())))
				must(0, rec.Close())
			}
		}
	})
}
