package classify

import "math"

// bayesSmoothing is added to every term's mass in every class. Blocks have about unit length, so adding 1, as is
// usual for counts, would drown the evidence.
const bayesSmoothing = 0.01

// newBayes fits multinomial naive Bayes, whose log-probabilities are linear in a page's vector.
func newBayes(d *dataset, pages []int) *linear {
	l := newLinear(d.labels, d.columns)
	sizes, _ := d.classSizes(pages)
	for _, page := range pages {
		l.weights[d.classes[page]].Add(d.vectors[page], d.weights[page])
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
