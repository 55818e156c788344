package teacher

import "github.com/forage/forage/crawler/learn/internal/params"

// features are measures of every page of a sample. A key is GROUP.NAME, and is that of the fitted weight. More of a
// measure never makes a page less likely, unless its group is params.Level: the fitter keeps the others' weights from
// going under 0.
type features []feature

type feature struct {
	key    string
	values []float32 // by page; nil if all have the shared one
	shared float32
}

func (f *features) add(key string, values []float32) {
	*f = append(*f, feature{key: key, values: values})
}

// addToAll adds a measure of the sample as a whole.
func (f *features) addToAll(key string, value float32) {
	*f = append(*f, feature{key: key, shared: value})
}

// lesson lays the features out by page, for the regression of that name.
func (f features) lesson(name string, pages int) params.Lesson {
	if f == nil {
		return params.Lesson{}
	}
	lesson := params.Lesson{Regression: params.Regression{Name: name}, Rows: make([][]float32, pages)}
	free := make([]float32, pages*len(f))
	for i := range lesson.Rows {
		lesson.Rows[i], free = free[:len(f)], free[len(f):]
	}
	for j, feature := range f {
		lesson.Features = append(lesson.Features, feature.key)
		for i, row := range lesson.Rows {
			row[j] = feature.shared
			if feature.values != nil {
				row[j] = feature.values[i]
			}
		}
	}
	return lesson
}

func mapped(values []float32, f func(i int, x float32) float32) []float32 {
	out := make([]float32, len(values))
	for i, x := range values {
		out[i] = f(i, x)
	}
	return out
}

func times(a, b []float32) []float32 {
	return mapped(a, func(i int, x float32) float32 { return x * b[i] })
}

func minus(a, b []float32) []float32 {
	return mapped(a, func(i int, x float32) float32 { return x - b[i] })
}

func plus(values []float32, term float32) []float32 {
	return mapped(values, func(_ int, x float32) float32 { return x + term })
}

func scaled(values []float32, factor float32) []float32 {
	return mapped(values, func(_ int, x float32) float32 { return factor * x })
}

func capped(values []float32, most float32) []float32 {
	return mapped(values, func(_ int, x float32) float32 { return min(x, most) })
}

// complement is 1 less each value.
func complement(values []float32) []float32 { return plus(scaled(values, -1), 1) }

// mean is weighted, and 0 if the weights are.
func mean(values, weights []float32) float32 {
	var sum, total float32
	for i, w := range weights {
		sum += w * values[i]
		total += w
	}
	return sum / (total + 1e-6)
}
