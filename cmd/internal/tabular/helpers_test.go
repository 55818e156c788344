package tabular

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/forage/forage/store/corpus"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v does not mention %q", err, part)
		}
	}
}

// tree writes files, given as names and contents in turn, to a new folder.
func tree(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func file(t testing.TB, content string) string {
	t.Helper()
	return filepath.Join(tree(t, "file", content), "file")
}

func record(kind, url, block string) string {
	return fmt.Sprintf("WARC/1.0\r\nWARC-Type: %s\r\nWARC-Target-URI: <%s>\r\nWARC-Date: 2024-05-01T10:00:00Z\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n",
		kind, url, len(block), block)
}

func served(url, body string) string {
	return record("response", url, "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"+body)
}

func moved(url, to string) string {
	return record("response", url, "HTTP/1.1 301 Moved\r\nLocation: "+to+"\r\n\r\n")
}

func readAll(t *testing.T, options corpus.Options, paths ...string) ([]*corpus.Page, *corpus.Input, error) {
	t.Helper()
	in, err := corpus.Open(t.Context(), paths, options)
	if err != nil {
		return nil, nil, err
	}
	t.Cleanup(func() { must(0, in.Close()) })
	var pages []*corpus.Page
	for page, err := range corpus.Each(t.Context(), in, func(p *corpus.Page) (*corpus.Page, error) { return p, nil }) {
		if err != nil {
			return pages, in, err
		}
		pages = append(pages, page)
	}
	return pages, in, nil
}

func mustRead(t *testing.T, options corpus.Options, paths ...string) []*corpus.Page {
	t.Helper()
	pages, _, err := readAll(t, options, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// summary is each page's URL and label.
func summary(pages []*corpus.Page) []string {
	var lines []string
	for _, p := range pages {
		lines = append(lines, strings.TrimSpace(p.Doc.URL+" "+p.Label))
	}
	return lines
}
