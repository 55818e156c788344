package classify

import (
	"context"
	"math"
	"slices"
)

const (
	calibrationFolds  = 3
	calibrationRounds = 80

	// maxMixed is the most labels for which every score may bear on every other. Beyond it that costs more than
	// training does, and most labels have too few pages to tell.
	maxMixed = 20

	// The pulls of the priors: how much evidence it takes to move a parameter from where it starts.
	slopePull  = 1
	offsetPull = 1
	mixPull    = 3
)

// calibration turns scores into probabilities: the softmax of Slope × scores + Offsets + Mix × scores.
type calibration struct {
	Slope   float64   `json:"slope"`
	Offsets []float64 `json:"offsets,omitempty"` // by class
	Mix     []float64 `json:"mix,omitempty"`     // by class, then score
}

func (c calibration) fits(labels int) bool {
	return (len(c.Offsets) == 0 || len(c.Offsets) == labels) && (len(c.Mix) == 0 || len(c.Mix) == labels*labels)
}

// apply fills p with the probabilities for scores.
func (c calibration) apply(scores, p []float64) {
	for class, score := range scores {
		p[class] = c.Slope * score
	}
	for class, offset := range c.Offsets {
		p[class] += offset
	}
	for class := range len(c.Mix) / len(scores) {
		for other, share := range c.Mix[class*len(scores):][:len(scores)] {
			p[class] += share * scores[other]
		}
	}
	top, total := slices.Max(p), 0.0
	for class := range p {
		p[class] = math.Exp(p[class] - top)
		total += p[class]
	}
	for class := range p {
		p[class] /= total
	}
}

// heldOutScores scores each page with a learner that did not see it. A page that is alone in its class gets nil.
func heldOutScores(ctx context.Context, d *dataset, pages []int, learn learner) ([][]float64, error) {
	folds, sizes := make([]int, len(d.classes)), make([]int, d.labels)
	for page, class := range d.classes {
		folds[page] = (class + sizes[class]) % calibrationFolds
		sizes[class]++
	}
	scores := make([][]float64, len(d.classes))
	for fold := range calibrationFolds {
		s, err := learn(where(pages, func(page int) bool { return folds[page] != fold || sizes[d.classes[page]] == 1 }))
		if err != nil {
			return nil, err
		}
		err = parallel(ctx, len(scores), func(page int) {
			if folds[page] == fold && sizes[d.classes[page]] > 1 {
				scores[page] = make([]float64, d.labels)
				s.score(d.vectors[page], scores[page])
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return scores, nil
}

// evidence is the scores of pages that the learner did not see, to fit a calibration on.
type evidence struct {
	data   *dataset
	scores [][]float64 // by page; nil for one that gives none
}

// misses calls do with each page's scores, and by how much its probabilities under c exceed the truth, times its
// weight. That is the gradient of the page's log loss in the inputs of the softmax.
func (e evidence) misses(c calibration, do func(scores, misses []float64)) {
	p := make([]float64, e.data.labels)
	for page, scores := range e.scores {
		if scores == nil {
			continue
		}
		c.apply(scores, p)
		p[e.data.classes[page]]--
		for class := range p {
			p[class] *= e.data.weights[page]
		}
		do(scores, p)
	}
}

// fitSlope finds the slope that makes the true labels likeliest, which changes no page's label. With little evidence
// it stays near the usual one. The loss is convex, so bisection on its derivative finds the bottom.
func (e evidence) fitSlope(usual float64) calibration {
	low, high := usual/30, usual*30
	for range 12 {
		slope := math.Sqrt(low * high)
		gradient := slopePull * (slope - usual)
		e.misses(calibration{Slope: slope}, func(scores, misses []float64) {
			for class, miss := range misses {
				gradient += miss * scores[class]
			}
		})
		if gradient < 0 {
			low = slope
		} else {
			high = slope
		}
	}
	return calibration{Slope: math.Sqrt(low * high)}
}

// fitClasses goes on to a multinomial logistic regression on the scores. Machines that were trained apart need it
// before their scores compare: it learns, say, that a page which two of them half claim belongs to a third class.
func (e evidence) fitClasses(c calibration) calibration {
	labels, mixed := e.data.labels, 0
	if labels <= maxMixed {
		mixed = labels * labels
	}
	c.Offsets, c.Mix = make([]float64, labels), make([]float64, mixed)
	offsets, mix := newAdam(c.Offsets, offsetPull), newAdam(c.Mix, mixPull)
	for round := range calibrationRounds {
		e.misses(c, func(scores, misses []float64) {
			for class, miss := range misses {
				offsets.gradient[class] += miss
				for other := range mixed / labels {
					mix.gradient[class*labels+other] += miss * scores[other]
				}
			}
		})
		offsets.step(round)
		mix.step(round)
	}
	return c
}

// adam lowers a loss plus pull × ½‖values‖² by the method of Kingma and Ba, "Adam", 2015. Its steps do not depend on
// the scale of the loss, so one schedule serves any number of pages.
type adam struct {
	values, gradient []float64
	mean, square     []float64 // running means of the gradient and of its square
	pull             float64
}

func newAdam(values []float64, pull float64) *adam {
	n := len(values)
	return &adam{values, make([]float64, n), make([]float64, n), make([]float64, n), pull}
}

// step moves the values against the gradient, by less each round, and clears it.
func (a *adam) step(round int) {
	const firstStep, meanMemory, squareMemory = 0.15, 0.8, 0.95
	age := float64(round + 1)
	size := firstStep * (1 - float64(round)/calibrationRounds) * math.Sqrt(1-math.Pow(squareMemory, age)) / (1 - math.Pow(meanMemory, age))
	for i, g := range a.gradient {
		g += a.pull * a.values[i]
		a.mean[i] = meanMemory*a.mean[i] + (1-meanMemory)*g
		a.square[i] = squareMemory*a.square[i] + (1-squareMemory)*g*g
		a.values[i] -= size * a.mean[i] / (math.Sqrt(a.square[i]) + 1e-9)
	}
	clear(a.gradient)
}
