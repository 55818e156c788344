package control

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/forage/forage/store"
)

func margin(scores map[string]float64) float64 {
	p := slices.Sorted(maps.Values(scores))
	return p[len(p)-1] - p[len(p)-2]
}

func TestFirstQuestionIsTheLeastSurePage(t *testing.T) {
	s := New(webCrawl())
	q := must(s.Question(t.Context()))
	for _, page := range export(t, s, Export{}) {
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
	s, _ := serviceOn(t, oddCrawl())
	asked := map[string]bool{}
	for q := must(s.Question(ctx)); q != nil; q = must(s.Question(ctx)) {
		if asked[q.URL] {
			t.Fatalf("%s was asked twice", q.URL)
		}
		if asked[q.URL] = true; len(asked)%2 == 0 {
			check(t, s.Skip(ctx, q.URL))
		} else {
			must(s.Answer(ctx, Answer{URL: q.URL, Label: "other"}))
		}
	}
	want(t, "questions", len(asked), 4)
}

func TestOnlySpotChecksCountTowardAccuracy(t *testing.T) {
	ctx := t.Context()
	s, crawl := serviceOn(t, webCrawl())
	var checks []string
	sites := map[string]bool{}
	for range 3 * checkEvery {
		q := must(s.Question(ctx))
		label := "unheard of"
		if q.Check {
			if checks = append(checks, q.URL); len(checks) > 1 {
				label = q.Guess
			}
		}
		sites[q.Page.Site] = true
		must(s.Answer(ctx, Answer{q.URL, label, q.Guess, q.Check}))
	}
	if len(sites) < 3 {
		t.Errorf("the questions came from %v alone", sites)
	}
	teaching := must(New(crawl).Teaching(ctx))
	want(t, "labelled, checks, right, behind", []any{teaching.Labelled, teaching.Checks, teaching.Right, teaching.Behind}, []any{15, 3, 2, true})

	must(s.Label(ctx, []Label{{URL: checks[2]}}))
	must(s.Retrain(ctx))
	teaching = must(s.Teaching(ctx))
	want(t, "checks, right, behind after an undo", []any{teaching.Checks, teaching.Right, teaching.Behind}, []any{2, 1, false})
}

func TestChangeCountsThePagesThatMoved(t *testing.T) {
	ctx := t.Context()
	s, _ := serviceOn(t, webCrawl())
	want(t, "change at first", must(s.Teaching(ctx)).Change, nil)
	before := export(t, s, Export{Selection: Selection{Duplicates: true}})
	const taught = 70
	must(s.Label(ctx, mapped(before[:taught], func(r row) Label { return Label{r.URL, web().Label(r.URL)} })))
	version := must(s.Retrain(ctx)).Version

	moved := 0
	for i, after := range export(t, s, Export{Selection: Selection{Duplicates: true}})[taught:] {
		if after.Label != before[taught+i].Label {
			moved++
		}
	}
	c := must(s.Teaching(ctx)).Change
	want(t, "from, to, compared, changed", []int{c.From, c.To, c.Compared, c.Changed}, []int{version - 1, version, webPages - taught, moved})
	if moved == 0 || c.Moves[0].Pages < c.Moves[len(c.Moves)-1].Pages {
		t.Errorf("%d pages moved: %+v", moved, c.Moves)
	}
}

func TestWilsonInterval(t *testing.T) {
	for _, c := range []struct {
		right, checks int
		low, high     float64
	}{{0, 0, 0, 1}, {5, 10, 0.2366, 0.7634}, {10, 10, 0.7225, 1}, {0, 10, 0, 0.2775}} {
		if low, high := wilson(c.right, c.checks); math.Abs(low-c.low) > 1e-4 || math.Abs(high-c.high) > 1e-4 {
			t.Errorf("wilson(%d, %d) = %v, %v", c.right, c.checks, low, high)
		}
	}
}

func TestHarvestIsExactWhenSmallAndCloseWhenLarge(t *testing.T) {
	for _, pages := range []int{7, 250, harvestSample + 1234} {
		// Every page of the first third is wanted, and then every tenth.
		crawl, wantedBy := store.Memory(), []int{0}
		var additions []store.Addition
		var visits []store.Visit
		for i := range pages {
			url, wanted := fmt.Sprintf("http://a.test/%d", i), i < pages/3 || i%10 == 0
			additions = append(additions, store.Addition{URL: url, Score: 1})
			visits = append(visits, store.Visit{ID: store.IDOf(url), URL: url, State: store.Stored, Page: &store.Page{Verdict: store.Verdict{Wanted: wanted}}})
			if wantedBy = append(wantedBy, wantedBy[i]); wanted {
				wantedBy[i+1]++
			}
		}
		must(crawl.Add(t.Context(), additions))
		must(crawl.Commit(t.Context(), store.Batch{Visits: visits}, func(*store.Link) {}))

		h := must(New(crawl).Harvest(t.Context()))
		want(t, "last point", h.Points[len(h.Points)-1], Point{pages, wantedBy[pages]})
		want(t, "sampled", h.Sampled, pages > harvestSample)
		for _, p := range h.Points {
			if off := math.Abs(float64(p.Wanted - wantedBy[p.Pages])); off > 0 && (!h.Sampled || off > float64(pages)/100) {
				t.Errorf("of %d pages, the first %d have %d wanted, not %d", pages, p.Pages, wantedBy[p.Pages], p.Wanted)
			}
		}
	}
}
