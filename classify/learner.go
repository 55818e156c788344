package classify

import "context"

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
		err := s.solve(ctx, pages)
		return s.linear(), err
	}, 3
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
	m.stats.PagesKept, m.calibration = len(pages), calibration{Slope: slope, Offsets: make([]float64, d.labels)}
	if err != nil || m.options.Quick {
		return err
	}
	scores, err := heldOutScores(ctx, d, pages, learn)
	m.calibration = m.calibration.fit(d, scores)
	return err
}

// learnSVM returns the pages that it ended up learning from.
func (m *Model) learnSVM(ctx context.Context, d *dataset, pages []int) ([]int, error) {
	s := newSVM(d, m.options.cost())
	err := s.solve(ctx, pages)
	if err == nil && m.options.Reduce == ReduceAuto && len(pages) < len(d.classes) {
		if pages, err = takeBack(ctx, d, s.linear(), pages); err == nil {
			err = s.solve(ctx, pages)
		}
	}
	m.scorer, m.stats.SupportVectors = s.linear(), s.supportVectors()
	return pages, err
}
