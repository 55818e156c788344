package classify

import "math"

// bayesSmoothing is added to every term's mass in every class. Blocks have about unit length, so adding 1, as is
// usual for counts, would drown the evidence.
const bayesSmoothing = 0.01

// newBayes fits multinomial naive Bayes, whose log-probabilities are linear in a page's vector.
func newBayes(d *dataset, pages []int) *linear {
	l := &linear{weights: make([]Dense, d.labels), biases: make([]float32, d.labels)}
	for class := range l.weights {
		l.weights[class] = make(Dense, d.columns)
	}
	sizes := make([]float64, d.labels)
	for _, page := range pages {
		l.weights[d.classes[page]].Add(d.vectors[page], d.weights[page])
		sizes[d.classes[page]] += d.weights[page]
	}
	for class, masses := range l.weights {
		total := 0.0
		for _, mass := range masses {
			total += float64(mass) + bayesSmoothing
		}
		for column, mass := range masses {
			masses[column] = float32(math.Log((float64(mass) + bayesSmoothing) / total))
		}
		l.biases[class] = float32(math.Log(sizes[class] + bayesSmoothing))
	}
	return l
}
