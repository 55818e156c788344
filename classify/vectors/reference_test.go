package vectors_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/embedding"
)

// lacking skips a test, but for in CI, which installs all that the tests need.
func lacking(tb testing.TB, format string, args ...any) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf(format, args...)
	}
	tb.Skipf(format, args...)
}

func realModel(tb testing.TB, name string) *vectors.Table {
	tb.Helper()
	table, err := embedding.Open(tb.Context(), name, embedding.Options{})
	if err != nil {
		lacking(tb, "%v; forage download %s fetches it", err, name)
	}
	return table
}

// sampleTexts are this project's README, words in many scripts, and random strings of their letters.
func sampleTexts(tb testing.TB) []string {
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		tb.Fatal(err)
	}
	const words = "Albatross unaffable Straße İstanbul naïve cafe\u0301 ﬁnal ｆｕｌｌ x² Ǆ пчёлы ΟΔΟΣ κόσμος كِتَاب کتاب\u200cها שָׁלוֹם " +
		"मधुमक्खी ผึ้งน้ำหวาน 蜜蜂の巣 ﾊﾁﾐﾂ 꿀벌 Việt 𠀀 🐝 a\u200bb it's C++ 3.14 “quoted” a_b €5 ①"
	texts := slices.Concat(strings.Split(string(readme), "\n"), strings.Fields(words), []string{words, strings.Repeat("a", 101)})
	var letters []rune
	for word := range vectors.Words(words) {
		letters = append(letters, []rune(word)...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		start := random.IntN(len(letters) - 12)
		texts = append(texts, string(letters[start:start+1+random.IntN(12)])+string(rune('a'+random.IntN(26))))
	}
	return texts
}

func TestAgreesWithPython(t *testing.T) {
	python := os.Getenv("FORAGE_TEST_PYTHON")
	if python == "" {
		lacking(t, "FORAGE_TEST_PYTHON names no Python with the packages of .ci/requirements.txt")
	}
	texts := sampleTexts(t)
	input, _ := json.Marshal(texts)
	for _, name := range []string{embedding.Default, embedding.Multilingual} {
		t.Run(path.Base(name), func(t *testing.T) {
			table, scratch := realModel(t, name), t.TempDir()
			script := exec.Command(python, "testdata/reference.py", table.Dir(), scratch)
			script.Stdin = bytes.NewReader(input)
			script.Stderr = t.Output()
			output, err := script.Output()
			if err != nil {
				t.Fatal(err)
			}
			var want struct {
				Tokens [][]int
				Rows   map[int]vectors.Vector
				Static map[string]map[string]vectors.Vector
			}
			if err := json.Unmarshal(output, &want); err != nil || len(want.Rows) == 0 || len(want.Static) == 0 {
				t.Fatalf("the reference is incomplete: %v", err)
			}
			for i, text := range texts {
				if got := table.Tokens(text); !slices.Equal(got, want.Tokens[i]) {
					t.Errorf("%+q has the tokens %v, want %v", text, got, want.Tokens[i])
				}
			}
			for token, row := range want.Rows {
				if !slices.Equal(table.Row(token), row) {
					t.Errorf("token %d has another vector", token)
				}
			}
			for form, phrases := range want.Static {
				static, err := vectors.Open(filepath.Join(scratch, form))
				if err != nil {
					t.Fatal(err)
				}
				for phrase, vector := range phrases {
					if cosine := static.Embed(phrase).Dot(vector.Normalize()); cosine < 0.999 {
						t.Errorf("Model2Vec's %s: %q has a cosine of %v with Python's", form, phrase, cosine)
					}
				}
			}
		})
	}
}

func TestRealModelsKnowWhatWordsMean(t *testing.T) {
	for name, triples := range map[string][][3]string{
		embedding.Default:      {{"birds", "sparrow", "piston"}, {"railway", "locomotive", "vaccine"}, {"the medicine of it", "vaccine", "of the it"}},
		embedding.Multilingual: {{"books", "libros", "trenes"}, {"Wasser", "water", "engine"}, {"музыка", "音楽", "鉄道"}},
	} {
		table := realModel(t, name)
		if table.EnglishOnly() != (name == embedding.Default) {
			t.Errorf("%s: EnglishOnly is %v", name, table.EnglishOnly())
		}
		for _, texts := range triples {
			goal := table.Embed(texts[0])
			if near, far := goal.Dot(table.Embed(texts[1])), goal.Dot(table.Embed(texts[2])); near < far+0.05 {
				t.Errorf("%s: %q have the cosines %.2f and %.2f", name, texts, near, far)
			}
		}
	}
}

func BenchmarkOpen(b *testing.B) {
	for _, name := range []string{embedding.Default, embedding.Multilingual} {
		b.Run(path.Base(name), func(b *testing.B) {
			for b.Loop() {
				realModel(b, name)
			}
		})
	}
}

func BenchmarkWord(b *testing.B) {
	table := realModel(b, embedding.Default)
	b.Run("cached", func(b *testing.B) {
		sum := make(vectors.Vector, table.Dim())
		for b.Loop() {
			sum.Add(table.Word("albatross"), 1)
		}
	})
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			table.Compute("albatross")
		}
	})
}
