package teach_test

import (
	"maps"
	"slices"
	"testing"

	. "github.com/forage/forage/cmd/internal/crawltest"
	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/teach"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/ledger"
)

func margin(scores map[string]float64) float64 {
	p := slices.Sorted(maps.Values(scores))
	return p[len(p)-1] - p[len(p)-2]
}

func TestFirstQuestionIsTheLeastSurePage(t *testing.T) {
	s := New(WebCrawl())
	q := Must(s.Question(t.Context(), teach.Asker{}))
	for _, page := range Rows(t, s, export.Request{}) {
		if margin(page.Scores) < margin(q.Scores)-1e-5 {
			t.Fatalf("asked about %s with %v, though %s has %v", q.URL, q.Scores, page.URL, page.Scores)
		}
	}
	if q.Text == "" || len(q.Components) == 0 {
		t.Errorf("the question lacks its text or its terms: %+v", q)
	}
}

func TestEveryPageIsAskedOnce(t *testing.T) {
	ctx := t.Context()
	s, _ := ServiceOn(t, OddCrawl())
	asked := map[string]bool{}
	for q := Must(s.Question(ctx, teach.Asker{})); q != nil; q = Must(s.Question(ctx, teach.Asker{})) {
		if asked[q.URL] {
			t.Fatalf("%s was asked twice", q.URL)
		}
		if asked[q.URL] = true; len(asked)%2 == 0 {
			Check(t, s.Skip(ctx, q.URL))
		} else {
			Must(s.Answer(ctx, teach.Answer{URL: q.URL, Label: "other"}))
		}
	}
	Want(t, "questions", len(asked), 4)
}

func TestOnlySpotChecksCountTowardAccuracy(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, WebCrawl())
	var checks []string
	sites := map[string]bool{}
	for range 15 {
		q := Must(s.Question(ctx, teach.Asker{}))
		label := "unheard of"
		if q.Check {
			if checks = append(checks, q.URL); len(checks) > 1 {
				label = q.Guess
			}
		}
		sites[q.Page.Site] = true
		Must(s.Answer(ctx, teach.Answer{URL: q.URL, Label: label, Guess: q.Guess, Check: q.Check}))
	}
	if len(sites) < 3 {
		t.Errorf("the questions came from %v alone", sites)
	}
	teaching := Must(New(crawl).Teaching(ctx))
	Want(t, "labelled, checks, right, behind", []any{teaching.Labelled, teaching.Checks, teaching.Right, teaching.Behind}, []any{15, 3, 2, true})

	Must(s.Label(ctx, []control.Label{{URL: checks[2]}}))
	Must(s.Retrain(ctx))
	teaching = Must(s.Teaching(ctx))
	Want(t, "checks, right, behind after an undo", []any{teaching.Checks, teaching.Right, teaching.Behind}, []any{2, 1, false})
}

func TestChangeCountsThePagesThatMoved(t *testing.T) {
	ctx := t.Context()
	s, _ := ServiceOn(t, WebCrawl())
	Want(t, "change at first", Must(s.Teaching(ctx)).Change, nil)
	before := Rows(t, s, export.Request{Selection: inspect.Selection{Duplicates: true}})
	const taught = 70
	Must(s.Label(ctx, list.Map(before[:taught], func(r Row) control.Label { return control.Label{URL: r.URL, Label: Web().Label(r.URL)} })))
	version := Must(s.Retrain(ctx)).Version

	moved := 0
	for i, after := range Rows(t, s, export.Request{Selection: inspect.Selection{Duplicates: true}})[taught:] {
		if after.Label != before[taught+i].Label {
			moved++
		}
	}
	c := Must(s.Teaching(ctx)).Change
	Want(t, "from, to, compared, changed", []int{c.From, c.To, c.Compared, c.Changed}, []int{version - 1, version, WebPages - taught, moved})
	if moved == 0 || c.Moves[0].Pages < c.Moves[len(c.Moves)-1].Pages {
		t.Errorf("%d pages moved: %+v", moved, c.Moves)
	}
}

func TestATrustedJudgesAnswersGiveAnEstimate(t *testing.T) {
	ctx := t.Context()
	s, crawl := ServiceOn(t, WebCrawl())
	Want(t, "quality with no answer", Must(s.Teaching(ctx)).Quality, nil)
	var answers []ledger.Answer
	for _, r := range Must(crawl.ScanPages(ctx, 0, WebPages, 0)) {
		guess := r.Page.Verdict.Label
		answers = append(answers, ledger.Answer{URL: r.Page.URL, Model: "judge", Check: true, Wanted: true, Guess: guess, Label: "relevant", Evidence: ledger.Pass})
	}
	Must(ledger.Edit(ctx, crawl, func(l *ledger.Ledger) { *l = ledger.Ledger{Model: "judge", Answers: answers, Finished: true} }))
	q := Must(s.Teaching(ctx)).Quality
	if q == nil || q.Precision.Value < 0.8 || q.Recall.Value > 0.8 {
		t.Errorf("by a judge that wants every page, the quality is %+v", q)
	}
}

func TestTeachingSettlesOnlyOnceAnswersChangeLittle(t *testing.T) {
	ctx := t.Context()
	for _, agree := range []bool{true, false} {
		s, _ := ServiceOn(t, WebCrawl())
		// With nearly all pages labelled, the outcome does not hang on what the model makes of ten more.
		const left = 11
		taught := Rows(t, s, export.Request{})[left:]
		Must(s.Label(ctx, list.Map(taught, func(r Row) control.Label { return control.Label{URL: r.URL, Label: r.Label} })))
		Must(s.Retrain(ctx))
		Want(t, "settling at first", Must(s.Teaching(ctx)).Settling, nil)
		for _, row := range Rows(t, s, export.Request{})[1:left] {
			label := "other"
			if agree == (row.Label == "relevant") {
				label = "relevant"
			}
			Must(s.Answer(ctx, teach.Answer{URL: row.URL, Label: label}))
		}
		Must(s.Retrain(ctx))
		settling := Must(s.Teaching(ctx)).Settling
		if settling == nil || settling.Answers != 10 || settling.Settled != agree {
			t.Errorf("with agreement %v: %+v", agree, settling)
		}
		if agree {
			Want(t, "a spot check next", Must(s.Question(ctx, teach.Asker{})).Check, true)
		}
	}
}
