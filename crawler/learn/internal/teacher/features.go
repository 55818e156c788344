package teacher

import "github.com/forage/forage/crawler/learn/internal/params"

// features are measures of every page of a sample.
type features []feature

type feature struct {
	name   string    // as in the fitted weights
	values []float32 // by page; nil if all have the shared one
	shared float32
}

func (f *features) add(name string, values []float32) {
	*f = append(*f, feature{name: name, values: values})
}

// addToAll adds a measure of the sample as a whole.
func (f *features) addToAll(name string, value float32) {
	*f = append(*f, feature{name: name, shared: value})
}

// lesson lays the features out by page, for the regression of that name.
func (f features) lesson(name string, pages int) params.Lesson {
	lesson := params.Lesson{Regression: params.Regression{Name: name}, Rows: make([][]float32, pages)}
	free := make([]float32, pages*len(f))
	for i := range lesson.Rows {
		lesson.Rows[i], free = free[:len(f)], free[len(f):]
	}
	for j, feature := range f {
		lesson.Features = append(lesson.Features, feature.name)
		for i, row := range lesson.Rows {
			if row[j] = feature.shared; feature.values != nil {
				row[j] = feature.values[i]
			}
		}
	}
	return lesson
}
