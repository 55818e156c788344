package dashboard

import (
	"net/url"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/forage/forage/cmd/internal/answer"
	"github.com/forage/forage/cmd/internal/inspect"
)

func TestBrowseRanksAsFindDoes(t *testing.T) {
	ctx, b, crawl := t.Context(), openTab(t), copyOfCrawl(t)
	view := must(inspect.New(crawl).View(ctx))
	question := must(crawl.ScanPages(ctx, 5, 1, 0))[0].Page.Title
	var want, passages []string
	for _, a := range must(answer.Find(ctx, view, answer.Request{Question: question, Limit: 50, Vectors: answer.Vectors(ctx, view)})).Answers {
		want, passages = append(want, a.URL), append(passages, a.Passage)
	}
	b.do(chromedp.Navigate(serve(t, crawl) + "#browse?question=" + url.QueryEscape(question)))
	await(t, "the answers", func() bool { return len(b.listed()) > 0 })
	if listed := b.listed(); !slices.Equal(listed, want) {
		t.Errorf("Browse lists %q, and find %q", listed, want)
	}
	if shown := b.texts(".browse .passage"); !slices.Equal(shown, passages) {
		t.Errorf("Browse shows the passages %q, and find %q", shown, passages)
	}
}
