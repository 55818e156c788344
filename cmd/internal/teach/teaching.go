package teach

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

const (
	noteChecks   = "spot checks"
	keptChecks   = 40  // older ones would describe older models
	changeSample = 500 // the most pages on which two models are compared
)

// Answer is the user's label for a Question, with that question's Guess and Check.
type Answer struct {
	URL   string  `json:"url"`
	Label string  `json:"label"`
	Guess string  `json:"guess"`
	Check bool    `json:"check"`
	Was   *string `json:"was,omitempty"` // as in a Label
}

// spotCheck is a guess that the model made on a random page before it saw the answer. The answer is the page's
// present label, so a label that is corrected or taken back counts as such.
type spotCheck struct {
	Page  store.ID
	Guess string
}

// Answer records a label as Label does, and counts a spot check toward the estimates.
func (t *Teacher) Answer(ctx context.Context, a Answer) (control.Labelled, error) {
	_, link, err := t.service.LookUpPage(ctx, a.URL)
	if err != nil {
		return control.Labelled{}, err
	}
	guess, err := corpus.CleanLabel(a.Guess)
	switch {
	case err != nil:
		return control.Labelled{}, control.InputError{Err: err}
	case strings.TrimSpace(a.Label) == "":
		return control.Labelled{}, control.InputErrorf("an answer needs a label")
	}
	done, err := t.service.Label(ctx, []control.Label{{URL: link.URL, Label: a.Label, Was: a.Was}})
	if err != nil {
		return control.Labelled{}, err
	}
	t.remember(link, false)
	if a.Check {
		_, err = store.EditNote(ctx, t.records, noteChecks, func(checks *[]spotCheck) {
			earlier := slices.DeleteFunc(*checks, func(c spotCheck) bool { return c.Page == link.ID })
			*checks = list.First(append([]spotCheck{{link.ID, guess}}, earlier...), keptChecks)
		})
	}
	return done, err
}

// Teaching is what the user's labels have done.
type Teaching struct {
	Labelled int     `json:"labelled"`
	Model    int     `json:"model"`
	Behind   bool    `json:"behind"` // the model has yet to see the newest labels
	Change   *Change `json:"change,omitempty"`

	Quality  *Quality  `json:"quality,omitempty"`  // nil until enough pages are checked
	Settling *Settling `json:"settling,omitempty"` // nil until enough are answered

	// The model guessed Right of the last Checks spot checks. Low and High are Wilson's 95% interval for that share.
	Checks int     `json:"checks"`
	Right  int     `json:"right"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// Change compares the labels of two models, on pages that the user has not labelled.
type Change struct {
	From     int    `json:"from"`
	To       int    `json:"to"`
	Compared int    `json:"compared"`
	Changed  int    `json:"changed"`
	Moves    []Move `json:"moves"` // largest first
}

// Move counts the pages that went from one label to another.
type Move struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Pages int    `json:"pages"`
}

// Teaching estimates how right the corpus is, and compares the newest model with the earlier ones that this call saw.
func (t *Teacher) Teaching(ctx context.Context) (Teaching, error) {
	v, err := t.service.View(ctx)
	if err != nil {
		return Teaching{}, err
	}
	checks, err := store.ReadNote[[]spotCheck](ctx, t.records, noteChecks)
	if err != nil {
		return Teaching{}, err
	}
	report := Teaching{Labelled: v.Labels.ByUser, Model: v.Model.Version(), Behind: !v.Learned()}
	for _, check := range checks {
		if label := v.Labels.Users(check.Page); label != "" {
			report.Checks++
			if label == check.Guess {
				report.Right++
			}
		}
	}
	report.Low, report.High = wilson(float64(report.Right), float64(report.Checks))
	if report.Quality, err = t.quality(ctx, v); err != nil {
		return Teaching{}, err
	}
	if report.Settling, err = t.settle(ctx, v); err != nil {
		return Teaching{}, err
	}
	report.Change, err = t.lastChange(ctx, v)
	return report, err
}

// wilson is the 95% interval for a share, from k successes in n trials.
func wilson(k, n float64) (low, high float64) {
	if n == 0 {
		return 0, 1
	}
	const z = 1.96
	middle, half := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
	return max(middle-half, 0), min(middle+half, 1)
}

func (t *Teacher) lastChange(ctx context.Context, v *inspect.View) (*Change, error) {
	t.comparing.Lock()
	defer t.comparing.Unlock()
	if t.compared == nil || t.compared.Classifier == nil {
		t.compared = v
	}
	if t.compared.Model.Version() >= v.Model.Version() {
		return t.change, nil
	}
	sample, err := v.Sample(ctx, changeSample, 0)
	if err != nil {
		return nil, err
	}
	sample = slices.DeleteFunc(sample, func(r store.Record) bool { return v.Labels.Of(r.Page.ID).Label != "" })
	moves, err := control.Each(ctx, v.View, control.PageIDs(sample), func(r *store.Record) Move {
		return Move{From: t.compared.Guess(r).Label, To: v.Guess(r).Label}
	})
	if err != nil {
		return nil, err
	}
	t.change = changeOf(moves)
	t.change.From = t.compared.Model.Version()
	t.change.To = v.Model.Version()
	t.compared = v
	return t.change, nil
}

// changeOf sums the moves of single pages.
func changeOf(moves []Move) *Change {
	change, counts := &Change{Compared: len(moves), Moves: []Move{}}, map[Move]int{}
	for _, move := range moves {
		if move.From != move.To {
			counts[move]++
			change.Changed++
		}
	}
	for move, pages := range counts {
		change.Moves = append(change.Moves, Move{move.From, move.To, pages})
	}
	slices.SortFunc(change.Moves, func(a, b Move) int {
		return cmp.Or(b.Pages-a.Pages, strings.Compare(a.From, b.From), strings.Compare(a.To, b.To))
	})
	return change
}
