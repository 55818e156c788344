package inspect_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/store"
)

func TestAServiceThatLabelsSeesWhatANewOneReads(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		ctx := t.Context()
		s, crawl := ServiceOn(t, OddCrawl())
		for range rapid.IntRange(1, 10).Draw(rt, "steps") {
			url := Home + rapid.SampledFrom([]string{"honey", "old", "wax", "deep"}).Draw(rt, "page")
			label := rapid.SampledFrom([]string{"", "other", "sweet"}).Draw(rt, "label")
			if rapid.Bool().Draw(rt, "by this service") {
				Must(s.Label(ctx, Labels(url, label)))
			} else {
				source := store.Source(rapid.IntRange(0, 1).Draw(rt, "source"))
				Check(t, crawl.PutLabels(ctx, []store.Label{{URL: url, Label: label, Source: source}}))
			}
			state := func(s *inspect.Service) string {
				v := Must(s.View(ctx))
				parts := []any{v.Labels.ByUser, v.Labels.ByJudge, v.Choices()}
				for _, url := range OnSite("honey", "wax", "deep") {
					parts = append(parts, v.Labels.Of(store.IDOf(url)).Label, v.Labels.Of(store.IDOf(url)).Source)
				}
				return fmt.Sprintln(parts...)
			}
			if got, want := state(s.Service), state(inspect.New(crawl)); got != want {
				rt.Fatalf("it sees %s, and a new one %s", got, want)
			}
		}
	})
}

func TestEveryExplanationAddsUpToItsLabel(t *testing.T) {
	ctx := t.Context()
	s, _ := ServiceOn(t, WebCrawl())
	pages := Rows(t, s, export.Request{})
	for _, page := range pages[:70] { // enough, and of enough kinds, that markup counts too
		Must(s.Label(ctx, Labels(page.URL, Web().Label(page.URL))))
	}
	Must(s.Retrain(ctx))
	for _, page := range pages[70:] {
		e := Must(s.Explain(ctx, page.URL))
		sum := e.Baseline + e.Neighbours + e.Listing
		for _, c := range e.Components {
			sum += c.Weight
			for _, term := range c.Terms {
				if strings.ContainsAny(term.Term, ">/") {
					t.Errorf("%s: the term %q is not in plain words", page.URL, term.Term)
				}
			}
		}
		if odds := math.Log(e.Scores[e.Guess] / e.Scores[e.Against]); sum < 0 || odds < 20 && math.Abs(sum-odds) > 1e-6 {
			t.Errorf("%s: the weights sum to %v, and the log-odds are %v", page.URL, sum, odds)
		}
	}
}

func TestAdviceFollowsTheLabels(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, WebCrawl())
	adviceWith := func(score float32) string {
		var revisions []store.Revision
		for i, r := range Must(crawl.ScanPages(ctx, 0, WebPages, 0)) {
			v := store.Verdict{Label: "other", Score: score, Relevance: 1 - score, Model: r.Page.Verdict.Model}
			if i%3 == 0 {
				v.Label, v.Relevance, v.Wanted = "relevant", score, true
			}
			revisions = append(revisions, store.Revision{ID: r.Page.ID, Verdict: v})
		}
		Check(t, crawl.Revise(ctx, revisions))
		if advice := Must(s.Status(ctx)).Advice; advice != nil {
			return advice.Kind
		}
		return "none"
	}
	Want(t, "advice for sure labels, and for close calls", []string{adviceWith(0.95), adviceWith(0.6)}, []string{"none", "unsure"})
}

func TestAJudgesLabelIsExplainedByItsReason(t *testing.T) {
	s, crawl := ServiceOn(t, OddCrawl())
	Check(t, crawl.PutLabels(t.Context(), []store.Label{{URL: Home + "wax", Label: "other", Source: store.FromJudge, Reason: "It is on candles."}}))
	e := Must(s.Explain(t.Context(), Home+"wax"))
	Want(t, "source and reason", []string{e.Page.LabelSource, e.JudgeReason}, []string{"judge", "It is on candles."})
}
