package replay

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/extract"
)

func record(url, response string) string {
	return fmt.Sprintf("WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: %s\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", url, len(response), response)
}

func ok(body string) string { return "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + body }

func save(t *testing.T, records ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pages.warc")
	if err := os.WriteFile(path, []byte(strings.Join(records, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, paths ...string) *Archive {
	t.Helper()
	a, err := Open(paths...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func TestArchiveAnswers(t *testing.T) {
	a := open(t, save(t,
		record("http://a.test/", ok("old")),
		record("https://a.test/secure", ok("secure")),
		record("http://A.test:80/%7eann/100%|?b&a", ok("odd")),
		record("http://a.test/moved", "HTTP/1.1 302 Found\r\nLocation: /café\r\n\r\n"),
		record("http://a.test/latin", "HTTP/1.1 302 Found\r\nLocation: /caf\xe9\r\n\r\n"),
		record("http://a.test/chunked", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"),
		record("http://a.test/once", ok("fine once")),
		record("http://a.test/down", "HTTP/1.1 503 Busy\r\n\r\nbusy"),
		record("http://a.test/garbled", "nonsense"),
	), save(t,
		record("http://a.test/", ok("new")),
		record("http://a.test/once", "HTTP/1.1 500 Oops\r\n\r\n"),
		record("http://a.test/moved", "HTTP/1.1 302 Found\r\nLocation: /moved\r\n\r\n"),
	))
	client, _ := fetch.New(fetch.Options{Transport: a})
	latin, _ := extract.Resolve("http://a.test/", "/caf\xe9")
	for url, want := range map[string]string{
		"http://a.test/":               "200 new",
		"https://a.test/secure":        "200 secure",
		"http://a.test/secure":         "301 https://a.test/secure",
		"http://a.test/~ann/100%|?b&a": "200 odd",
		"http://a.test/moved":          "302 http://a.test/caf%C3%A9",
		"http://a.test/latin":          "302 " + latin,
		"http://a.test/chunked":        "200 hi",
		"http://a.test/once":           "200 fine once",
		"http://a.test/down":           "503 busy",
		"http://a.test/garbled":        "404 not found\n",
		"https://b.test/robots.txt":    "404 not found\n",
	} {
		r, err := client.Get(t.Context(), fetch.Request{URL: url})
		if got := fmt.Sprintf("%d %s%s", r.Status, r.Location, r.Body); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", url, got, err, want)
		}
	}
	if notices := a.Notices(); len(notices) != 1 || !strings.Contains(notices[0], "http://a.test/garbled") {
		t.Errorf("notices = %q", notices)
	}
}

func TestBadArchivesAreReportedAndLeaveNothingBehind(t *testing.T) {
	whole := record("http://a.test/", ok("one"))
	paths := []string{save(t, whole, whole[:len(whole)-10]), save(t, "<html>"), save(t), filepath.Join(t.TempDir(), "none.warc")}
	spools := t.TempDir()
	t.Setenv("TMPDIR", spools)
	for _, path := range paths {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if left, _ := os.ReadDir(spools); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestArchiveHoldsNoBodiesInMemory(t *testing.T) {
	const pages, size = 100, 200 << 10
	path := func() string {
		noise, body := rand.NewChaCha8([32]byte{}), make([]byte, size)
		var records []string
		for i := range pages {
			_, _ = noise.Read(body)
			records = append(records, record(fmt.Sprint("http://a.test/", i), ok(string(body))))
		}
		return save(t, records...)
	}()
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	a := open(t, path)
	if grown := heap() - before; grown > pages*size/10 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	if body := ask(t, a, "http://a.test/42"); len(body) != size || len(a.index) != pages {
		t.Errorf("%d pages; one has %d bytes", len(a.index), len(body))
	}
}
