package dashboard

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store"
)

func copyOfCrawl(t *testing.T) store.Store {
	t.Helper()
	crawl := store.Memory()
	if err := store.Copy(t.Context(), smallCrawl(), crawl, func(float64) {}); err != nil {
		t.Fatal(err)
	}
	return crawl
}

func labelOf(records store.Records, url string) string {
	return must(records.LabelsOf(context.Background(), []store.ID{store.IDOf(url)}))[0].Label
}

func (b tab) listed() []string {
	b.Helper()
	return evaluate[[]string](b, `[...document.querySelectorAll('.browse .row')].map((a) => a.dataset.key)`)
}

func (b tab) downloaded() (urls []string) {
	b.Helper()
	for line := range strings.Lines(evaluate[string](b, `fetch(document.querySelector('.downloads a[data-key=jsonl]').href).then((r) => r.text())`)) {
		var row struct{ URL string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			b.Fatal(err)
		}
		urls = append(urls, row.URL)
	}
	slices.Reverse(urls)
	return urls
}

func (b tab) escape() {
	b.Helper()
	evaluate[bool](b, `document.body.dispatchEvent(new KeyboardEvent('keydown', {key: 'Escape', bubbles: true}))`)
}

func TestBrowseDownloadsWhatItListed(t *testing.T) {
	ctx, b, crawl := t.Context(), openTab(t), store.Memory()
	options := crawlOf(replay.Generate(replay.WebOptions{Pages: 600, Words: 30}))
	options.MaxPages, options.Breadth = 130, true
	must(crawler.Run(ctx, crawl, options))
	address := serve(t, crawl)
	others := must(crawl.Counts(ctx)).Labels["other"]

	b.do(chromedp.Navigate(address + "#browse?label=other"))
	b.see(".browse [role=status]", fmt.Sprint(others, " pages"))
	b.click("button.more")
	await(t, "more rows", func() bool { return len(b.listed()) > 71 })
	listed := b.listed()

	teacher := inspect.New(crawl)
	must(teacher.Label(ctx, []control.Label{{URL: listed[0], Label: "relevant"}, {URL: listed[1], Label: "relevant"}}))
	options.MaxPages = 140
	must(crawler.Run(ctx, crawl, options))
	if file := b.downloaded(); len(file) != others || !slices.Equal(file[:len(listed)], listed) {
		t.Errorf("the list says %d pages, and the file has %d, or others", others, len(file))
	}
	await(t, "the offer to list again", func() bool { return len(b.texts(".browse header button:not([hidden])")) == 1 })

	b.click(".browse li:nth-child(71) a")
	b.see(".page .url", listed[70])
	b.escape()
	focused := func() string { return evaluate[string](b, `document.activeElement.dataset.key ?? ''`) }
	await(t, "a place in the list", func() bool { return focused() != "" })
	place := listed[70]
	if now := b.listed(); !slices.Contains(now, place) { // The new model may have given it another label.
		place = now[70]
	}
	if got := focused(); got != place {
		t.Errorf("the list came back at %s, and not at %s", got, place)
	}
	if file := b.downloaded(); slices.Contains(file, listed[0]) || !slices.Equal(file[:71], b.listed()[:71]) {
		t.Error("after a correction, the file is not the new list")
	}

	var totals []int
	for _, typed := range []string{"80", "80%", "0.8"} {
		b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address+"#browse?label=other&min_score="+url.QueryEscape(typed)))
		b.see(".downloads", "CSV")
		totals = append(totals, len(b.downloaded()))
	}
	if totals[0] == 0 || len(slices.Compact(totals)) != 1 {
		t.Errorf("80, 80%% and 0.8 choose %v pages", totals)
	}
}

func TestAnExplanationAddsUp(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	page := must(crawl.ScanPages(t.Context(), 20, 1, 0))[0].Page.URL
	b.do(chromedp.Navigate(serve(t, crawl) + "#page?url=" + url.QueryEscape(page)))
	b.see(".sum dt", "Baseline")
	var weights []float64
	for _, shown := range b.texts(".sum dt small") {
		weights = append(weights, must(strconv.ParseFloat(strings.Replace(shown, "−", "-", 1), 64)))
	}
	total, sum := weights[len(weights)-1], 0.0
	for _, weight := range weights[:len(weights)-1] {
		sum += weight
	}
	if total < 0 || math.Abs(sum-total) > 0.005*float64(len(weights)) {
		t.Errorf("the weights shown are %v", weights)
	}
}

func TestKeysNeverMove(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	wantKeys := func(want ...string) {
		t.Helper()
		await(t, fmt.Sprint("the keys ", want), func() bool {
			return slices.Equal(want, evaluate[[]string](b, `[...document.querySelectorAll('.choice[data-key]')].map((e) => e.ariaKeyShortcuts + e.dataset.key)`))
		})
	}
	b.do(chromedp.Navigate(serve(t, crawl) + "#teach"))
	page := b.question("")
	for _, label := range []string{"cuorse", "aardvark"} {
		b.press("n" + label + "\ry")
		page = b.question(page)
	}
	wantKeys("1relevant", "2other", "3cuorse", "4aardvark")

	mistyped := must(crawl.Labels(t.Context()))[0].URL
	b.do(chromedp.Navigate(serve(t, crawl) + "#page?url=" + url.QueryEscape(mistyped))) // as another process would serve it
	wantKeys("1relevant", "2other", "3cuorse", "4aardvark")
	b.press("u")
	wantKeys("1relevant", "2other", "4aardvark")
	b.press("ncourse\ry")
	wantKeys("1relevant", "2other", "3course", "4aardvark")
}

func TestNoAnswerIsLost(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	address := serve(t, crawl)
	elsewhere := func(page, label string) {
		must(inspect.New(crawl).Label(t.Context(), []control.Label{{URL: page, Label: label}}))
	}
	wantLabel := func(page, want string) {
		t.Helper()
		if got := labelOf(crawl, page); got != want {
			t.Fatalf("%s has the label %q, want %q", page, got, want)
		}
	}
	b.do(chromedp.Navigate(address + "#teach"))
	first := b.question("")
	if other := evaluate[string](b, `fetch('api/question?asker=another').then((r) => r.json()).then((r) => r.question.url)`); other == first {
		t.Errorf("two tabs are asked about %s", first)
	}

	b.press("1")
	second := b.question(first)
	elsewhere(first, "other")
	b.press("u")
	b.see(".question footer", "Kept your later correction")
	wantLabel(first, "other")

	elsewhere(second, "other")
	b.question("")
	b.press("1")
	b.see(".teach:not([aria-busy]) .question .notice", "labelled this page “other” elsewhere")
	wantLabel(second, "other")
	b.press("1")
	third := b.question(second)
	wantLabel(second, "relevant")
	b.press("u")
	b.question(third)
	wantLabel(second, "other")

	evaluate[bool](b, `(window.online = fetch, window.fetch = () => Promise.reject(new TypeError()), true)`)
	b.press("1")
	b.see(".question .notice", "not saved yet")
	evaluate[bool](b, `(window.fetch = online, true)`)
	b.question(second)
	wantLabel(second, "relevant")
}

func TestTheJudgesLabelsAreReviewedDisputedFirst(t *testing.T) {
	ctx, b, crawl := t.Context(), openTab(t), copyOfCrawl(t)
	pages := must(crawl.ScanPages(ctx, 5, 35, 0))
	slices.SortStableFunc(pages, func(a, b store.Record) int { return int(1e6 * (a.Page.Verdict.Relevance - b.Page.Verdict.Relevance)) })
	wrong := pages[2].Page.URL
	l := must(ledger.Edit(ctx, crawl, func(l *ledger.Ledger) {
		*l = ledger.Ledger{Model: "stand-in", Budget: 5, Finished: true}
		for _, r := range pages[:5] {
			l.Answers = append(l.Answers, ledger.Answer{URL: r.Page.URL, Model: l.Model, Label: "other", Reason: markup})
		}
		l.Answers[2].Label = "relevant"
	}))
	if err := l.Publish(ctx, crawl); err != nil {
		t.Fatal(err)
	}
	b.do(chromedp.Navigate(serve(t, crawl)))
	b.see(".watch .note", "stand-in has read 5 of at most 5 pages")
	b.click(`a[href="#teach?review"]`)
	if page := b.question(""); page != wrong {
		t.Fatalf("the review begins with %s, and not with %s", page, wrong)
	}
	b.see(".question .eyebrow", "The judge says “relevant”")
	b.see(".question .summary", markup)
	b.press("2")
	next := b.question(wrong)
	b.press("\r")
	b.question(next)

	evaluate[bool](b, `(window.confirm = () => true, true)`)
	b.click(`button[data-key="dismiss"]`)
	b.see(".question .empty", "No label of the judge’s is left")
	labels := must(crawl.Labels(ctx))
	if len(labels) != 2 || slices.ContainsFunc(labels, func(l store.Label) bool { return l.Source != store.FromUser || l.Label != "other" }) {
		t.Errorf("the labels are %+v; want the user's two", labels)
	}
}

func TestWatchSaysWhenTheCrawlNeedsTeaching(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	addWholeSite(t.Context(), crawl, "whole.test")
	b.do(chromedp.Navigate(serve(t, crawl)))
	b.see(".advice", "Nearly all of whole.test counts as wanted")
	b.see(`.advice a[href="#teach"]`, "Teach")
}

func TestAnAddressWithNoTokenGetsASentence(t *testing.T) {
	b, address := openTab(t), must(url.Parse(serve(t, copyOfCrawl(t))))
	b.do(chromedp.Navigate("http://" + address.Host))
	if text := b.texts("body")[0]; !strings.HasPrefix(text, "Forage: the token is missing") {
		t.Errorf("the page says %q", text)
	}
}
