package crawler_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/store"
)

func TestCrawlsASiteThatOnlyItsScriptsDraw(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	shell := text(`<!DOCTYPE html><title>App</title><div id="app"></div><script src="http://cdn.test/track.js"></script><script src="/app.js"></script>`)
	content := func(words, links string) reply { return text(fmt.Sprintf("<p>%s</p>%s", filler(words), links)) }
	// The browser is another process, so this web runs on the real clock.
	w := &web{T: t, store: store.Memory(), routes: routes{
		"a.test/robots.txt":   text("User-agent: *\nDisallow: /closed\nDisallow: /api/private"),
		"a.test/app.js":       text(`fetch("/api" + location.pathname).then(r => r.text()).then(html => app.innerHTML = html)`),
		"a.test/":             shell,
		"a.test/api/":         content("home", `<a href="/inner">inner</a> <a href="/leaves">leaves</a> <a href="/private">private</a>`),
		"a.test/inner":        shell,
		"a.test/api/inner":    content("inner", ""),
		"a.test/private":      shell,
		"cdn.test/robots.txt": text("User-agent: *\nDisallow: /track"),
		"a.test/leaves":       text(`<!DOCTYPE html><script>location = "/closed"</script>`),
	}}
	defer w.store.Close()

	options := crawler.Options{Seeds: []string{"http://a.test/"}, Render: crawler.RenderAuto, Delay: crawler.NoDelay, Fetch: fetch.Options{Transport: w}}
	result, err := crawler.Run(t.Context(), w.store, options)
	if errors.Is(err, fetch.ErrNoBrowser) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	w.expectStop(result, crawler.StopExhausted, 2)
	records, err := w.store.Pages(t.Context(), []store.ID{store.IDOf("http://a.test/inner")}, store.WithResponse)
	if err != nil {
		t.Fatal(err)
	}
	if doc := records[0].Response.Doc("http://a.test/inner"); doc.Text != filler("inner") {
		t.Errorf("the inner page reads %q", doc.Text)
	}
	w.expect("a.test/private", store.Withheld, "robots.txt")
	if len(w.asked("a.test/closed"))+len(w.asked("a.test/api/private")) > 0 || len(w.asked("cdn.test/")) != 1 {
		t.Errorf("a script took the browser where robots.txt forbids: %v", w.hits)
	}
}
