package classify

// linear scores each class by a dot product. With two classes it may hold the first alone: the second is its negative.
type linear struct {
	weights []Dense
	biases  []float32
}

func newLinear(labels, columns int) *linear {
	l := &linear{weights: make([]Dense, labels), biases: make([]float32, labels)}
	for class := range l.weights {
		l.weights[class] = make(Dense, columns)
	}
	return l
}

func (l *linear) score(v Vector, scores []float64) {
	for class, w := range l.weights {
		scores[class] = w.Dot(v) + float64(l.biases[class])
	}
	if len(l.weights) == 1 {
		scores[1] = -scores[0]
	}
}

// explain measures each term against its mean weight in the other classes, since only differences decide a label.
func (l *linear) explain(v Vector, class int) []float64 {
	shares := make([]float64, len(v.Columns))
	for other, w := range l.weights {
		factor := 1.0
		if other != class {
			factor = -1 / float64(max(1, len(l.weights)-1))
		}
		for i, column := range v.Columns {
			shares[i] += factor * float64(w[column]*v.Values[i])
		}
	}
	return shares
}

func (l *linear) write(e *encoder) {
	writeSlice(e, l.biases)
	for _, w := range l.weights {
		writeSlice(e, w)
	}
}

func readLinear(d *decoder, labels, columns int) *linear {
	l := &linear{biases: readSlice[float32](d)}
	d.require(len(l.biases) == labels || len(l.biases) == 1 && labels == 2)
	for i := 0; i < len(l.biases) && d.ok(); i++ {
		l.weights = append(l.weights, readSlice[float32](d))
		d.require(len(l.weights[i]) == columns)
	}
	return l
}
