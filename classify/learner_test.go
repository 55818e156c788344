package classify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/forage/forage/extract"
)

// word makes up the nth word of a topic. It has letters only, and ends in nothing that a stemmer would cut.
func word(topic, n int) string {
	return fmt.Sprintf("%c%c%c%cx", 'a'+topic, 'a'+n%26, 'a'+n/26%26, 'a'+n/676%26)
}

const commonTopic = 25

// text draws words, the given share from a topic and the rest from the common stock. Low numbers are commonest.
func text(random *rand.Rand, topic, words int, share float64) string {
	var b strings.Builder
	for range words {
		if random.Float64() < share {
			b.WriteString(word(topic, int(math.Pow(200, random.Float64()))-1))
		} else {
			b.WriteString(word(commonTopic, int(math.Pow(15000, random.Float64()))-1))
		}
		b.WriteByte(' ')
	}
	return b.String()
}

// generate makes n pages, dealt out to the labels "a", "b" and so on.
func generate(tb testing.TB, o Options, seed uint64, n, labels int, share float64) []Example {
	tb.Helper()
	analyzer, err := o.Analyzer()
	if err != nil {
		tb.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	examples := make([]Example, n)
	for i := range examples {
		topic := i % labels
		doc := extract.FromText("", text(random, topic, 4, share), text(random, topic, 40+random.IntN(120), share))
		examples[i] = Example{Terms: analyzer.Terms(doc), Label: string(rune('a' + topic))}
	}
	return examples
}

func train(tb testing.TB, examples []Example, o Options) *Model {
	tb.Helper()
	m, err := Train(tb.Context(), examples, o)
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

func measure(m *Model, examples []Example) Report {
	var outcomes []Outcome
	for _, e := range examples {
		p := m.Predict(e.Terms)
		outcomes = append(outcomes, Outcome{e.Label, m.Labels()[floats.MaxIdx(p)], slices.Max(p)})
	}
	return Measure(outcomes)
}

func marshal(tb testing.TB, m *Model) []byte {
	tb.Helper()
	file, err := m.MarshalBinary()
	if err != nil {
		tb.Fatal(err)
	}
	return file
}

// methods has every value of every option at least once.
func methods() map[string]Options {
	return map[string]Options{
		"default":         {},
		"quick":           {Quick: true},
		"flat":            {Space: SpaceFlat, Reduce: ReduceNone},
		"paper":           {Features: FeaturesPaper, Reduce: ReducePaper},
		"authority":       {Features: FeaturesPaper, Reduce: ReducePaper, Weight: WeightAuthority},
		"chi2":            {Features: FeaturesPaper, Reduce: ReduceFeatures, Select: SelectChi2},
		"infogain":        {Features: FeaturesPaper, Reduce: ReduceFeatures, Select: SelectInfoGain},
		"knn":             {Method: MethodKNN, Neighbors: 5},
		"bayes":           {Method: MethodBayes},
		"bayes authority": {Method: MethodBayes, Weight: WeightAuthority},
		"tree":            {Method: MethodTree},
		"tree authority":  {Method: MethodTree, Weight: WeightAuthority},
	}
}

// TestLearners is the suite that every learner passes.
func TestLearners(t *testing.T) {
	for name, o := range methods() {
		for property, check := range map[string]func(*testing.T, Options){
			"learns":        checkLearns,
			"probabilities": checkProbabilities,
			"file":          checkFile,
			"tiny":          checkTiny,
			"weights":       checkWeights,
			"explains":      checkExplains,
			"cancels":       checkCancels,
		} {
			t.Run(name+"/"+property, func(t *testing.T) { check(t, o) })
		}
	}
}

func checkLearns(t *testing.T, o Options) {
	for _, labels := range []int{2, 4} {
		m := train(t, generate(t, o, 1, 120, labels, 0.5), o)
		if r := measure(m, generate(t, o, 2, 60, labels, 0.5)); r.Accuracy < 0.9 {
			t.Errorf("%d labels: accuracy %.2f on new pages", labels, r.Accuracy)
		}
	}
}

func checkProbabilities(t *testing.T, o Options) {
	m := train(t, generate(t, o, 1, 30, 3, 0.3), o)
	foreign := m.Analyzer().Terms(extract.FromText("https://a.example/x", "never", "seen before"))
	for _, page := range []extract.Terms{{}, foreign, generate(t, o, 2, 1, 1, 0.3)[0].Terms} {
		if p := m.Predict(page); len(p) != 3 || !(math.Abs(sum(p)-1) < 1e-9) || slices.Min(p) < 0 {
			t.Errorf("probabilities %v", p)
		}
	}
}

func checkFile(t *testing.T, o Options) {
	examples := generate(t, o, 1, 30, 3, 0.3)
	m := train(t, examples, o).WithTargets([]string{"b"})
	file := marshal(t, m)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if !bytes.Equal(file, marshal(t, train(t, examples, o).WithTargets([]string{"b"}))) {
		t.Error("training again, on more cores, gave another model")
	}
	loaded, err := Unmarshal(file)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(file, marshal(t, loaded)) || !slices.Equal(loaded.Targets(), []string{"b"}) {
		t.Error("the loaded model differs")
	}
	for _, e := range generate(t, o, 2, 6, 3, 0.3) {
		if got, want := loaded.Predict(e.Terms), m.Predict(e.Terms); !slices.Equal(got, want) {
			t.Errorf("the loaded model says %v, the trained one %v", got, want)
		}
	}
}

func checkTiny(t *testing.T, o Options) {
	examples := generate(t, o, 1, 2, 2, 0.8)
	if r := measure(train(t, examples, o), examples); r.Accuracy != 1 {
		t.Errorf("a model of two pages does not tell them apart: %v", r.Confusion)
	}
}

// checkWeights labels the same pages in two ways, and expects the weightier one to win.
func checkWeights(t *testing.T, o Options) {
	o.Reduce = ReduceNone
	pages := generate(t, o, 1, 12, 2, 0.5)
	examples := slices.Clone(pages)
	for _, e := range pages {
		examples = append(examples, Example{e.Terms, map[string]string{"a": "b", "b": "a"}[e.Label], 0.1})
	}
	if r := measure(train(t, examples, o), pages); r.Accuracy != 1 {
		t.Errorf("light examples outvoted heavy ones: %v", r.Confusion)
	}
}

func checkExplains(t *testing.T, o Options) {
	m := train(t, generate(t, o, 1, 60, 2, 0.5), o)
	doc := extract.FromText("", "", text(rand.New(rand.NewPCG(3, 0)), 0, 150, 0.5))
	page, spellings := m.Analyzer().Terms(doc), m.Analyzer().Spell(doc, nil)
	own, other := m.Explain(page, "a"), m.Explain(page, "b")
	if len(own) == 0 || own[0].Weight <= 0 || !strings.HasPrefix(spellings[own[0].Term], "a") {
		t.Fatalf("the strongest reason is no word of the page's topic: %v", own)
	}
	if last := other[len(other)-1]; last.Weight >= 0 {
		t.Errorf("nothing speaks against the wrong label: %v", last)
	}
	if got := m.Explain(page, "unknown"); got != nil {
		t.Errorf("reasons for an unknown label: %v", got)
	}
}

func checkCancels(t *testing.T, o Options) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if m, err := Train(ctx, generate(t, o, 1, 10, 2, 0.3), o); m != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", m, err)
	}
}
