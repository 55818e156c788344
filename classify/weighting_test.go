package classify

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/extract"
)

func dot(w *Weighting, a, b Vector) float64 {
	dense := make(Dense, w.Len())
	dense.Add(a, 1)
	return dense.Dot(b)
}

func TestSimilarityIsTheSumOfCosines(t *testing.T) {
	o := Options{Features: FeaturesPaper}
	analyzer, _ := o.Analyzer()
	page := func(title, text string) extract.Terms { return analyzer.Terms(extract.FromText("", title, text)) }
	sample := []extract.Terms{page("bees", "honey wax"), page("honey", "bees wax")}
	similarity := func(o Options, a, b extract.Terms) float64 {
		w, err := NewWeighting(t.Context(), sample, o)
		if err != nil {
			t.Fatal(err)
		}
		return dot(w, w.Vector(a), w.Vector(b))
	}
	rare := 1 + math.Log(1.5) // the IDF of a term on one page of the two; wax, on both, has 1
	expectNear(t, "a page with itself", similarity(o, sample[0], sample[0]), 2)
	expectNear(t, "an empty component", similarity(o, sample[0], page("bees", "")), 1)
	expectNear(t, "words in other components", similarity(o, sample[0], sample[1]), 1/(1+rare*rare))
	expectNear(t, "an unseen word", similarity(o, sample[0], page("bees trains", "")), math.Sqrt(0.5))

	o.BlockWeights = map[extract.Block]float64{extract.BlockTitle: 3, extract.BlockText: 0}
	expectNear(t, "weighted blocks", similarity(o, sample[0], sample[0]), 3)
	o.Space = SpaceFlat
	expectNear(t, "one flat bag", similarity(o, sample[0], sample[1]), 1)
}

// Training numbers terms one way and predicting another. Both must weigh a page alike.
func TestTrainingAndPredictingWeighAlike(t *testing.T) {
	for name, o := range methods() {
		o = o.WithDefaults()
		examples := generate(t, o, 1, fewPages, 2, 0.3)
		m := &Model{options: o, labels: []string{"a", "b"}}
		d, _, err := m.prepare(t.Context(), examples)
		if err != nil {
			t.Fatal(err)
		}
		for page, trained := range d.vectors[:10] {
			v := m.weighting.Vector(examples[page].Terms)
			expectNear(t, name+": squared distance", v.squaredLength()+d.squares[page]-2*dot(m.weighting, v, trained), 0)
		}
	}
}

func TestVocabularyAndFilterAgreeWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		terms := rapid.SliceOfN(rapid.OneOf(rapid.Uint32(), rapid.Uint32Max(40)), 0, 300).Draw(t, "terms")
		words, filter, columns := newVocabulary(0), newRepeatFilter(len(terms)), map[extract.Term]int32{}
		for _, id := range terms {
			term := extract.Term(id)
			want, seen := columns[term]
			if !seen {
				want = int32(len(columns))
				columns[term] = want
			}
			filter.see(term)
			if known := words.column(term) >= 0; known != seen || words.add(term) != want || seen && filter.repeated(term) == 0 {
				t.Fatalf("term %d: seen %v, known %v, column %d, want %d", term, seen, known, words.column(term), want)
			}
		}
	})
}
