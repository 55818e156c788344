package feed

import (
	"bytes"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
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
		if got, err := Parse(sitemapURL, nil, []byte(body)); err != nil || !slices.Equal(urlsOf(got), want) || got.Sitemaps != nil {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestSitemapIndex(t *testing.T) {
	got, err := Parse(sitemapURL, nil, []byte("<sitemapindex><sitemap><loc>2.xml.gz</loc></sitemap></sitemapindex>"))
	if err != nil || got.Pages != nil || !reflect.DeepEqual(got.Sitemaps, []Entry{{URL: "http://a.test/maps/2.xml.gz"}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBrokenSitemapsGiveWhatCameBefore(t *testing.T) {
	const start = "<urlset><url><loc>/1</loc></url>"
	for _, tc := range []struct {
		body, cause string
		pages       int
	}{
		{start + "<url><loc>/cut-o", "breaks off", 1},
		{start + strings.Repeat("<a><!--<![CDATA[", 100_000), "breaks off", 1},
		{gzipped("http://a.test/\n") + strings.Repeat(gzipped(strings.Repeat(strings.Repeat("x", 1023)+"\n", 1024)), 51), "50 MiB", 1},
		{strings.Repeat("http://a.test/\n", maxURLs+1), "50000 URLs", maxURLs},
		{`<feed xml:base="/` + strings.Repeat("x", 8000) + `/">` + strings.Repeat(`<entry><link href="a"/></entry>`, 1000) + "</feed>", "once resolved", 528},
		{`{"items": [{"url": "/1"}, {"url": "/cut-o`, "breaks off", 1},
		{`{"error": "none"}`, "no feed", 0},
		{"<!DOCTYPE html><html><p>Not found", "web page", 0},
		{"\x1f\x8b", "EOF", 0},
	} {
		got, err := Parse(sitemapURL, nil, []byte(tc.body))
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
		got, _ := Parse(sitemapURL, nil, body)
		for _, url := range urlsOf(List{Pages: slices.Concat(got.Pages, got.Sitemaps)}) {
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
	want := []Entry{{URL: "http://a.test/may", Title: "Bees & wasps — May"}, {URL: "http://a.test/june", Title: "June"}}
	for name, body := range map[string]string{
		"RSS 2.0": `<rss xmlns:media="m" xmlns:atom="a"><channel><title>Notes</title><link>/</link><image><title>Logo</title><link>/</link></image>
			<item><title>Bees &amp;amp; wasps &mdash; May</title><media:title>A film</media:title><link> /may </link><guid>http://a.test/?p=1</guid></item>
			<item><title><![CDATA[June]]></title><guid>http://a.test/june</guid></item>
			<item><title>No page</title><guid isPermaLink="false">http://a.test/?p=3</guid></item></channel></rss>`,
		"RSS 1.0": `<rdf:RDF xmlns:rdf="r" xmlns="http://purl.org/rss/1.0/"><channel><title>Notes</title><link>/</link></channel>
			<item><title>Bees &amp; wasps — May</title><link>/may</link></item><item><title>June</title><link>/june</link></item></rdf:RDF>`,
		"Atom": `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/"><title>Notes</title><link href="/"/>
			<entry><link rel="edit" href="/edit"/><link href="may"/><title>Bees &amp; wasps — May</title><source><title>Other</title></source></entry>
			<entry><title type="xhtml"><div xmlns="x">June</div></title><link rel="alternate" href="june"/></entry></feed>`,
	} {
		if got, err := Parse(sitemapURL, nil, []byte(body)); err != nil || got.Title != "Notes" || !reflect.DeepEqual(got.Pages, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestAnEntryHasItsSummaryCategoriesAndDate(t *testing.T) {
	want := List{Title: "Notes", Language: "fr", Pages: []Entry{{
		URL: "http://a.test/may", Title: "Café <dialog>", Summary: "Bees swarm. So do wasps & ants.",
		Categories: []string{"Bees", "Spring"}, Date: time.Date(2020, 5, 1, 12, 0, 0, 0, time.UTC),
	}}}
	rss := `<rss><channel><title>Notes</title><language>fr-CA</language><description>Ours</description><item>
		<content:encoded>Longer</content:encoded><title>Café &lt;dialog></title><link>/may</link><pubDate>Fri, 1 May 2020 08:00:00 EDT</pubDate>
		<description><![CDATA[<style>p{}</style><p>Bees <b>sw</b>arm.</p>So do wasps &amp; ants.]]></description>
		<category>Bees</category><category><![CDATA[Spring]]></category></item></channel></rss>`
	latin1 := strings.Replace(rss, "é", "\xe9", 1)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(rss)
	for name, c := range map[string]struct{ contentType, body string }{
		"RSS":                   {"", rss},
		"charset in the header": {"text/xml; charset=iso-8859-1", latin1},
		"wrongly UTF-8":         {"", `<?xml version="1.1" encoding="UTF-8"?>` + latin1},
		"wrongly Latin-1":       {"text/xml; charset=iso-8859-1", rss},
		"UTF-16 with no mark":   {"", utf16},
		"after a warning":       {"", "<br /><b>Warning</b>: headers already sent" + rss},
		"Atom": {"", `<a:feed xml:lang="fr"><a:title>Notes</a:title><a:entry><a:title>Café &lt;dialog></a:title><a:link title="a > b" href="/may"/>
			<a:published>2019-01-01T00:00:00Z</a:published><a:updated>2020-05-01T14:00:00+02:00</a:updated><a:category term="Bees"/><a:category term="1" label="Spring"/>
			<a:content type="xhtml"><div><p>Bees swarm.</p><p>So do wasps &amp; ants.</p></div></a:content></a:entry></a:feed>`},
		"JSON": {"", `{"items": [{"id": 1, "url": "/may", "title": "Café <dialog>", "content_html": "<p>Bees swarm.
			<p>So do wasps &amp; ants.", "tags": ["Bees", "Spring"], "date_published": "2020-05-01 12:00:00"}], "title": "Notes", "language": "fr", "author": {}}`},
	} {
		got, err := Parse(sitemapURL, http.Header{"Content-Type": {c.contentType}}, []byte(c.body))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestASummaryIsShort(t *testing.T) {
	for _, word := range []string{"bees ", "蜂"} {
		if n := len([]rune(summaryOf(strings.Repeat(word, 1000)))); n > maxSummary || n < maxSummary-len(word) {
			t.Errorf("%q gives %d characters", word, n)
		}
	}
}

func TestAFaultCostsNoOtherEntry(t *testing.T) {
	faults := []string{"\xe9", "<3", "<b ", `<a href="`, "<!--", "<![CDATA[", "]]>", "&", "&#0;", "\x00", "</p>", "<script>", "<source>", "<?php", "<title>"}
	rapid.Check(t, func(t *rapid.T) {
		var items []string
		for i := range 5 {
			items = append(items, fmt.Sprintf("<item><title><![CDATA[Bees]]></title><link>/%d</link><description>Words</description></item>", i))
		}
		at := rapid.IntRange(0, len(items[2])).Draw(t, "at")
		items[2] = items[2][:at] + rapid.SampledFrom(faults).Draw(t, "fault") + items[2][at:]
		got, err := Parse(sitemapURL, nil, []byte("<rss><channel>"+strings.Join(items, "")+"</channel></rss>"))
		for _, i := range "0134" {
			if err != nil || !slices.Contains(urlsOf(got), "http://a.test/"+string(i)) {
				t.Fatalf("%s gives %q, %v", items[2], urlsOf(got), err)
			}
		}
	})
}

func TestAFullSitemapAtASignedAddress(t *testing.T) {
	got, err := Parse(sitemapURL+"?signature="+strings.Repeat("x", 600), nil, []byte(strings.Repeat("http://a.test/\n", maxURLs)))
	if err != nil || len(got.Pages) != maxURLs {
		t.Errorf("%d pages, %v", len(got.Pages), err)
	}
}

func TestOnlyALargeGzippedListWaitsForItsTurn(t *testing.T) {
	list := func(padding int) []byte {
		return []byte(gzipped("<urlset>" + strings.Repeat(" ", padding) + "<url><loc>http://a.test/1</loc></url></urlset>"))
	}
	usual := largeTurns
	defer func() { largeTurns = usual }()
	synctest.Test(t, func(t *testing.T) {
		largeTurns = make(chan struct{}, 1)
		largeTurns <- struct{}{}
		var read atomic.Int64
		for _, padding := range []int{largeBytes / 2, 2 * largeBytes} {
			go func() {
				got, _ := Parse("http://a.test/", nil, list(padding))
				read.Add(int64(len(got.Pages)))
			}()
		}
		for want := range int64(2) {
			synctest.Wait()
			if got := read.Load(); got != want+1 {
				t.Errorf("after %d turns, %d lists were read", want, got)
			}
			if want == 0 {
				<-largeTurns
			}
		}
	})
}
