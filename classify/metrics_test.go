package classify

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func expectNear(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-4) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestMeasure(t *testing.T) {
	r := Measure([]Outcome{{"a", "a", 1}, {"a", "a", 0.9}, {"a", "b", 0.95}, {"b", "b", 0.5}, {"b", "c", 0.5}})
	if want := [][]int{{2, 1, 0}, {0, 1, 1}, {0, 0, 0}}; !reflect.DeepEqual(r.Confusion, want) {
		t.Errorf("confusion %v, want %v", r.Confusion, want)
	}
	expectNear(t, "accuracy", r.Accuracy, 0.6)
	expectNear(t, "macro precision", r.MacroPrecision, (1+0.5)/2)
	expectNear(t, "macro recall", r.MacroRecall, (2.0/3+0.5)/2)
	expectNear(t, "macro-F1", r.MacroF1, (0.8+0.5)/2)
	expectNear(t, "calibration error", r.CalibrationError, (2.85-2)/5)
}

func TestMeasureClusters(t *testing.T) {
	labels := []string{"a", "a", "b", "b", ""}
	perfect := MeasureClusters([]Cluster{{Pages: []int{2, 3, 4}}, {Pages: []int{0, 1}}}, labels)
	if want := (ClusterReport{4, 1, 1, 1, []string{"b", "a"}}); !reflect.DeepEqual(perfect, want) {
		t.Errorf("got %v, want %v", perfect, want)
	}
	expectNear(t, "NMI of chance", MeasureClusters([]Cluster{{Pages: []int{0, 2}}, {Pages: []int{1, 3}}}, labels).NMI, 0)

	// The mutual information is 0.3113 bits, and the entropies are 0.8113 and 1.
	uneven := MeasureClusters([]Cluster{{Pages: []int{0, 1, 2}}, {Pages: []int{3}}}, labels)
	expectNear(t, "NMI", uneven.NMI, 0.3437)
	expectNear(t, "micro-F1", uneven.MicroF1, 0.75)
}

func labelled(labels string) (examples []Example) {
	for label := range strings.SplitSeq(labels, "") {
		examples = append(examples, Example{Label: label})
	}
	return examples
}

func TestFoldsShareOutEveryLabel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(2, 5).Draw(t, "folds")
		a, b := rapid.IntRange(n, 20).Draw(t, "a"), rapid.IntRange(n, 20).Draw(t, "b")
		splits, err := Folds(labelled(strings.Repeat("a", a)+strings.Repeat("b", b)), n)
		if err != nil || len(splits) != n {
			t.Fatal(splits, err)
		}
		var all []int
		for _, s := range splits {
			if own := len(where(s.Test, func(i int) bool { return i < a })); own < a/n || own > a/n+1 {
				t.Fatalf("%s has %d of %d pages of a", s.Name, own, a)
			}
			all = append(all, s.Test...)
		}
		if slices.Sort(all); !slices.Equal(all, upTo(a+b)) {
			t.Fatalf("tested %v", all)
		}
	})
}

func TestFoldsNameTheCause(t *testing.T) {
	for labels, want := range map[string]string{
		"":      "no labelled pages",
		"aaaa":  `every page is labelled "a"`,
		"aaab":  `"b" has only 1 page`,
		"aaabb": "too few for 3 folds: label more pages so, or ask for 2 folds",
	} {
		if _, err := Folds(labelled(labels), 3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", labels, err, want)
		}
	}
}

func TestGroupFolds(t *testing.T) {
	groups := strings.Split("xyxzxy", "")
	for n, want := range map[int][]Split{
		5: {{"x", []int{0, 2, 4}}, {"y", []int{1, 5}}, {"z", []int{3}}},
		2: {{"fold 1", []int{0, 2, 4}}, {"fold 2", []int{1, 3, 5}}},
	} {
		if got, err := GroupFolds(groups, n); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%d folds: got %v, %v", n, got, err)
		}
	}
	if _, err := GroupFolds([]string{"x", "x"}, 5); err == nil {
		t.Error("one group was split")
	}
}

// A label that only the held-out pages have cannot be guessed, unless they leaked into training.
func TestTryKeepsTheTestPagesOut(t *testing.T) {
	examples := generate(t, Options{}, 1, 9, 3, 0.5)
	trial, err := Split{Test: []int{2, 5, 8}}.Try(t.Context(), examples, Options{})
	if r := Measure(trial.Outcomes); err != nil || r.Pages != 3 || r.Accuracy != 0 || trial.Stats.PagesTotal != 6 {
		t.Errorf("got %v, %v", trial, err)
	}
}
