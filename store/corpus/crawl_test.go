package corpus

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store"
)

// smallCrawl has pages /0 to /39, which share a notice; /old, which redirects to /1; and /gone, which failed.
func smallCrawl(t *testing.T) store.Store {
	t.Helper()
	s := store.Memory()
	visit := func(v store.Visit) {
		v.ID = store.IDOf(v.URL)
		must(s.Add(t.Context(), []store.Addition{{URL: v.URL, Score: 1}}))
		must(s.Commit(t.Context(), store.Batch{Visits: []store.Visit{v}}, func(l *store.Link) { l.State, l.Score = store.Queued, 1 }))
	}
	visit(store.Visit{URL: "http://a.test/old", State: store.Redirected, Target: "http://a.test/1"})
	visit(store.Visit{URL: "http://a.test/gone", State: store.Failed, Reason: store.Reason{Kind: "HTTP 410"}})
	for n := range pagesPerRead + 8 {
		url, own := fmt.Sprintf("http://a.test/%d", n), ""
		for word := range 60 {
			own += fmt.Sprintf("w%dx%d ", n, word)
		}
		body := "<p>" + own + "ends here.<div>" + notice + "</div><p><a href=old>on</a>"
		visit(store.Visit{URL: url, State: store.Stored, Page: &store.Page{}, Response: store.Response{Status: 200, Header: http.Header{}, Body: []byte(body)}})
	}
	return s
}

const notice = "We have kept bees in this valley for forty years, and we are glad to have you with us today."

func TestACrawlAsInput(t *testing.T) {
	open := func(context.Context, string) (store.Records, error) {
		s := smallCrawl(t)
		must(0, s.PutExamples(t.Context(), []store.Example{{URL: "http://b.test/", Response: responseOf(store.Response{}, "", "wasps")}}))
		return s, s.PutLabels(t.Context(), []store.Label{
			{URL: "http://a.test/old", Label: "bee"}, {URL: "http://b.test/", Label: "wasp"}, {URL: "http://c.test/", Label: "unfetched"},
		})
	}
	pages := mustRead(t, Options{OpenCrawl: open, InLinks: true}, t.TempDir())
	equal(t, "pages, in-links and depth", []int{len(pages), len(pages[1].InLinks), *pages[1].Depth}, []int{40, 39, 0})
	equal(t, "labelled pages", summary(mustRead(t, Options{OpenCrawl: open, LabelledOnly: true}, t.TempDir())), []string{"http://a.test/1 bee", "http://b.test/ wasp"})
}

func TestRedirectsAreKnownByTheirEnds(t *testing.T) {
	equal(t, "redirected from", must(ReadRedirects(t.Context(), smallCrawl(t)))[store.IDOf("http://a.test/1")], []string{"http://a.test/old"})
}

func TestFetchedURLsKeepTheirOrder(t *testing.T) {
	fetch := func(context.Context, []string) (store.Records, error) { return smallCrawl(t), nil }
	pages, _, err := readAll(t, Options{Fetch: fetch}, "http://a.test/7", "http://a.test/gone", "HTTP://a.test/old")
	equal(t, "pages", summary(pages), []string{"http://a.test/7", "http://a.test/1"})
	mentions(t, err, "http://a.test/gone: HTTP 410")
}

func TestContentLeavesOutWhatTheSiteRepeats(t *testing.T) {
	s := smallCrawl(t)
	page := mustRead(t, Options{OpenCrawl: func(context.Context, string) (store.Records, error) { return s, nil }, Templates: true}, t.TempDir())[0]
	hasNotice := func() bool {
		return strings.Contains(page.Main(content.Plain).String(), notice)
	}
	equal(t, "with the input's templates", hasNotice(), false)
	page.Templates = must(LearnTemplates(t.Context(), s))
	equal(t, "with the crawl's", hasNotice(), false)
	page.Templates = nil
	equal(t, "alone", hasNotice(), true)
}
