package dashboard

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/postgres/pgtest"
)

// save clicks a download link, and gives the file that the browser saves.
func (b tab) save(selector, name string) []byte {
	b.Helper()
	dir := b.TempDir()
	behavior := browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID}
	if _, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, behavior); err != nil {
		b.Fatal(err)
	}
	b.click(selector)
	var file []byte
	await(b, name, func() bool {
		file, _ = os.ReadFile(filepath.Join(dir, name))
		return len(file) > 0
	})
	return file
}

func TestWatchGivesTheCorpus(t *testing.T) {
	for name, at := range map[string]func(*testing.T) control.Location{
		"in a folder":   func(t *testing.T) control.Location { return control.Location{Dir: t.TempDir()} },
		"on PostgreSQL": func(t *testing.T) control.Location { return control.Location{URL: pgtest.Start(t).Database(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			b := openTab(t)
			h := newEndless(t).host(t, at(t), func(s *session.Spec) {
				s.Seeds, s.MaxPages = []string{"http://a.test/1"}, 5
				s.Goal.Topic, s.Goal.All = "", true
			})
			h.awaitStop(t, crawler.StopMaxPages)
			b.do(chromedp.Navigate(h.address))
			b.see(".watch .note", "The 5 wanted pages")

			file := b.save(`.watch a[data-key="files"]`, "pages.zip")
			archive := must(zip.NewReader(bytes.NewReader(file), int64(len(file))))
			pages := slices.DeleteFunc(slices.Clone(archive.File), func(f *zip.File) bool { return f.FileInfo().IsDir() })
			first := string(must(io.ReadAll(must(archive.Open("a.test/1.md")))))
			if len(pages) != 5 || !strings.HasPrefix(first, "---\nurl: \"http://a.test/1\"") || strings.Count(first, "honey") != 30 {
				t.Errorf("the zip has %d pages, and the first is:\n%s", len(pages), first)
			}

			rows := bytes.Split(bytes.TrimSpace(b.save(`.watch a[data-key="jsonl"]`, "pages.jsonl")), []byte("\n"))
			var row struct{ Content string }
			if err := json.Unmarshal(rows[0], &row); err != nil || len(rows) != 5 || !strings.Contains(row.Content, "honey") {
				t.Errorf("%d rows, and the first has the main text %q: %v", len(rows), row.Content, err)
			}
		})
	}
}

func TestANewLabelIsWantedOnlyIfTheUserSaysSo(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	wantTargets := func(want ...string) {
		t.Helper()
		await(t, fmt.Sprint("the targets ", want, " and their count"), func() bool {
			counts, sum := must(crawl.Counts(t.Context())), 0
			for _, label := range want {
				sum += counts.Labels[label]
			}
			return counts.Labels["not italian"] > 0 && counts.Wanted == sum && slices.Equal(must(learn.Load(t.Context(), crawl)).Targets(), want)
		})
	}
	address := serve(t, crawl)
	b.do(chromedp.Navigate(address + "#teach"))
	page := b.question("")
	b.press("nnot italian\r")
	b.see(".wanting", "Do you want pages labelled “not italian”")
	b.press("n")
	b.question(page)
	wantTargets("relevant")

	b.press("w")
	b.click(`button[data-key="want not italian"]`)
	wantTargets("not italian", "relevant")
	b.press("b")
	b.see(".browse option", "All wanted")
	evaluate[bool](b, `(document.querySelector('select').selectedIndex = 1, document.querySelector('select').dispatchEvent(new Event('input', {bubbles: true})))`)
	await(t, "all the wanted pages", func() bool {
		return len(b.listed()) == must(crawl.Counts(t.Context())).Wanted && slices.Contains(b.listed(), page)
	})

	b.press("w")
	b.see(".targets", "Stop wanting “not italian”")
	b.click(`button[data-key="want not italian"]`)
	wantTargets("relevant")
	if w := call(crawl, http.MethodPost, "/"+token+"/api/want", `{"label": "relevant", "wanted": false}`); w.Code != http.StatusBadRequest {
		t.Errorf("giving up the last target: %d %s", w.Code, w.Body)
	}
}

func TestTeachSaysWhenItIsDone(t *testing.T) {
	b, crawl := openTab(t), store.Memory()
	web := replay.Generate(replay.WebOptions{Pages: 300, Words: 60})
	options := crawlOf(web)
	options.MaxPages, options.Breadth = 100, true
	must(crawler.Run(t.Context(), crawl, options))
	b.do(chromedp.Navigate(serve(t, crawl) + "#teach"))
	b.see(".teach .state", "is up to date")
	page := b.question("")
	for answers := 0; len(b.texts(".settled")) == 0 || len(b.texts(".estimate")) == 0; answers++ {
		if answers == 60 {
			t.Fatalf("after %d right answers, Teach says %q", answers, b.texts(".teach .note"))
		}
		if answers < settlesNoSooner && len(b.texts(".settled")) > 0 {
			t.Fatalf("Teach is done after %d answers", answers)
		}
		key := "2"
		if web.Label(page) == web.Subjects()[0] {
			key = "1"
		}
		b.press(key)
		page = b.question(page)
		// The corpus is compared only under a model that has every answer.
		await(t, "the next model", func() bool {
			counts := must(crawl.Counts(t.Context()))
			return len(must(crawl.Labels(t.Context()))) > answers && must(learn.Load(t.Context(), crawl)).Labelled() == counts.Labelled
		})
		b.see(".teach .state", "is up to date")
	}
	b.see(".settled", "More answers would change little")
	b.see(".estimate", "of the corpus is right")
	if file := b.save(`.settled a[data-key="csv"]`, "pages.csv"); !bytes.Contains(file, []byte(",content")) {
		t.Errorf("the download begins %.200s", file)
	}
}

const settlesNoSooner = 10

func TestAListOutlivesTypingInAnotherTab(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	b.do(chromedp.Navigate(serve(t, crawl) + "#browse"))
	b.see(".browse [role=status]", "40 pages")
	list := func(times int, asker string) {
		evaluate[bool](b, fmt.Sprintf(`(async () => { for (let i = 0; i < %d; i++) await fetch('api/pages?limit=1&asker=' + %s); return true })()`, times, asker))
	}
	list(2*listsOfNobody, "'another'")
	if rows := len(b.downloaded()); rows != 40 {
		t.Errorf("the download has %d rows", rows)
	}

	list(mostAskers, "i")
	b.click(`.downloads a[data-key="csv"]`)
	b.see("#toast", "list the pages again")
	b.see(".browse header button:not([hidden])", "list again")
}

func TestARowPassesTheBoundThatItShows(t *testing.T) {
	b := openTab(t)
	address := serve(t, copyOfCrawl(t))
	b.do(chromedp.Navigate(address + "#browse"))
	b.see(".browse [role=status]", "40 pages")
	pages, shown := b.listed(), b.texts(".browse .badge small")
	tried := map[string]bool{}
	for i, page := range pages {
		bound, ok := strings.CutSuffix(shown[i], " wanted")
		if !ok || tried[bound] || len(tried) == 4 {
			continue
		}
		tried[bound] = true
		b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address+"#browse?"+url.Values{"min_score": {bound}, "max_score": {bound}}.Encode()))
		await(t, page+" at "+bound, func() bool { return slices.Contains(b.listed(), page) })
	}
	if len(tried) == 0 {
		t.Errorf("the rows show %q", shown)
	}
}

func TestACorrectedPageGetsTheNewScores(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	pages := must(crawl.ScanPages(t.Context(), 5, 35, 0))
	page := pages[slices.IndexFunc(pages, func(r store.Record) bool { return !r.Page.Verdict.Wanted })].Page.URL
	b.do(chromedp.Navigate(serve(t, crawl) + "#page?url=" + url.QueryEscape(page)))
	b.see(".choice small", "%")
	before := b.texts(".choice small")
	b.press("1")
	await(t, "other scores", func() bool { return !slices.Equal(before, b.texts(".choice small")) })
}

func TestASecondPressLabelsNoUnreadPage(t *testing.T) {
	b, crawl := openTab(t), copyOfCrawl(t)
	b.do(chromedp.Navigate(serve(t, crawl) + "#teach"))
	page := b.question("")
	// The second press comes at the moment when the next page appears.
	evaluate[bool](b, `(new MutationObserver((_, observer) => {
		observer.disconnect();
		setTimeout(() => document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '1', bubbles: true})));
	}).observe(document.querySelector('.question h1').parentNode, {childList: true}), true)`)
	b.press("1")
	b.question(page)
	if labels := must(crawl.Labels(t.Context())); len(labels) != 1 {
		t.Errorf("the labels are %+v", labels)
	}
}

func TestARunningCrawlKeepsToTheChosenTargets(t *testing.T) {
	h := newEndless(t).host(t, control.Location{Dir: t.TempDir()}, func(s *session.Spec) {
		s.Seeds, s.MaxPages, s.Delay = []string{"http://a.test/1"}, 12, 200*time.Millisecond
	})
	post := func(route, body string) {
		t.Helper()
		response, err := http.Post(h.address+"api/"+route, "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", route, must(io.ReadAll(response.Body)))
		}
	}
	check := func() {
		t.Helper()
		h.awaitStop(t, crawler.StopMaxPages)
		await(t, "a page labelled wax that is not wanted", func() bool {
			counts := must(h.store.Counts(t.Context()))
			return counts.Labels["wax"] > 0 && counts.Wanted == counts.Labels["relevant"]
		})
	}
	await(t, "a model", func() bool { return must(h.store.Counts(t.Context())).Model > 0 })
	post("want", `{"label": "wax", "wanted": false}`)
	post("label", `{"url": "http://a.test/1", "label": "wax"}`)
	check()
	post("resume", `{"max_pages": 16}`)
	check()
}
