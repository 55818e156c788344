package classify

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/forage/forage/extract"
)

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func termsOf(examples []Example) (terms []extract.Terms) {
	for _, e := range examples {
		terms = append(terms, e.Terms)
	}
	return terms
}

func withLabel(examples []Example, label string) []Example {
	return slices.DeleteFunc(slices.Clone(examples), func(e Example) bool { return e.Label != label })
}

func TestEveryMethodLearnsANewLabelAndKeepsTheRest(t *testing.T) {
	for _, method := range []string{MethodSVM, MethodKNN, MethodBayes, MethodTree} {
		o := Options{Method: method}
		first, later, test := generate(t, o, 1, 240, 3, 0.3), generate(t, o, 2, 90, 3, 0.3), generate(t, o, 3, 150, 3, 0.3)
		for i := range first {
			if first[i].Label == "a" {
				first[i].Label = "b"
			}
		}
		m := train(t, first, o)
		before := measure(m, test).Accuracy
		corrected, err := m.Correct(t.Context(), withLabel(later, "a"), termsOf(test[:90]))
		check(t, err)
		if after := measure(corrected, test).Accuracy; after < before+0.15 || measure(m, test).Accuracy != before {
			t.Errorf("%s: accuracy went from %.2f to %.2f", method, before, after)
		}

		loaded, err := Unmarshal(marshal(t, corrected))
		check(t, err)
		again, err := loaded.Correct(t.Context(), []Example{{Label: "0"}}, nil)
		check(t, err)
		page := test[0].Terms
		if !slices.Equal(loaded.Predict(page), corrected.Predict(page)) || floats.MaxIdx(again.Predict(page)) != 1+floats.MaxIdx(loaded.Predict(page)) {
			t.Errorf("%s: %v became %v in a file, and then %v", method, corrected.Predict(page), loaded.Predict(page), again.Predict(page))
		}
		if terms := loaded.Explain(page, "a"); len(terms) == 0 || terms[0].Weight <= 0 {
			t.Errorf("%s: nothing speaks for the new label: %v", method, terms)
		}
	}
}
