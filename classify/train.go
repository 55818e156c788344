package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/forage/forage/extract"
)

// Example is a page with a known label.
type Example struct {
	Terms  extract.Terms
	Label  string
	Weight float64 // how much it counts beside the others; 0 means 1
}

// Examples that fail so may yet be learned from once there are more.
var (
	ErrOneLabel = errors.New("a classifier needs at least two labels")
	ErrNoTerms  = errors.New("the pages have no words to learn from")
)

// MaxLabels is the most labels that a model can have. More are nearly always a column of titles or ids.
const MaxLabels = 1000

// fewPages is the size under which a training set keeps the terms that only one page holds: it has little else.
const fewPages = 100

// dataset is a training set after weighting.
type dataset struct {
	vectors []Vector
	squares []float64 // of the vectors' lengths
	classes []int
	weights []float64
	labels  int
	columns int
}

// classSizes sums the weights of pages, by class and in all.
func (d *dataset) classSizes(pages []int) (sizes []float64, total float64) {
	sizes = make([]float64, d.labels)
	for _, page := range pages {
		sizes[d.classes[page]] += d.weights[page]
		total += d.weights[page]
	}
	return sizes, total
}

// balance is, for each class, the factor that would bring it to the mean size.
func (d *dataset) balance() []float64 {
	factors, total := d.classSizes(upTo(len(d.classes)))
	for class, size := range factors {
		factors[class] = total / float64(d.labels) / size
	}
	return factors
}

// Train learns a model from examples whose terms came from o.Analyzer. The same examples in the same order give the
// same model, on any number of cores.
func Train(ctx context.Context, examples []Example, o Options) (*Model, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o = o.WithDefaults()
	analyzer, err := o.Analyzer()
	if err != nil {
		return nil, err
	}
	m := &Model{options: o, analyzer: analyzer}
	if m.labels, err = labelsOf(examples); err != nil {
		return nil, err
	}
	d, pages, err := m.prepare(ctx, examples)
	if err != nil {
		return nil, err
	}
	if err := m.learn(ctx, d, pages); err != nil {
		return nil, err
	}
	return m, nil
}

func labelsOf(examples []Example) ([]string, error) {
	labels := make([]string, len(examples))
	for i, e := range examples {
		if !isWeight(e.Weight) {
			return nil, fmt.Errorf("example %d has weight %v: give a positive number", i, e.Weight)
		}
		labels[i] = e.Label
	}
	slices.Sort(labels)
	switch labels = slices.Clone(slices.Compact(labels)); {
	case len(labels) == 0:
		return nil, errors.New("no labelled pages to learn from")
	case len(labels) == 1:
		return nil, fmt.Errorf("%w, but every page is labelled %q: add pages of another kind, labelled \"other\"", ErrOneLabel, labels[0])
	case len(labels) > MaxLabels:
		return nil, fmt.Errorf("too many labels: %d, and the limit is %d; check that the label column holds classes", len(labels), MaxLabels)
	}
	return labels, nil
}

// prepare reduces and weighs the examples. It returns them all, and the pages among them to learn from first.
func (m *Model) prepare(ctx context.Context, examples []Example) (*dataset, []int, error) {
	n := len(examples)
	d := &dataset{classes: make([]int, n), weights: make([]float64, n), squares: make([]float64, n), labels: len(m.labels)}
	terms := make([]extract.Terms, n)
	for i, e := range examples {
		terms[i], d.weights[i] = e.Terms, cmp.Or(e.Weight, 1)
		d.classes[i], _ = slices.BinarySearch(m.labels, e.Label)
	}
	t, err := trainingTensor(ctx, terms, m.options)
	if err != nil {
		return nil, nil, err
	}
	m.stats = Stats{PagesTotal: n, FeaturesTotal: t.size()}
	pages, err := t.reduce(ctx, d, m.options)
	if err != nil {
		return nil, nil, err
	}
	if m.weighting, d.vectors, err = t.weigh(ctx, m.options); err != nil {
		return nil, nil, err
	}
	d.columns, m.stats.FeaturesKept = m.weighting.Len(), m.weighting.Len()
	for i, v := range d.vectors {
		d.squares[i] = v.squaredLength()
	}
	return d, pages, nil
}

func trainingTensor(ctx context.Context, pages []extract.Terms, o Options) (*tensor, error) {
	repeatedOnly := o.Features == FeaturesRich && len(pages) >= fewPages
	t, err := newTensor(ctx, pages, o, repeatedOnly)
	if err == nil && repeatedOnly && t.size() == 0 {
		t, err = newTensor(ctx, pages, o, false)
	}
	if err == nil && t.size() == 0 {
		err = ErrNoTerms
	}
	return t, err
}
