package classify

import (
	"context"
	"math"
)

// scorer is what a learner leaves behind.
type scorer interface {
	// score fills in how well each class fits, on a scale that softmax can turn into probabilities.
	score(v Vector, scores []float64)
	// explain tells how much each entry of v speaks for class.
	explain(v Vector, class int) []float64
	write(e *encoder)
}

// learner fits a scorer on some of a dataset's pages.
type learner func(pages []int) (scorer, error)

// newLearner also returns the slope that usually turns the method's scores into fair probabilities.
func newLearner(ctx context.Context, d *dataset, o Options) (learn learner, slope float64) {
	switch o.Method {
	case MethodKNN:
		return func(pages []int) (scorer, error) { return newKNN(d, pages, o.Neighbors), ctx.Err() }, 5
	case MethodBayes:
		return func(pages []int) (scorer, error) { return newBayes(d, pages), ctx.Err() }, 0.5
	case MethodTree:
		return func(pages []int) (scorer, error) { return newTree(ctx, d, pages), ctx.Err() }, 1
	}
	return func(pages []int) (scorer, error) {
		s := newSVM(d, o.cost())
		err := s.solve(ctx, pages, roughSVMTolerance)
		return s.linear(), err
	}, 3 + 0.6*math.Log(float64(d.labels)/2)
}

func readScorer(d *decoder, o Options, labels, columns int) scorer {
	switch o.Method {
	case MethodKNN:
		return readKNN(d, labels, columns, o.Neighbors)
	case MethodTree:
		return readTree(d, labels)
	}
	return readLinear(d, labels, columns)
}

// learn fits the model's scorer and its calibration.
func (m *Model) learn(ctx context.Context, d *dataset, pages []int) (err error) {
	learn, slope := newLearner(ctx, d, m.options)
	if m.options.Method == MethodSVM {
		pages, err = m.learnSVM(ctx, d, pages)
	} else {
		m.scorer, err = learn(pages)
	}
	m.stats.PagesKept, m.calibration = len(pages), calibration{Slope: slope}
	if err != nil || m.options.Quick {
		return err
	}
	scores, err := heldOutScores(ctx, d, pages, learn)
	if err != nil {
		return err
	}
	heldOut := evidence{d, scores}
	m.calibration = heldOut.fitSlope(slope)
	// The papers' methods keep their own labels, so that they can be compared with the published figures.
	if m.options.isDefaultLearner() {
		m.calibration = heldOut.fitClasses(m.calibration)
	}
	return nil
}

// learnSVM returns the pages that it ended up learning from.
func (m *Model) learnSVM(ctx context.Context, d *dataset, pages []int) ([]int, error) {
	s := newSVM(d, m.options.cost())
	if m.options.Reduce == ReduceAuto && len(pages) < len(d.classes) {
		err := s.solve(ctx, pages, roughSVMTolerance)
		if err != nil {
			return nil, err
		}
		if pages, err = takeBack(ctx, d, s.linear(), pages); err != nil {
			return nil, err
		}
	}
	err := s.solve(ctx, pages, svmTolerance)
	m.scorer, m.stats.SupportVectors = s.linear(), s.supportVectors()
	return pages, err
}
