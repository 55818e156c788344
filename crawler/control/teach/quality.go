package teach

import (
	"context"
	"slices"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

// The corpus's quality is estimated by stratified sampling. The pages that nobody has labelled fall into four strata,
// by whether the model wants them and whether it is sure. Spot checks tell how many pages of the sure strata are really
// wanted. The other questions tell it for the close calls; they are the hardest of those, so that part errs low.
const (
	sureAt        = 0.9  // the model is sure of a page whose relevance is this near to 0 or 1
	qualitySample = 1000 // pages that give the sizes of the strata
	keptPerKind   = 30   // answers of each stratum; older ones would describe older models
	fewestChecks  = 2    // of each sure stratum that has pages, before there is an estimate
)

type stratum struct{ Wanted, Sure bool }

func stratumOf(verdict store.Verdict) stratum {
	return stratum{Wanted: verdict.Wanted, Sure: verdict.Relevance >= sureAt || verdict.Relevance <= 1-sureAt}
}

// Quality is how right the wanted pages are, among the pages that are stored.
type Quality struct {
	Precision Estimate `json:"precision"` // the share of the corpus that is really wanted
	Recall    Estimate `json:"recall"`    // the share of the really wanted pages that is in the corpus
	Answers   int      `json:"answers"`   // that it rests on
}

// Estimate is a share, and a range that holds it if each stratum's 95% interval does.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// tally is what is known of one stratum.
type tally struct {
	pages     int
	relevance float64 // summed over them
	answers   int
	wanted    int // of those answers
}

// reallyWanted estimates how many of the stratum's pages are wanted. With no answer it takes the model's word, and
// the range is all that is possible.
func (t tally) reallyWanted() Estimate {
	pages := float64(t.pages)
	low, high := wilson(t.wanted, t.answers)
	if t.answers == 0 {
		return Estimate{t.relevance, low * pages, high * pages}
	}
	return Estimate{pages * float64(t.wanted) / float64(t.answers), low * pages, high * pages}
}

// estimateQuality takes the number of pages that are labelled as wanted, and the strata of the unlabelled ones. It
// gives nil if the corpus is empty, or too few pages were checked.
func estimateQuality(labelled int, strata map[stratum]tally) *Quality {
	size := float64(labelled)
	kept := Estimate{size, size, size}
	var missed Estimate
	answers := 0
	for kind, t := range strata {
		if kind.Sure && t.answers < min(fewestChecks, t.pages) {
			return nil
		}
		sum := &missed
		if kind.Wanted {
			sum = &kept
			size += float64(t.pages)
		}
		part := t.reallyWanted()
		*sum = Estimate{sum.Value + part.Value, sum.Low + part.Low, sum.High + part.High}
		answers += t.answers
	}
	if size == 0 {
		return nil
	}
	recall := func(kept, missed float64) float64 {
		if missed == 0 {
			return 1
		}
		return kept / (kept + missed)
	}
	return &Quality{
		Precision: Estimate{kept.Value / size, kept.Low / size, kept.High / size},
		Recall:    Estimate{recall(kept.Value, missed.Value), recall(kept.Low, missed.High), recall(kept.High, missed.Low)},
		Answers:   answers,
	}
}

func (t *Teacher) quality(ctx context.Context, v *control.View) (*Quality, error) {
	if v.Classifier == nil {
		return nil, nil
	}
	strata, err := t.answersByStratum(ctx, v)
	if err != nil {
		return nil, err
	}
	sample, err := v.Sample(ctx, qualitySample, 0)
	if err != nil {
		return nil, err
	}
	labelled := 0
	for i := range sample {
		page := &sample[i].Page
		label := v.Labels.Of(page.ID).Label
		switch {
		case !page.Counted():
		case label == "":
			kind := stratumOf(page.Verdict)
			sum := strata[kind]
			sum.pages++
			sum.relevance += float64(page.Verdict.Relevance)
			strata[kind] = sum
		case slices.Contains(v.Targets, label):
			labelled++
		}
	}
	return estimateQuality(labelled, strata), nil
}

// answersByStratum counts the newest answers: the user's, and then those of a judge that is trusted.
func (t *Teacher) answersByStratum(ctx context.Context, v *control.View) (map[stratum]tally, error) {
	answered, err := store.ReadNote[[]trial](ctx, t.records, noteTrials)
	if err != nil {
		return nil, err
	}
	judged, err := ledger.Load(ctx, t.records)
	if err != nil {
		return nil, err
	}
	strata := map[stratum]tally{}
	count := func(guess string, sure bool, label string) {
		kind := stratum{Wanted: slices.Contains(v.Targets, guess), Sure: sure}
		sum := strata[kind]
		if label == "" || sum.answers == keptPerKind {
			return
		}
		sum.answers++
		if slices.Contains(v.Targets, label) {
			sum.wanted++
		}
		strata[kind] = sum
	}
	for _, a := range answered {
		count(a.Guess, a.Sure, v.Labels.Users(a.Page))
	}
	if judged.Standing(judged.Model) != ledger.Trusted {
		return strata, nil
	}
	for _, a := range slices.Backward(judged.Answers) {
		if a.Model == judged.Model && !a.Known && !a.Withdrawn && v.Labels.Users(store.IDOf(a.URL)) == "" {
			count(a.Guess, a.Check && !a.Unsure, a.Label)
		}
	}
	return strata, nil
}

const (
	noteTrials = "guesses before answers"
	keptTrials = 4 * keptPerKind
)

// trial is what the model made of a page before the user answered. The answer is the page's present label.
type trial struct {
	Page  store.ID
	Guess string
	Sure  bool
}

// recordTrial takes the view from before the answer. A page that the model was sure of counts only if it was drawn at random.
func (t *Teacher) recordTrial(ctx context.Context, before *control.View, page store.ID, random bool) error {
	if before.Classifier == nil || before.Labels.Users(page) != "" {
		return nil
	}
	trials, err := control.Each(ctx, before, []store.ID{page}, func(r *store.Record) trial {
		guess := before.Guess(r)
		return trial{Page: page, Guess: guess.Label, Sure: stratumOf(guess.Verdict).Sure}
	})
	if err != nil || len(trials) == 0 || trials[0].Sure && !random {
		return err
	}
	_, err = store.EditNote(ctx, t.records, noteTrials, func(all *[]trial) {
		if slices.ContainsFunc(*all, func(a trial) bool { return a.Page == page }) {
			return // after an undo, the model may have seen the first answer
		}
		*all = slices.Concat(trials, (*all)[:min(len(*all), keptTrials-1)])
	})
	return err
}

// drawCheck draws a spot check from the pages that the model is sure of: from the wanted ones or from the rest,
// whichever has had fewer. Wanted pages may be few, and an even draw would then seldom meet one.
func (t *Teacher) drawCheck(ctx context.Context, v *control.View, pool []store.Record, draw func(n int) int) (store.ID, error) {
	strata, err := t.answersByStratum(ctx, v)
	if err != nil {
		return 0, err
	}
	wantedFirst := strata[stratum{Wanted: true, Sure: true}].answers <= strata[stratum{Sure: true}].answers
	for _, wanted := range []bool{wantedFirst, !wantedFirst} {
		pages := slices.DeleteFunc(slices.Clone(pool), func(r store.Record) bool {
			return stratumOf(r.Page.Verdict) != stratum{Wanted: wanted, Sure: true}
		})
		if len(pages) > 0 {
			return pages[draw(len(pages))].Page.ID, nil
		}
	}
	return pool[draw(len(pool))].Page.ID, nil
}
