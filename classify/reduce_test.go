package classify

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/forage/forage/extract"
)

// knows tells whether a word of a title is in the model's vocabulary.
func knows(m *Model, word string) bool {
	return m.weighting.words.column(m.analyzer.Words(nil, word, "")[0].In(extract.BlockTitle)) >= 0
}

func TestPaperReduction(t *testing.T) {
	o := Options{Features: FeaturesPaper, Reduce: ReducePaper, AuthorityThreshold: 0.7}
	examples := textExamples(t, o,
		"a", "bees honey wax news today",
		"b", "trains rails steam news today",
		"a", "bees honey news today",
		"b", "trains rails news today",
		"a", "news hive",
		"b", "signal")
	m := train(t, examples, o)
	if s := m.Stats(); s.PagesKept != 4 || s.FeaturesTotal != 10 || s.FeaturesKept != 6 {
		t.Errorf("got %+v, want the 4 long pages and 6 of 10 terms", s)
	}
	if !knows(m, "bees") || knows(m, "wax") || knows(m, "hive") {
		t.Error("want the terms of high authority only")
	}

	o.HubThreshold, o.AuthorityThreshold = 0.1, 0.1
	if s := train(t, examples, o).Stats(); s.PagesKept != 5 || s.FeaturesKept != 9 {
		t.Errorf("with low thresholds got %+v, want all but the page that shares no term", s)
	}
	for flag, o := range map[string]Options{
		"the hub threshold":       {Reduce: ReducePaper, HubThreshold: 9},
		"the authority threshold": {Reduce: ReducePaper, AuthorityThreshold: 9},
	} {
		if _, err := Train(t.Context(), examples, o); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}

func TestBaselinesKeepAsManyTermsButTellingOnes(t *testing.T) {
	o := Options{Features: FeaturesPaper, Reduce: ReduceFeatures, AuthorityThreshold: 1.2}
	examples := textExamples(t, o, "a", "bees news today", "a", "bees news today wax", "b", "trains news today", "b", "trains news today")
	for method, want := range map[string][]string{
		SelectHITS: {"news", "today"}, SelectChi2: {"bees", "trains"}, SelectInfoGain: {"bees", "trains"},
	} {
		o.Select = method
		if m := train(t, examples, o); m.Stats().FeaturesKept != 2 || !knows(m, want[0]) || !knows(m, want[1]) {
			t.Errorf("%s kept %d terms, want %v", method, m.Stats().FeaturesKept, want)
		}
	}
}

func TestAutoReductionCostsLittle(t *testing.T) {
	examples, test := generate(t, Options{}, 1, 900, 3, 0.1), generate(t, Options{}, 2, 900, 3, 0.1)
	whole, reduced := train(t, examples, Options{Reduce: ReduceNone}), train(t, examples, Options{})
	if s := reduced.Stats(); s.PagesKept > s.PagesTotal*19/20 || s.FeaturesKept > s.FeaturesTotal*9/10 {
		t.Errorf("hardly reduced: %+v", s)
	}
	before, after := measure(whole, test), measure(reduced, test)
	if after.Accuracy < before.Accuracy-0.02 || after.CalibrationError > 0.04 {
		t.Errorf("accuracy went from %.3f to %.3f, with calibration error %.3f", before.Accuracy, after.Accuracy, after.CalibrationError)
	}
}

func TestKeptTermsOutliveReduction(t *testing.T) {
	o := Options{Reduce: ReduceFeatures}
	examples := slices.Concat(generate(t, o, 1, fewPages, 2, 0.3), textExamples(t, o, "a", "bees"))
	m := train(t, examples, o)
	o.Keep = []extract.Term{m.analyzer.Words(nil, "bees", "")[0].In(extract.BlockTitle)}
	if knows(m, "bees") || !knows(train(t, examples, o), "bees") {
		t.Error("want a term on one page dropped, unless it is to be kept")
	}
}

func TestPagesThatShareNoTerm(t *testing.T) {
	var pairs []string
	for i := range fewPages {
		pairs = append(pairs, string(rune('a'+i%2)), word(0, i))
	}
	examples := textExamples(t, Options{}, pairs...)
	if s := train(t, examples, Options{}).Stats(); s.FeaturesKept < fewPages {
		t.Errorf("got %+v, want every page's term", s)
	}
	if _, err := Train(t.Context(), labelled("ab"), Options{}); !errors.Is(err, ErrNoTerms) {
		t.Errorf("empty pages: got %v", err)
	}
}
