package classify

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/forage/forage/extract"
)

func textExamples(tb testing.TB, o Options, labelsAndTitles ...string) (examples []Example) {
	tb.Helper()
	analyzer, err := o.Analyzer()
	if err != nil {
		tb.Fatal(err)
	}
	for pair := range slices.Chunk(labelsAndTitles, 2) {
		examples = append(examples, Example{Terms: analyzer.Terms(extract.FromText("", pair[1], "")), Label: pair[0]})
	}
	return examples
}

func smallModel(tb testing.TB, o Options) *Model {
	return train(tb, textExamples(tb, o, "a", "bees honey", "b", "trains rails", "a", "bees wax"), o)
}

func TestFaultyFilesAreNamed(t *testing.T) {
	m := smallModel(t, Options{})
	file := marshal(t, m)
	changed := func(at int) []byte {
		other := slices.Clone(file)
		other[at]++
		return other
	}
	otherRules := slices.Clone(file[prefixSize:])
	otherRules[bytes.Index(otherRules, []byte(`,"labels"`))-1] ^= 1
	for want, faulty := range map[error][]byte{
		ErrNotAModel:  []byte("url,label\n"),
		ErrNewerModel: changed(len(magic)),
		ErrDamaged:    changed(len(file) - 1),
		ErrOtherRules: seal(otherRules),
	} {
		if _, err := Unmarshal(faulty); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	for n := 1; n < len(file); n++ {
		if _, err := Unmarshal(file[:n]); !errors.Is(err, ErrCutOff) {
			t.Fatalf("the first %d bytes: got %v", n, err)
		}
	}
}

func TestSemanticModelNeedsNoWordNet(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"data.noun":  "00000000 05 n 01 bird 0 000 |\n00000030 06 n 01 train 0 000 |\n",
		"index.noun": "bird n 1 0 1 0 00000000\nfowl n 1 0 1 0 00000000\ntrain n 1 0 1 0 00000030\nrailcar n 1 0 1 0 00000030\n",
		"noun.exc":   "",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("WNSEARCHDIR", dir)
	o := Options{Semantic: []string{"title"}}
	file := marshal(t, train(t, textExamples(t, o, "a", "Birds", "b", "Trains"), o))

	t.Setenv("WNSEARCHDIR", t.TempDir())
	m, err := Unmarshal(file)
	if err != nil {
		t.Fatal(err)
	}
	for class, synonym := range []string{"Fowls", "Railcars"} {
		if p := m.Predict(m.Analyzer().Terms(extract.FromText("", synonym, ""))); p[class] < 0.55 {
			t.Errorf("%s: %v", synonym, p)
		}
	}
}

// FuzzUnmarshal seals what it is given, to get past the checksum.
func FuzzUnmarshal(f *testing.F) {
	for _, method := range []string{MethodSVM, MethodKNN, MethodBayes, MethodTree} {
		f.Add(marshal(f, smallModel(f, Options{Method: method}))[prefixSize:])
	}
	page := textExamples(f, Options{}, "a", "bees honey trains")[0].Terms
	f.Fuzz(func(t *testing.T, body []byte) {
		if m, err := Unmarshal(seal(body)); err == nil {
			m.Explain(page, m.Labels()[1])
			if p := m.Predict(page); len(p) != len(m.Labels()) {
				t.Errorf("%v for the labels %v", p, m.Labels())
			}
		}
	})
}

func TestAModelFileRemembersWhetherItSkims(t *testing.T) {
	for _, skim := range []bool{false, true} {
		o := Options{Skim: skim}
		analyzer, _ := o.Analyzer()
		var examples []Example
		for _, label := range []string{"bees", "trains"} {
			examples = append(examples, Example{Terms: analyzer.Terms(extract.FromText("", label, label)), Label: label})
		}
		trained, err := Train(t.Context(), examples, o)
		if err != nil {
			t.Fatal(err)
		}
		file, _ := trained.MarshalBinary()
		if m, err := Unmarshal(file); err != nil || m.Analyzer().Rules() != (extract.Rules{Skim: skim}) {
			t.Errorf("a model trained with Skim %v does not read so: %v", skim, err)
		}
	}
}
