package dashboard

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestOnlyAPromisingCrawlIsOfferedALargerBudget(t *testing.T) {
	b := openTab(t)
	b.do(chromedp.Navigate(serve(t, copyOfCrawl(t))))
	b.see(".stopped", "Not crawling")
	// The page gets each outlook in turn, whatever the model makes of so small a crawl.
	evaluate[bool](b, `(window.real = fetch, window.fetch = async (url, init) => {
		const response = await real(url, init);
		return url.startsWith('api/status') ? Response.json({...await response.json(), outlook: window.outlook}) : response;
	}, true)`)
	for state, offered := range map[string]bool{"finding": true, "thinning": true, "dry": false, "nothing": false} {
		evaluate[bool](b, fmt.Sprintf(`(window.outlook = {state: %q, text: 'It is %[1]s.', next: 'Do this.'}, true)`, state))
		b.see(".outlook", "It is "+state+". Do this.")
		if notice := b.texts(".stopped")[0]; strings.Contains(notice, "--max-pages 80") != offered {
			t.Errorf("a crawl whose state is %s is told %q", state, notice)
		}
	}
}

func TestTheWeightsAreBehindAClick(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	page := must(crawl.ScanPages(t.Context(), 20, 1, 0))[0].Page.URL
	b.do(chromedp.Navigate(serve(t, crawl) + "#page?url=" + url.QueryEscape(page)))
	b.see("summary", "The weights")
	shown := func() bool { return evaluate[bool](b, `document.querySelector('.sum').checkVisibility()`) }
	if shown() {
		t.Error("the weights are shown before the click")
	}
	b.click("summary")
	await(t, "the weights", shown)
}
