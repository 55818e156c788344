package crawler_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/internal/partial"
	"github.com/forage/forage/extract/pdftest"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

func typedAs(contentType string, body []byte) reply {
	return func(w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Content-Type", contentType)
		_, err := w.Write(body)
		return err
	}
}

func TestPDFsArePagesUnlessTurnedOff(t *testing.T) {
	paper := pdftest.Saying("Bees", "Their dances are told of at http://a.test/cited in full.")
	if _, err := readers.For(readers.PDF).Read(t.Context(), "", nil, paper); err != nil { // The sandbox must start outside the simulated time.
		t.Fatal(err)
	}
	onWeb(t, routes{
		"a.test/":          page("/paper.pdf", "/download", "/cut.pdf", "/photo"),
		"a.test/paper.pdf": typedAs("application/pdf", paper),
		"a.test/download":  typedAs("application/octet-stream", pdftest.Saying("Wasps")),
		"a.test/cut.pdf":   typedAs("application/pdf", paper[:200]),
		"a.test/photo":     typedAs("image/png", []byte("\x89PNG")),
		"a.test/cited":     page(),
	}, func(w *web) {
		without := hurried
		without.Scope.NoPDF = true
		w.expectStop(w.crawl(without, "a.test/"), crawler.StopExhausted, 1)
		w.expect("a.test/paper.pdf", store.File, "document")
		w.expect("a.test/download", store.File, "application/pdf")

		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 4)
		w.expect("a.test/download", store.Stored, "")
		w.expect("a.test/cited", store.Stored, "")
		w.expect("a.test/cut.pdf", store.Failed, "unreadable")
		if len(w.asked("a.test/photo")) != 1 || len(w.asked("a.test/paper.pdf")) != 1 {
			w.Errorf("requests: %v", w.hits)
		}
		stored, err := w.store.Pages(w.Context(), []store.ID{w.link("a.test/paper.pdf").ID}, store.WithResponse)
		if err != nil {
			w.Fatal(err)
		}
		if title := stored[0].Page.Title; title != "Bees" {
			w.Errorf("the title is %q", title)
		}
		if text := stored[0].Response.Doc("").Text; !strings.Contains(text, "Their dances") {
			w.Errorf("the text is %q", text)
		}
	})
}

func TestWhatIsReadInPartIsRecordedUntilItIsReadWhole(t *testing.T) {
	const start = "<rss><channel><item><link>/may</link></item>"
	onWeb(t, routes{
		"a.test/robots.txt": text(strings.Repeat("# a long comment\n", 40_000)),
		"a.test/feed":       typedAs("text/xml", []byte(start)),
		"a.test/may":        page(),
	}, func(w *web) {
		lostAfter := func(o crawler.Options) (urls []string) {
			w.crawl(o, "a.test/feed")
			record, err := partial.Load(w.Context(), w.store)
			if err != nil {
				w.Fatal(err)
			}
			for _, loss := range record.Named {
				urls = append(urls, loss.URL)
			}
			return urls
		}
		if got := strings.Join(lostAfter(hurried), " "); got != "http://a.test/robots.txt http://a.test/feed" {
			w.Errorf("read in part: %s", got)
		}
		w.routes["a.test/robots.txt"], w.routes["a.test/feed"] = text(""), typedAs("text/xml", []byte(start+"</channel></rss>"))
		if got := lostAfter(crawler.Options{Delay: crawler.NoDelay, Revisit: time.Hour}); got != nil {
			w.Errorf("still read in part: %s", got)
		}
	})
}

func TestAFeedIsReadAsASeedOrASitemap(t *testing.T) {
	feed := func(entry string) reply {
		return typedAs("text/xml", []byte("<rss><channel><item><title>May</title><link>"+entry+"</link></item></channel></rss>"))
	}
	onWeb(t, routes{
		"a.test/robots.txt": text("Sitemap: http://a.test/all"),
		"a.test/news":       moved("/news/"),
		"a.test/news/":      feed("/may"),
		"a.test/all":        feed("/june"),
		"a.test/comments":   feed("/never"),
		"a.test/may":        page("/comments"),
		"a.test/june":       page(),
	}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Delay: crawler.NoDelay, Sitemaps: true}, "a.test/news"), crawler.StopExhausted, 2)
		w.expect("a.test/news/", store.Read, "sitemap")
		w.expect("a.test/comments", store.File, "application/rss+xml")
		if anchor := w.link("a.test/may").Referrals[0].Source.Anchor; anchor != "May" {
			w.Errorf("the entry's anchor is %q", anchor)
		}

		w.routes["a.test/news/"], w.routes["a.test/july"] = feed("/july"), page()
		w.crawl(crawler.Options{Delay: crawler.NoDelay, Revisit: time.Hour}, "a.test/news")
		w.expect("a.test/july", store.Stored, "")
	})
}
