package classify

import (
	"context"
	"math"
	"slices"
)

const calibrationFolds = 3

// calibration turns scores into probabilities: the softmax of Slope × score + the class's offset.
type calibration struct {
	Slope   float64   `json:"slope"`
	Offsets []float64 `json:"offsets"`
}

// apply replaces scores by probabilities.
func (c calibration) apply(scores []float64) {
	for class := range scores {
		scores[class] = c.Slope*scores[class] + c.Offsets[class]
	}
	top, sum := slices.Max(scores), 0.0
	for class := range scores {
		scores[class] = math.Exp(scores[class] - top)
		sum += scores[class]
	}
	for class := range scores {
		scores[class] /= sum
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

// fit finds the slope that best explains held-out scores. It starts from c, and stays near it if they are few.
func (c calibration) fit(d *dataset, scores [][]float64) calibration {
	prior, p := c.Slope, make([]float64, d.labels)
	for range 20 {
		gradient, curvature := c.Slope-prior, 1.0
		for page, s := range scores {
			if s == nil {
				continue
			}
			copy(p, s)
			c.apply(p)
			var mean, square float64
			for class := range s {
				mean += p[class] * s[class]
				square += p[class] * s[class] * s[class]
			}
			gradient += d.weights[page] * (mean - s[d.classes[page]])
			curvature += d.weights[page] * (square - mean*mean)
		}
		c.Slope = max(c.Slope/2, c.Slope-gradient/curvature)
	}
	return c
}
