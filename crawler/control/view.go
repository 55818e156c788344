package control

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// View is a crawl at one moment: its newest model, and its labels, which may be newer still. It is immutable.
type View struct {
	Records store.Records
	Counts  store.Counts
	Labels  Labels
	Goal    learn.Goal

	Model      *learn.Model
	Classifier *classify.Model // the model's, or nil
	Targets    []string
	Vectors    func() *vectors.Table // opens the crawl's, if this machine has them

	embedding embedding.Record
	guesses   *sync.Map // of a pinned view, by page
}

// LinkModel is the Model with its word vectors, which only links need and which take a moment to open.
func (v *View) LinkModel() *learn.Model { return v.Model.WithVectors(v.Vectors()) }

// Learned reports whether the model was trained after the last change to the labels.
func (v *View) Learned() bool { return v.Model.Labelled() >= v.Counts.Labelled }

// Choices are the labels that the crawl knows: the targets, then the rest by name, then other.
func (v *View) Choices() []string {
	rest := slices.Collect(maps.Keys(v.Labels.names))
	if v.Classifier != nil {
		rest = append(rest, v.Classifier.Labels()...)
	}
	slices.Sort(rest)
	rest = slices.DeleteFunc(slices.Compact(rest), func(l string) bool { return l == learn.Other || slices.Contains(v.Targets, l) })
	if !slices.Contains(v.Targets, learn.Other) {
		rest = append(rest, learn.Other)
	}
	return slices.Concat(v.Targets, rest)
}

// Pin gives a view that keeps to its first guess for each page. Else a guess may shift, as the crawl finds more links
// to the page.
func (v *View) Pin() *View {
	pinned := *v
	pinned.guesses = new(sync.Map)
	return &pinned
}

// probabilities are the model's for a page, in the order of the classifier's labels.
func (v *View) probabilities(r *store.Record) []float64 {
	if v.guesses == nil {
		return v.Model.Guess(r)
	}
	kept, ok := v.guesses.Load(r.Page.ID)
	if !ok {
		kept, _ = v.guesses.LoadOrStore(r.Page.ID, v.Model.Guess(r))
	}
	return kept.([]float64)
}

// Guess is what the model makes of a page, whatever label the page was given.
func (v *View) Guess(r *store.Record) corpus.Verdict {
	if v.Classifier == nil {
		return corpus.Verdict{}
	}
	return corpus.NewVerdict(v.Classifier.Labels(), v.probabilities(r), v.Targets)
}

// Verdict is a page's label: the user's, that of a seed, the judge's, or else the model's guess.
func (v *View) Verdict(r *store.Record) corpus.Verdict {
	users, implied := v.Labels.Users(r.Page.ID), v.Model.Implied(&r.Link)
	label := cmp.Or(users, implied, v.Labels.Of(r.Page.ID).Label)
	if label == "" {
		return v.Guess(r)
	}
	verdict := corpus.NewVerdict([]string{label}, []float64{1}, v.Targets)
	verdict.ByUser = users != ""
	verdict.ByJudge = users == "" && implied == ""
	if v.Classifier != nil {
		for _, other := range v.Classifier.Labels() {
			if other != label {
				verdict.Scores[other] = 0
			}
		}
	}
	return verdict
}
