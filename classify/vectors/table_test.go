package vectors_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/classify/vectors/vectorstest"
)

var groups = []string{"bird albatross sparrow ##s", "engine piston turbine", "cafe coffee"}

func TestTextsOfOneMeaningAreNear(t *testing.T) {
	table := vectorstest.Open(t, groups...)
	bird := table.Embed("Bird")
	if near := bird.Dot(table.Embed("/wiki/Albatross, sparrows")); near < 0.6 {
		t.Errorf("birds have a cosine of %.2f", near)
	}
	if far := bird.Dot(table.Embed("piston engine")); far > 0.4 {
		t.Errorf("a bird and an engine have a cosine of %.2f", far)
	}
	if !slices.Equal(table.Word("CAFÉ"), table.Word("cafe")) {
		t.Error("case and accents count in a model that drops them")
	}
}

func TestUnknownWordsMeanNothing(t *testing.T) {
	table := vectorstest.Open(t, groups...)
	for _, text := range []string{"", "zebra", "birdx", "...", "\xff", strings.Repeat("bird", 1000)} {
		if table.Word(text) != nil || table.Embed(text) != nil {
			t.Errorf("%.20q has a vector", text)
		}
	}
}

func TestEmbedIsTheUnitSumOfTheWords(t *testing.T) {
	table := vectorstest.Open(t, groups...)
	word := rapid.SampledFrom([]string{"bird", "Birds", "engine", "coffee", "zebra", "日本"})
	rapid.Check(t, func(t *rapid.T) {
		words := append(rapid.SliceOf(word).Draw(t, "words"), "piston")
		want := make(vectors.Vector, table.Dim())
		for _, w := range words {
			want.Add(table.Word(w), 1)
		}
		got := table.Embed(strings.Join(words, rapid.SampledFrom([]string{" ", "_", ".\n", "—"}).Draw(t, "between")))
		if cosine := got.Dot(want) / want.Norm(); math.Abs(float64(cosine-1)) > 1e-5 {
			t.Fatalf("the cosine is %v", cosine)
		}
	})
}

func TestArithmetic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(0, 40).Draw(t, "length")
		numbers := rapid.SliceOfN(rapid.Map(rapid.IntRange(-9, 9), func(i int) float32 { return float32(i) }), n, n)
		v, w := vectors.Vector(numbers.Draw(t, "v")), vectors.Vector(numbers.Draw(t, "w"))
		var dot float32
		sum := make(vectors.Vector, n)
		for i := range v {
			dot += v[i] * w[i]
			sum[i] = v[i] + 2*w[i]
		}
		if got := v.Dot(w); got != dot {
			t.Fatalf("Dot = %v, want %v", got, dot)
		}
		v.Add(w, 2)
		v.Add(nil, 1)
		if !slices.Equal(v, sum) {
			t.Fatalf("Add gave %v, want %v", v, sum)
		}
	})
}

func TestTextWithoutSpacesComesInPieces(t *testing.T) {
	text := strings.Repeat("日本語のé", 100)
	pieces := slices.Collect(vectors.Words(text))
	if len(pieces) < 10 || strings.Join(pieces, "") != text {
		t.Errorf("got %q", pieces)
	}
}

func TestWordsStayRightWhenTheCacheOverflows(t *testing.T) {
	table := vectorstest.Open(t, groups...)
	want := slices.Clone(table.Word("bird"))
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := range 10_000 {
				if table.Word(fmt.Sprint("w", worker, i)) != nil || !slices.Equal(table.Word("bird"), want) {
					t.Error("a word has another's vector")
					return
				}
			}
		})
	}
	workers.Wait()
}

func TestFingerprintFollowsTheContents(t *testing.T) {
	one, same := vectorstest.Open(t, groups...), vectorstest.Open(t, groups...)
	regrouped := vectorstest.Open(t, strings.Join(groups, " "))
	if one.Fingerprint() != same.Fingerprint() {
		t.Error("a copy has another fingerprint")
	}
	if one.Fingerprint() == regrouped.Fingerprint() {
		t.Error("other vectors under the same tokenizer have the same fingerprint")
	}
}

func TestBadModelsAreRefusedWithTheCause(t *testing.T) {
	replace := func(old, replacement string) func([]byte) []byte {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(old), []byte(replacement), 1) }
	}
	content := func(text string) func([]byte) []byte { return func([]byte) []byte { return []byte(text) } }
	for _, c := range []struct {
		file   string
		change func([]byte) []byte
		want   string
	}{
		{vectors.WeightsFile, nil, "has no model.safetensors"},
		{vectors.WeightsFile, content(""), "cut off"},
		{vectors.WeightsFile, func(b []byte) []byte { return b[:30] }, "cut off"},
		{vectors.WeightsFile, func(b []byte) []byte { return b[:len(b)-5] }, "last 5 bytes are missing"},
		{vectors.WeightsFile, content("<html>Sign in first</html>"), "not in the safetensors format"},
		{vectors.WeightsFile, content("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		{vectors.WeightsFile, replace("embeddings", "classifier"), "no table of token vectors"},
		{vectors.WeightsFile, replace("F32", "C64"), `unknown type "C64"`},
		{vectors.WeightsFile, replace(",64]", ",99]"), "does not fit"},
		{vectors.TokenizerFile, nil, "has no tokenizer.json"},
		{vectors.TokenizerFile, func(b []byte) []byte { return b[:len(b)/2] }, "cut off"},
		{vectors.TokenizerFile, content("{}"), "no vocabulary"},
		{vectors.TokenizerFile, replace("WordPiece", "BPE"), `"BPE"`},
		{vectors.TokenizerFile, replace("BertNormalizer", "Novel"), `"Novel"`},
		{vectors.TokenizerFile, replace(`"bird":1`, `"bird":500`), "of two models"},
	} {
		dir := vectorstest.Write(t, groups...)
		path := filepath.Join(dir, c.file)
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		err = os.Remove(path)
		if c.change != nil {
			err = os.WriteFile(path, c.change(data), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := vectors.Open(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestDamageNeverPanics(t *testing.T) {
	source := vectorstest.Write(t, groups...)
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		for _, name := range []string{vectors.TokenizerFile, vectors.WeightsFile} {
			data, _ := os.ReadFile(filepath.Join(source, name))
			if rapid.Bool().Draw(t, "damage") {
				data[rapid.IntRange(0, 250).Draw(t, "at")] = rapid.SampledFrom([]byte("019-\x00\xff")).Draw(t, "byte")
			}
			_ = os.Remove(filepath.Join(dir, name))
			if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if table, err := vectors.Open(dir); err == nil {
			if norm := table.Embed(strings.Join(groups, " ")).Norm(); !(norm < 1.01) {
				t.Fatalf("the length is %v", norm)
			}
		}
	})
}
