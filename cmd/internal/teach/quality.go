package teach

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

// The corpus's quality is estimated by stratified sampling. The pages that nobody has labelled fall into two strata,
// those that the model wants and the rest, and the spot checks of each tell how many of its pages are really wanted.
// The other questions do not count: they are the hardest pages, and would make any corpus look bad.
const (
	qualitySample = 1000 // pages that give the sizes of the strata
	fewestChecks  = 2    // of each stratum, before there is an estimate
	modelsWord    = 2    // the model's own probabilities count as this many spot checks, which steadies the first few
)

// Quality is how right the wanted pages are, among the pages that are stored.
type Quality struct {
	Precision Estimate `json:"precision"` // the share of the corpus that is really wanted
	Recall    Estimate `json:"recall"`    // the share of the really wanted pages that is in the corpus
	Checks    int      `json:"checks"`    // the spot checks that it rests on
}

// Estimate is a figure, and a range that holds it if each stratum's 95% interval does.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// stratum is what is known of the unlabelled pages on one side of the model's line.
type stratum struct {
	pages     int
	relevance float64 // summed over them
	checks    int
	wanted    int // of those checks
}

// reallyWanted estimates how many of the pages are wanted. The range rests on the checks alone. It predicts a count
// in other pages than those checked, so the chance of both samples goes into it.
func (s stratum) reallyWanted() Estimate {
	if s.pages == 0 {
		return Estimate{}
	}
	pages, checks, wanted := float64(s.pages), float64(s.checks), float64(s.wanted)
	share := (wanted + modelsWord*s.relevance/pages) / (checks + modelsWord)
	effective := pages / (pages + checks)
	low, high := wilson(effective*wanted, effective*checks)
	return Estimate{share * pages, min(low, share) * pages, max(high, share) * pages}
}

// strata are the pages in the corpus and out of it.
type strata struct {
	in, out  stratum
	labelled int // pages in the corpus that are known to be wanted, and so in neither
}

func (s *strata) side(wanted bool) *stratum {
	if wanted {
		return &s.in
	}
	return &s.out
}

// quality is nil if the corpus is empty, or too few pages were checked.
func (s *strata) quality() *Quality {
	known := float64(s.labelled)
	size := known + float64(s.in.pages)
	unchecked := func(side stratum) bool { return side.pages > 0 && side.checks < fewestChecks }
	if size == 0 || unchecked(s.in) || unchecked(s.out) {
		return nil
	}
	in, missed := s.in.reallyWanted(), s.out.reallyWanted()
	right := Estimate{known + in.Value, known + in.Low, known + in.High}
	recall := func(right, missed float64) float64 {
		if missed == 0 {
			return 1
		}
		return right / (right + missed)
	}
	return &Quality{
		Precision: Estimate{right.Value / size, right.Low / size, right.High / size},
		Recall:    Estimate{recall(right.Value, missed.Value), recall(right.Low, missed.High), recall(right.High, missed.Low)},
		Checks:    s.in.checks + s.out.checks,
	}
}

func (t *Teacher) quality(ctx context.Context, v *inspect.View) (*Quality, error) {
	if v.Classifier == nil {
		return nil, nil
	}
	s, err := t.countChecks(ctx, v)
	if err != nil {
		return nil, err
	}
	sample, err := v.Sample(ctx, qualitySample, 0)
	if err != nil {
		return nil, err
	}
	for i := range sample {
		page := &sample[i].Page
		label := givenLabel(v, page)
		switch {
		case !page.Counted():
		case label == "":
			side := s.side(page.Verdict.Wanted)
			side.pages++
			side.relevance += float64(page.Verdict.Relevance)
		case slices.Contains(v.Targets, label):
			s.labelled++
		}
	}
	return s.quality(), nil
}

// givenLabel is a page's label if that is no guess. A sample holds no links, so a seed is known by its depth and its certainty.
func givenLabel(v *inspect.View, page *store.Page) string {
	if label := v.Labels.Of(page.ID).Label; label != "" {
		return label
	}
	return v.Model.Implied(&store.Link{Seed: page.Depth == 0 && page.Verdict.Score == 1})
}

// countChecks counts the newest spot checks: the user's, and then those of a judge that is trusted.
func (t *Teacher) countChecks(ctx context.Context, v *inspect.View) (s strata, err error) {
	checks, err := store.ReadNote[[]spotCheck](ctx, t.records, noteChecks)
	if err != nil {
		return s, err
	}
	judged, err := ledger.Load(ctx, t.records)
	if err != nil {
		return s, err
	}
	count := func(guess, label string) {
		side := s.side(slices.Contains(v.Targets, guess))
		if label == "" || side.checks == keptChecks {
			return
		}
		side.checks++
		if slices.Contains(v.Targets, label) {
			side.wanted++
		}
	}
	for _, check := range checks {
		count(check.Guess, v.Labels.Users(check.Page))
	}
	if judged.Standing(judged.Model) != ledger.Trusted {
		return s, nil
	}
	for _, a := range slices.Backward(judged.Answers) {
		if a.Check && a.Model == judged.Model && !a.Known && !a.Withdrawn {
			count(a.Guess, cmp.Or(v.Labels.Users(store.IDOf(a.URL)), a.Label))
		}
	}
	return s, nil
}

// drawCheck draws a spot check from the wanted pages or from the rest, whichever has had fewer. Wanted pages may be
// few, and an even draw would then seldom meet one.
func (t *Teacher) drawCheck(ctx context.Context, v *inspect.View, pool []store.Record, dice *rand.Rand) (store.ID, error) {
	s, err := t.countChecks(ctx, v)
	if err != nil {
		return 0, err
	}
	wantedFirst := s.in.checks <= s.out.checks
	for _, wanted := range []bool{wantedFirst, !wantedFirst} {
		pages := slices.DeleteFunc(slices.Clone(pool), func(r store.Record) bool {
			return r.Page.Verdict.Wanted != wanted || givenLabel(v, &r.Page) != ""
		})
		if len(pages) > 0 {
			return pages[dice.IntN(len(pages))].Page.ID, nil
		}
	}
	return pool[dice.IntN(len(pool))].Page.ID, nil
}
