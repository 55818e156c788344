package dashboard

import (
	"flag"
	"net/url"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store"
)

var benchDir = flag.String("crawl", "", "keep the benchmark's crawl in this `folder`, and reuse it")

const benchPages = 100_000

// shownAt resolves, with the milliseconds since the tab was sent to the dashboard, when the view has been drawn.
const shownAt = `new Promise((resolve) => {
	const look = () => document.querySelector('main')?.dataset.shown ? resolve(performance.now()) : requestAnimationFrame(look);
	look();
})`

// reopen opens the view afresh, as a click on its link does, and resolves with the milliseconds that took.
const reopen = `(async () => {
	const began = performance.now();
	dispatchEvent(new HashChangeEvent('hashchange'));
	return await ` + shownAt + ` - began;
})()`

// BenchmarkViews times each view on a crawl of 100,000 generated pages in a folder: loaded into a blank tab, which
// includes the start of a browser process, and opened inside the dashboard.
func BenchmarkViews(b *testing.B) {
	dir := *benchDir
	if dir == "" {
		dir = b.TempDir()
	}
	s := must(store.Open(dir, true))
	b.Cleanup(func() { _ = s.Close() })
	options := crawlOf(replay.Generate(replay.WebOptions{Pages: 5 * benchPages}))
	options.MaxPages = benchPages
	if result := must(crawler.Run(b.Context(), s, options)); result.Totals.Pages != benchPages {
		b.Fatalf("the crawl stopped at %d pages: %s", result.Totals.Pages, result.Reason)
	}
	address, page := serve(b, s), must(s.ScanPages(b.Context(), benchPages/2, 1, 0))[0].Page.URL
	browser := openTab(b)

	for _, view := range []struct{ name, address string }{
		{"watch", "#watch"},
		{"teach", "#teach"},
		{"browse", "#browse"},
		{"browse-rare-word", "#browse?words=zymurgy"},
		{"page", "#page?url=" + url.QueryEscape(page)},
	} {
		b.Run(view.name, func(b *testing.B) {
			tab := tab{b, browser.ctx}
			var load, open, worst float64
			for b.Loop() {
				tab.do(chromedp.Navigate("about:blank"), chromedp.Sleep(500*time.Millisecond), chromedp.Navigate(address+view.address))
				load += evaluate[float64](tab, shownAt)
				tab.do(chromedp.Sleep(500 * time.Millisecond))
				ms := evaluate[float64](tab, reopen)
				if trouble := tab.texts("#trouble, .notice.bad"); trouble[0] != "" || len(trouble) > 1 {
					b.Fatalf("the view shows an error: %q", trouble)
				}
				open, worst = open+ms, max(worst, ms)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(load/float64(b.N), "ms/load")
			b.ReportMetric(open/float64(b.N), "ms/open")
			b.ReportMetric(worst, "ms/worst-open")
		})
	}
}
