package readers

import (
	"bytes"
	"net/http"
	"testing"

	"github.com/forage/forage/extract/pdftest"
)

func TestIdentify(t *testing.T) {
	for _, c := range []struct {
		declared, body, want string
		isRead               bool
	}{
		{"", "words", HTML, true},
		{"application/xhtml+xml", `<?xml version="1.0"?><html xmlns="x">`, "application/xhtml+xml", true},
		{"application/pdf", "<!DOCTYPE html><p>Log in", HTML, true},
		{"text/html", "\n%PDF-1.7\n", PDF, true},
		{"binary/octet-stream", "%PDF-1.7\n", PDF, true},
		{"text/html", `<?xml version="1.0"?><?xml-stylesheet href="a"?><rss version="2.0">`, "application/rss+xml", true},
		{"application/xml", "\ufeff<feed\nxmlns='a'>", "application/atom+xml", true},
		{"text/xml", "<!-- made today --><urlset>", sitemapType, true},
		{"text/xml", `<!DOCTYPE rss PUBLIC "-//Netscape Communications//DTD RSS 0.91//EN" "a.dtd"><rss version="0.91">`, "application/rss+xml", true},
		{"text/xml", "\xff\xfe<\x00r\x00s\x00s\x00>\x00", "application/rss+xml", true},
		{"application/json", `{"version": "https://jsonfeed.org/version/1.1"`, "application/feed+json", true},
		{"application/json", `{"items": []}`, "application/json", false},
		{"text/xml", "<feedback>", "text/xml", false},
		{"text/html", "<header><p>a", HTML, true},
		{"image/png", "\x89PNG\r\n\x1a\n\x00\x00\x00\r", "image/png", false},
	} {
		if got, r := Identify(c.declared, []byte(c.body)); got != c.want || (r != nil) != c.isRead {
			t.Errorf("%q as %q is %s, with reader %v", c.body, c.declared, got, r)
		}
	}
}

func TestAConvertedDocumentIsAPageUnderItsHeader(t *testing.T) {
	header := http.Header{"Content-Type": {PDF}, "X-Robots-Tag": {"noindex"}}
	got, err := For(PDF).Read(t.Context(), "http://a.test/a.pdf", header, pdftest.Saying("Bees", "See http://b.test/hives today."))
	if err != nil {
		t.Fatal(err)
	}
	if d := got.Doc; got.HTML == nil || d.Title != "Bees" || !d.NoIndex || len(d.Links) != 1 || d.Links[0].URL != "http://b.test/hives" {
		t.Errorf("%+v from %s", d, got.HTML)
	}
}

func TestMarkdownIsReadAsItsHTML(t *testing.T) {
	const source = "---\r\ntitle: Feeding\r\n---\r\n## Mixing\r\n\r\n- [Syrup](syrup.md): thick\r\n"
	for url, want := range map[string]string{"http://a.test/a.md?raw=1": markdownType, "http://a.test/llms.txt": markdownType, "http://a.test/a.txt": Text} {
		if got, _ := Identify(Declared(url, http.Header{"Content-Type": {Text}}), []byte(source)); got != want {
			t.Errorf("%s is %s", url, got)
		}
	}
	got, err := For(markdownType).Read(t.Context(), "http://a.test/a.md", nil, []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	if d := got.Doc; d.Title != "Feeding" || d.Headings != "Mixing" || len(d.Links) != 1 || d.Links[0].URL != "http://a.test/syrup.md" {
		t.Errorf("%+v", d)
	}
	if got, _ := For(markdownType).Read(t.Context(), "", nil, bytes.Repeat([]byte("[a]("), 200_000)); !bytes.Contains(got.HTML, []byte("<pre>")) {
		t.Error("a tangle of marks was parsed")
	}
}
