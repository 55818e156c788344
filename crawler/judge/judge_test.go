package judge_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var web = sync.OnceValue(func() *replay.Web { return replay.Generate(replay.WebOptions{Pages: 600, Words: 30}) })

func subject() string { return web().Subjects()[0] }

func crawlOptions(pages int) crawler.Options {
	o := crawler.Options{Workers: 1, Seeds: web().Seeds(subject(), 3), Goal: learn.Goal{Topic: web().Topic(subject())}, MaxPages: pages, Breadth: true}
	o.Delay, o.Fetch.Transport = crawler.NoDelay, web()
	return o
}

var stopped = sync.OnceValue(func() store.Store {
	s := store.Memory()
	must(crawler.Run(context.Background(), s, crawlOptions(150)))
	return s
})

// copyOfCrawl gives a test a crawl that has ended, with no labels. Call it outside a bubble.
func copyOfCrawl(t *testing.T) store.Store {
	t.Helper()
	s := store.Memory()
	if err := store.Copy(t.Context(), stopped(), s, func(float64) {}); err != nil {
		t.Fatal(err)
	}
	return s
}

// standIn is a chat API in the network's place.
type standIn struct {
	answer func(w http.ResponseWriter, url string)

	mu     sync.Mutex
	asked  []string
	briefs []string
}

func (s *standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	var request struct{ Messages []struct{ Content string } }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, err
	}
	url, _, _ := strings.Cut(request.Messages[1].Content, "\n")
	s.mu.Lock()
	s.asked = append(s.asked, url)
	s.briefs = append(s.briefs, request.Messages[0].Content)
	s.mu.Unlock()
	w := httptest.NewRecorder()
	s.answer(w, url)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func say(w http.ResponseWriter, text string) {
	fmt.Fprintf(w, `{"choices": [{"message": {"content": %s}}], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}`, must(json.Marshal(text)))
}

func labelling(wanted func(url string) bool) *standIn {
	return &standIn{answer: func(w http.ResponseWriter, url string) {
		label := learn.Other
		if wanted(url) {
			label = learn.Relevant
		}
		say(w, fmt.Sprintf(`{"reason": "Because of %s.", "label": %q}`, url, label))
	}}
}

func truth(url string) bool { return web().Label(url) == subject() }

func (s *standIn) start(ctx context.Context, model string, budget int, crawl judge.Crawl) *judge.Run {
	return must(judge.New(judge.Options{Model: model, URL: "http://judge.test/v1", Budget: budget, Transport: s})).Start(ctx, crawl)
}

func (s *standIn) finish(t *testing.T, records store.Records, model string, budget int) *ledger.Report {
	t.Helper()
	if err := s.start(t.Context(), model, budget, judge.Crawl{Records: records}).Finish(); err != nil {
		t.Fatal(err)
	}
	return must(control.New(records).Status(t.Context())).Judge
}

func (s *standIn) wantAskedOnce(t *testing.T, pages int) {
	t.Helper()
	distinct := slices.Compact(slices.Sorted(slices.Values(s.asked)))
	if len(s.asked) != pages || len(distinct) != pages {
		t.Errorf("%d requests about %d pages, want %d of each", len(s.asked), len(distinct), pages)
	}
}

func judged(t *testing.T, records store.Records) []store.Label {
	t.Helper()
	return must(control.New(records).View(t.Context())).Labels.From(store.FromJudge)
}

func TestAGoodJudgeLabelsAndExplains(t *testing.T) {
	crawl, api := copyOfCrawl(t), labelling(truth)
	report := api.finish(t, crawl, "good", 24)
	want := ledger.Report{Model: "good", Standing: ledger.Trusted, Pages: 24, Budget: 24, TokensIn: 2400, TokensOut: 240, Checks: report.Checks, Agreed: report.Agreed}
	if *report != want || report.Agreed < 5 || report.Checks > 12 {
		t.Errorf("report = %+v", report)
	}
	labels := judged(t, crawl)
	if len(labels) != 24 {
		t.Fatalf("%d labels", len(labels))
	}
	s := control.New(crawl)
	if first := labels[0]; sourceOf(t, s, first.URL) != "judge" || first.Reason != "Because of "+first.URL+"." {
		t.Errorf("the first label is %+v", first)
	}
	if !must(s.View(t.Context())).Learned() {
		t.Error("the model has not learned from the last answers")
	}
	if briefs := slices.Compact(api.briefs); len(briefs) != 1 || !strings.Contains(briefs[0], web().Topic(subject())) {
		t.Errorf("the brief must give the topic, and nothing of the pages that were judged: %q", briefs)
	}
}

func TestTheJudgeIsNotAskedWhatTheClassifierKnows(t *testing.T) {
	crawl := copyOfCrawl(t)
	report := labelling(truth).finish(t, crawl, "good", 140)
	if report.Standing != ledger.Trusted || report.Pages < 30 || report.Pages > 100 {
		t.Errorf("of 150 easy pages: %+v", report)
	}
}

func TestNoPageIsPaidForTwice(t *testing.T) {
	crawl, api := copyOfCrawl(t), labelling(truth)
	var workers []*judge.Run
	for range 2 {
		workers = append(workers, api.start(t.Context(), "good", 12, judge.Crawl{Records: crawl}))
	}
	other := make(chan error)
	go func() { other <- workers[0].Finish() }()
	if err := errors.Join(workers[1].Finish(), <-other); err != nil {
		t.Fatal(err)
	}
	api.finish(t, crawl, "good", 12)
	api.wantAskedOnce(t, 12)
	api.finish(t, crawl, "good", 16)
	api.wantAskedOnce(t, 16)
}

func TestAnInterruptKeepsWhatWasPaidFor(t *testing.T) {
	crawl, api := copyOfCrawl(t), labelling(truth)
	ctx, cancel := context.WithCancel(t.Context())
	answer := api.answer
	api.answer = func(w http.ResponseWriter, url string) {
		cancel()
		answer(w, url)
	}
	if err := api.start(ctx, "good", 12, judge.Crawl{Records: crawl}).Finish(); err != nil {
		t.Fatal(err)
	}
	api.finish(t, crawl, "good", 12)
	if distinct := slices.Compact(slices.Sorted(slices.Values(api.asked))); len(distinct) != len(api.asked) || len(distinct) > 12 {
		t.Errorf("%d requests about %d pages", len(api.asked), len(distinct))
	}
}

func TestTheBudgetIsSpreadOverTheCrawl(t *testing.T) {
	const pages, budget = 120, 40
	synctest.Test(t, func(t *testing.T) {
		crawl, api := store.Memory(), labelling(truth)
		var storedAt []int
		answer := api.answer
		api.answer = func(w http.ResponseWriter, url string) {
			stored := must(crawl.Counts(t.Context())).Pages
			api.mu.Lock()
			storedAt = append(storedAt, stored)
			api.mu.Unlock()
			answer(w, url)
		}
		run := api.start(t.Context(), "good", budget, judge.Crawl{Records: crawl, Progress: func(c store.Totals) float64 { return float64(c.Pages) / pages }})
		o := crawlOptions(pages)
		o.Delay, o.Workers = 5*time.Second, 2
		o.OnProgress = func(crawler.Progress) { run.Wake() }
		must(crawler.Run(t.Context(), crawl, o))
		if err := run.Finish(); err != nil {
			t.Fatal(err)
		}
		api.wantAskedOnce(t, budget)
		if len(storedAt) < budget || storedAt[7] > pages/2 || storedAt[budget/2] < pages/3 || storedAt[budget-8] != pages {
			t.Errorf("it asked when the crawl had these numbers of pages: %v", storedAt)
		}
	})
}

func TestAUselessJudgeLeavesNoLabel(t *testing.T) {
	for name, wanted := range map[string]func(string) bool{
		"coin":       func(url string) bool { return crc32.ChecksumIEEE([]byte(url))%2 == 0 },
		"always yes": func(string) bool { return true },
		"always no":  func(string) bool { return false },
	} {
		t.Run(name, func(t *testing.T) {
			crawl := copyOfCrawl(t)
			report := labelling(wanted).finish(t, crawl, "tiny", 120)
			if labels := judged(t, crawl); len(labels) > 0 || report.Standing == ledger.Trusted || report.Trouble == "" {
				t.Errorf("%d labels; report = %+v", len(labels), report)
			}
			if name == "always yes" {
				report = labelling(truth).finish(t, crawl, "good", report.Pages+16)
				if labels := judged(t, crawl); len(labels) != 16 {
					t.Errorf("a better judge then gave %d labels; report = %+v", len(labels), report)
				}
			}
		})
	}
}

func TestATrustedJudgeThatGoesWrongLosesItsLabels(t *testing.T) {
	l := ledger.Ledger{Model: "m"}
	crawl := store.Memory()
	after := func(n int, evidence float64) int {
		for range n {
			l.Answers = append(l.Answers, ledger.Answer{URL: fmt.Sprint("http://a.test/", len(l.Answers)), Model: "m", Label: "x", Wanted: true, Check: true, Evidence: evidence})
		}
		if err := l.Publish(t.Context(), crawl); err != nil {
			t.Fatal(err)
		}
		return len(must(crawl.Labels(t.Context())))
	}
	got := []int{after(4, ledger.Pass), after(1, ledger.Pass), after(3, ledger.Strike), after(1, ledger.Strike)}
	if !slices.Equal(got, []int{0, 5, 5, 0}) {
		t.Errorf("labels after 4 passes, 5 passes, 3 strikes and 4 strikes: %v", got)
	}
}

func TestAJudgeThatWasRightBeforeTheClassifierIsTrustedAgain(t *testing.T) {
	crawl := copyOfCrawl(t)
	model := must(learn.Load(t.Context(), crawl)) // a stored verdict may be an earlier model's
	pages := must(crawl.ScanPages(t.Context(), 0, 150, store.WithLink|store.WithFeatures|store.WithResponse))
	for i := range pages {
		pages[i].Page.Verdict, _ = model.Label(&pages[i])
	}
	slices.SortFunc(pages, func(a, b store.Record) int { return cmp.Compare(b.Page.Verdict.Relevance, a.Page.Verdict.Relevance) })
	l := must(ledger.Edit(t.Context(), crawl, func(l *ledger.Ledger) {
		for _, r := range pages[:6] {
			miss := ledger.Answer{URL: r.Page.URL, Model: "good", Check: true, Guess: learn.Other, Label: learn.Relevant, Wanted: true, Evidence: ledger.Strike}
			l.Answers = append(l.Answers, miss)
		}
	}))
	report := labelling(truth).finish(t, crawl, "good", 6)
	if l.Standing("good") != ledger.Failed || report.Standing != ledger.Trusted || len(judged(t, crawl)) != 6 {
		t.Errorf("it began as %s, and ended as %+v", l.Standing("good"), report)
	}
}

func TestAJudgeInTroubleMakesNoLabel(t *testing.T) {
	status := func(code int) func(http.ResponseWriter, string) {
		return func(w http.ResponseWriter, _ string) { w.WriteHeader(code) }
	}
	saying := func(text string) func(http.ResponseWriter, string) {
		return func(w http.ResponseWriter, _ string) { say(w, text) }
	}
	for name, c := range map[string]struct {
		answer  func(http.ResponseWriter, string)
		trouble string
		paid    int
	}{
		"busy":          {status(503), "is busy", 0},
		"rate":          {status(429), "limits the rate", 0},
		"key":           {status(401), "does not accept the key", 0},
		"nothing":       {saying(""), "no usable label", 0},
		"refusal":       {status(400), "refused", 0},
		"unknown label": {saying(`{"reason": "", "label": "perhaps"}`), "perhaps", 8},
		"no label":      {saying(`{"reason": "relevant"}`), "no usable label", 8},
	} {
		crawl := copyOfCrawl(t)
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				report := (&standIn{answer: c.answer}).finish(t, crawl, "m", 40)
				if labels := judged(t, crawl); len(labels) > 0 || report.Pages != c.paid || !strings.Contains(report.Trouble, c.trouble) {
					t.Errorf("%d labels; report = %+v", len(labels), report)
				}
			})
		})
	}
}

func TestRepliesAsModelsWriteThem(t *testing.T) {
	for _, form := range []string{"\n  %s  \n", "```json\n%s\n```", `<think>{"label": "relevant"}?</think>%s`, "Here it is: %s. Anything else?"} {
		crawl := copyOfCrawl(t)
		api := &standIn{answer: func(w http.ResponseWriter, _ string) {
			say(w, fmt.Sprintf(form, `{"Label": "OTHER", "reason": "a\nb"}`))
		}}
		api.finish(t, crawl, "m", 1)
		if labels := judged(t, crawl); len(labels) != 1 || labels[0].Label != learn.Other || labels[0].Reason != "a b" {
			t.Errorf("%q gave %+v", form, labels)
		}
	}
}

func sourceOf(t *testing.T, s *control.Service, url string) string {
	v := must(s.View(t.Context()))
	return v.Verdict(&must(v.Read(t.Context(), []store.ID{store.IDOf(url)}))[0]).Source()
}

func TestTheUserOutranksTheJudge(t *testing.T) {
	ctx, crawl, api := t.Context(), copyOfCrawl(t), labelling(truth)
	api.finish(t, crawl, "good", 16)
	s := control.New(crawl)
	url := judged(t, crawl)[0].URL
	sourceAfter := func(label string) string {
		must(s.Label(ctx, []control.Label{{URL: url, Label: label}}))
		api.finish(t, crawl, "good", 16)
		return sourceOf(t, s, url)
	}
	if got := []string{sourceAfter("other"), sourceAfter(""), sourceAfter("")}; !slices.Equal(got, []string{"user", "judge", "model"}) {
		t.Errorf("after a correction, taking that back, and taking back the judge's: %v", got)
	}
	done := must(s.Dismiss(ctx))
	api.finish(t, crawl, "good", 16)
	if labels := judged(t, crawl); done.Removed != 15 || len(labels) > 0 {
		t.Errorf("%d were taken back, and %d are left", done.Removed, len(labels))
	}
	api.wantAskedOnce(t, 16)
}

func TestTheJudgeOutlastsABusyMinuteAndPagesThatItDeclines(t *testing.T) {
	crawl, api := copyOfCrawl(t), labelling(truth)
	synctest.Test(t, func(t *testing.T) {
		answer, began := api.answer, time.Now()
		api.answer = func(w http.ResponseWriter, url string) {
			switch {
			case time.Since(began) < time.Minute:
				w.WriteHeader(529)
			case crc32.ChecksumIEEE([]byte(url))%5 == 0:
				http.Error(w, `{"error": {"message": "Your input was flagged"}}`, http.StatusForbidden)
			default:
				answer(w, url)
			}
		}
		report := api.finish(t, crawl, "m", 24)
		if labels := judged(t, crawl); len(labels) != 24 || report.Pages != 24 || report.Unanswered == 0 {
			t.Errorf("%d labels; report = %+v", len(labels), report)
		}
	})
}

func TestWhereMostPagesAreWantedOnlySureChecksCountAgainstTheJudge(t *testing.T) {
	for unsure, want := range map[bool]int{true: 12, false: 0} {
		l, crawl := ledger.Ledger{Model: "m"}, store.Memory()
		for i := range 12 {
			l.Answers = append(l.Answers, ledger.Answer{URL: fmt.Sprint("http://a.test/", i), Model: "m", Label: "x", Wanted: true, Check: true, Unsure: unsure, Evidence: ledger.Strike})
			if unsure && l.Standing("m") == ledger.Failed {
				t.Fatalf("it failed after %d answers", i+1)
			}
		}
		l.Finished = true
		if err := l.Publish(t.Context(), crawl); err != nil || len(must(crawl.Labels(t.Context()))) != want {
			t.Errorf("unsure checks %v: %+v, %v", unsure, l.Report(), err)
		}
	}
}
