package feed

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
)

const (
	sitemapURL = "http://a.test/maps/1.xml"
	urlset     = `<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i">
  <url><loc> http://a.test/café </loc><image:image><image:loc>http://a.test/a.png</image:loc></image:image></url>
  <url><lastmod>2020-01-01</lastmod><loc>http://a.test/?a=1&amp;copy=2</loc></url>
  <url><loc>mailto:a@a.test</loc></url><url><loc/></url>
</urlset>`
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestSitemapsAsTheyAreServed(t *testing.T) {
	want := []string{"http://a.test/caf%C3%A9", "http://a.test/?a=1&copy=2"}
	utf16, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(urlset, "UTF-8", "UTF-16", 1))
	for name, body := range map[string]string{
		"XML":               urlset,
		"gzip":              gzipped(urlset),
		"leading blanks":    "\ufeff\r\n  " + urlset,
		"UTF-16":            utf16,
		"Latin-1":           strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(urlset),
		"bare ampersand":    strings.Replace(urlset, "&amp;", "&", 1),
		"CDATA":             strings.Replace(urlset, "http://a.test/café", "<![CDATA[http://a.test/café]]>", 1),
		"relative":          strings.Replace(urlset, "http://a.test/café", "../café", 1),
		"text":              "\ufeffMy pages\r\nHTTP://a.test/café\r\n\r\nhttp://a.test/?a=1&copy=2",
		"control character": strings.Replace(urlset, "<lastmod>", "<title>a\x0bb</title><lastmod>", 1),
		"gzipped text":      gzipped(strings.Join(want, "\n")),
	} {
		if got, err := Parse(sitemapURL, []byte(body)); err != nil || !slices.Equal(urlsOf(got), want) || got.Sitemaps != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestSitemapIndex(t *testing.T) {
	got, err := Parse(sitemapURL, []byte("<sitemapindex><sitemap><loc>2.xml.gz</loc></sitemap></sitemapindex>"))
	if err != nil || got.Pages != nil || !slices.Equal(got.Sitemaps, []string{"http://a.test/maps/2.xml.gz"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBrokenSitemapsGiveWhatCameBefore(t *testing.T) {
	const start = "<urlset><url><loc>/1</loc></url>"
	for _, tc := range []struct {
		body, cause string
		pages       int
	}{
		{start + "<url><loc>/cut-o", "EOF", 1},
		{start + strings.Repeat("<a>", maxDepth), "nested", 1},
		{gzipped("http://a.test/\n") + strings.Repeat(gzipped(strings.Repeat(strings.Repeat("x", 1023)+"\n", 1024)), 51), "50 MiB", 1},
		{strings.Repeat("http://a.test/\n", maxURLs+1), "50000 URLs", maxURLs},
		{start + "<url " + strings.Repeat(`a="" `, maxItem/4), "4 MiB", 1},
		{"<!DOCTYPE html><html><p>Not found", "web page", 0},
		{"\x1f\x8b", "EOF", 0},
	} {
		got, err := Parse(sitemapURL, []byte(tc.body))
		if len(got.Pages) != tc.pages || !strings.Contains(fmt.Sprint(err), tc.cause) {
			t.Errorf("%.50q: %d pages, %v", tc.body, len(got.Pages), err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{urlset, gzipped(urlset), "http://a.test/\n", "</a><url><loc>x</url></loc>"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		got, _ := Parse(sitemapURL, body)
		for _, url := range slices.Concat(urlsOf(got), got.Sitemaps) {
			if !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://") {
				t.Fatalf("listed %q", url)
			}
		}
	})
}

func urlsOf(list List) (urls []string) {
	for _, page := range list.Pages {
		urls = append(urls, page.URL)
	}
	return urls
}

func TestFeeds(t *testing.T) {
	want := []Entry{{"http://a.test/may", "Bees & wasps — May"}, {"http://a.test/june", "June"}}
	for name, body := range map[string]string{
		"RSS 2.0": `<rss xmlns:media="m" xmlns:atom="a"><channel><title>Notes</title><link>/</link><image><title>Logo</title><link>/</link></image>
			<item><title>Bees &amp;amp; wasps &mdash; May</title><media:title>A film</media:title><link> /may </link><guid>http://a.test/?p=1</guid>
			<description>one<br>two</description></item>
			<item><title><![CDATA[June]]></title><guid>http://a.test/june</guid></item>
			<item><title>No page</title><guid isPermaLink="false">http://a.test/?p=3</guid></item></channel></rss>`,
		"RSS 1.0": `<rdf:RDF xmlns:rdf="r" xmlns="http://purl.org/rss/1.0/"><channel><title>Notes</title><link>/</link></channel>
			<item><title>Bees &amp; wasps — May</title><link>/may</link></item><item><title>June</title><link>/june</link></item></rdf:RDF>`,
		"Atom": `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/"><title>Notes</title><link href="/"/>
			<entry><link rel="edit" href="/edit"/><link href="may"/><title>Bees &amp; wasps — May</title><source><title>Other</title></source></entry>
			<entry><title type="xhtml"><div xmlns="x">June</div></title><link rel="alternate" href="june"/></entry></feed>`,
	} {
		if got, err := Parse(sitemapURL, []byte(body)); err != nil || got.Title != "Notes" || !slices.Equal(got.Pages, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
