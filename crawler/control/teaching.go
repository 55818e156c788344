package control

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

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
	URL   string `json:"url"`
	Label string `json:"label"`
	Guess string `json:"guess"`
	Check bool   `json:"check"`
}

// spotCheck is a guess that the model made on a random page before it saw the answer. The answer is the page's
// present label, so a label that is corrected or taken back counts as such.
type spotCheck struct {
	Page  store.ID
	Guess string
}

// Answer records a label as Label does, and counts a spot check toward the estimate of accuracy.
func (s *Service) Answer(ctx context.Context, a Answer) (Labelled, error) {
	_, link, err := s.lookUp(ctx, a.URL)
	if err != nil {
		return Labelled{}, err
	}
	guess, err := corpus.CleanLabel(a.Guess)
	switch {
	case err != nil:
		return Labelled{}, InputError{err}
	case strings.TrimSpace(a.Label) == "":
		return Labelled{}, inputErrorf("an answer needs a label")
	case link.Seq == 0:
		return Labelled{}, missingf("%s is no stored page", link.URL)
	}
	done, err := s.Label(ctx, []Label{{link.URL, a.Label}})
	if err != nil {
		return Labelled{}, err
	}
	s.remember(link.URL)
	if a.Check {
		err = s.addCheck(ctx, spotCheck{link.ID, guess})
	}
	return done, err
}

func (s *Service) checks(ctx context.Context) (checks []spotCheck, err error) {
	data, err := s.records.Note(ctx, noteChecks)
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &checks)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the crawl's spot checks: %w", err)
	}
	return checks, nil
}

func (s *Service) addCheck(ctx context.Context, check spotCheck) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	checks, err := s.checks(ctx)
	if err != nil {
		return err
	}
	checks = slices.DeleteFunc(checks, func(c spotCheck) bool { return c.Page == check.Page })
	data, err := json.Marshal(first(append([]spotCheck{check}, checks...), keptChecks))
	if err != nil {
		return err
	}
	return s.records.PutNote(ctx, noteChecks, data)
}

// Teaching is what the user's labels have done.
type Teaching struct {
	Labelled int     `json:"labelled"`
	Model    int     `json:"model"`
	Behind   bool    `json:"behind"` // the model has yet to see the newest labels
	Change   *Change `json:"change,omitempty"`

	// Accuracy on the pages that the user has not labelled: Right of Checks, and Wilson's 95% interval for it.
	// The other questions do not count, since they are the hardest pages.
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

// Teaching estimates accuracy, and compares the newest model with the one before it that this call saw.
func (s *Service) Teaching(ctx context.Context) (Teaching, error) {
	v, err := s.now(ctx)
	if err != nil {
		return Teaching{}, err
	}
	checks, err := s.checks(ctx)
	if err != nil {
		return Teaching{}, err
	}
	t := Teaching{Labelled: len(v.labels), Model: v.model.Version(), Behind: !v.hasLearned()}
	for _, check := range checks {
		if label, ok := v.labels[check.Page]; ok {
			t.Checks++
			if label == check.Guess {
				t.Right++
			}
		}
	}
	t.Low, t.High = wilson(t.Right, t.Checks)
	t.Change, err = s.lastChange(ctx, v)
	return t, err
}

func wilson(successes, trials int) (low, high float64) {
	if trials == 0 {
		return 0, 1
	}
	const z = 1.96
	k, n := float64(successes), float64(trials)
	middle, half := (k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z)
	return max(middle-half, 0), min(middle+half, 1)
}

func (s *Service) lastChange(ctx context.Context, v *snapshot) (*Change, error) {
	s.comparing.Lock()
	defer s.comparing.Unlock()
	if s.compared == nil || s.compared.Classifier() == nil {
		s.compared = v.model
	}
	if s.compared.Version() >= v.model.Version() {
		return s.change, nil
	}
	sample, err := v.sample(ctx, changeSample, 0)
	if err != nil {
		return nil, err
	}
	sample = slices.DeleteFunc(sample, func(r store.Record) bool { return v.labels[r.Page.ID] != "" })
	before := &snapshot{model: s.compared, classifier: s.compared.Classifier()}
	moves, err := each(ctx, v, mapped(sample, pageID), func(r *store.Record) Move {
		return Move{From: before.guess(r).Label, To: v.guess(r).Label}
	})
	if err != nil {
		return nil, err
	}
	s.change = changeOf(moves)
	s.change.From, s.change.To, s.compared = s.compared.Version(), v.model.Version(), v.model
	return s.change, nil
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
