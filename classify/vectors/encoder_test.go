package vectors_test

import (
	"encoding/json"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/classify/vectors/vectorstest"
	"github.com/forage/forage/crawler/embedding"
)

func TestOnlyATransformerHasAnEncoder(t *testing.T) {
	var none *vectors.Table
	if none.Encoder() != nil || vectorstest.Open(t, "bee").Encoder() != nil {
		t.Error("a table has an encoder")
	}
	encoder := vectorstest.OpenEncoder(t, "bee honey hive", "train rail").Encoder()
	bee := encoder.Query("Bee", 16)
	near, far := bee.Dot(encoder.Passage("the honey of a hive", 16)), bee.Dot(encoder.Passage("a train on its rail", 16))
	if near < 0.7 || far > 0.4 {
		t.Errorf("the cosines are %.2f and %.2f", near, far)
	}
}

func TestAnyTextGivesAUnitVectorOrNil(t *testing.T) {
	encoder := vectorstest.OpenEncoder(t, "a b", "c").Encoder()
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(rapid.String().Draw(t, "text")+" a \xff", rapid.IntRange(0, 400).Draw(t, "times"))
		limit := rapid.IntRange(-1, 600).Draw(t, "limit")
		vector := encoder.Passage(text, limit)
		if vector != nil && math.Abs(float64(vector.Norm())-1) > 1e-5 {
			t.Fatalf("its length is %v", vector.Norm())
		}
		if vector != nil && (text == "" || limit <= 0) {
			t.Fatal("nothing has a vector")
		}
	})
}

func TestEncodingAtOnceGivesTheSameVectors(t *testing.T) {
	dir := vectorstest.WriteEncoder(t, "bee honey", "train rail")
	shared, err := vectors.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Repeat("bee train honey ", 40)
	got := make([]vectors.Vector, 40)
	var all sync.WaitGroup
	for i := range got {
		all.Go(func() { got[i] = shared.Encoder().Passage(text, 1+3*i) })
	}
	all.Wait()
	for i, vector := range got {
		if vector == nil || !slices.Equal(vector, shared.Encoder().Passage(text, 1+3*i)) {
			t.Errorf("%d tokens gave another vector", 1+3*i)
		}
	}
}

func TestRealEncodersKnowWhatTextsAreAbout(t *testing.T) {
	for name, texts := range map[string][3]string{
		embedding.Default:      {"travel", "Three days in Lisbon: our hotel, the trams and the flight home", "How to sort a list in place"},
		embedding.Multilingual: {"dessert", "Ein Kuchen mit Schokolade und Sahne", "Der Zug nach Hamburg hat Verspätung"},
	} {
		encoder := realModel(t, name).Encoder()
		goal := encoder.Query(texts[0], 64)
		if near, far := goal.Dot(encoder.Passage(texts[1], 64)), goal.Dot(encoder.Passage(texts[2], 64)); near < far+0.2 {
			t.Errorf("%s: %q have the cosines %.2f and %.2f", name, texts, near, far)
		}
	}
}

// testdata/encoders.py made the tiny models and the vectors.
func TestEncodersAgreeWithSentenceTransformers(t *testing.T) {
	var reference struct {
		Texts     []string
		MaxTokens int
		Models    map[string]struct{ Query, Document []vectors.Vector }
	}
	data, err := os.ReadFile("testdata/encoders/vectors.json")
	if err == nil {
		err = json.Unmarshal(data, &reference)
	}
	if err != nil || len(reference.Models) == 0 {
		t.Fatalf("the reference is incomplete: %v", err)
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }
	for name, want := range reference.Models {
		t.Run(path.Base(name), func(t *testing.T) {
			encoder := realModel(t, name).Encoder()
			for i, text := range reference.Texts {
				if got := encoder.Query(text, reference.MaxTokens)[:len(want.Query[i])]; !slices.EqualFunc(got, want.Query[i], near) {
					t.Errorf("query %d is %v, want %v", i, got, want.Query[i])
				}
				if got := encoder.Passage(text, reference.MaxTokens)[:len(want.Document[i])]; !slices.EqualFunc(got, want.Document[i], near) {
					t.Errorf("passage %d is %v, want %v", i, got, want.Document[i])
				}
			}
		})
	}
}

// changedModel opens a copy of a tiny model, with some text in one file replaced. With no old text, the file is left out.
func changedModel(t *testing.T, file, old, replacement string) (*vectors.Table, error) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/encoders/first-token")); err != nil {
		t.Fatal(err)
	}
	file = filepath.Join(dir, file)
	data, err := os.ReadFile(file)
	if err != nil || !strings.Contains(string(data), old) {
		t.Fatalf("%s lacks %q: %v", file, old, err)
	}
	if old == "" {
		err = os.Remove(file)
	} else {
		err = os.WriteFile(file, []byte(strings.Replace(string(data), old, replacement, 1)), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return vectors.Open(dir)
}

func TestAModelThatCannotBeRunIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ file, old, replacement, want string }{
		{vectors.ConfigFile, `"bert"`, `"deberta"`, `the type "deberta"`},
		{vectors.ConfigFile, `"gelu"`, `"swiglu"`, `activation is "swiglu"`},
		{vectors.ConfigFile, `"absolute"`, `"alibi"`, `positions are "alibi"`},
		{vectors.ConfigFile, `heads": 3`, `heads": 5`, "num_attention_heads"},
		{vectors.ConfigFile, "", "", "needs a config.json"},
		{vectors.ConfigFile, "{", "", "config.json is damaged"},
		{vectors.PoolingFile, `cls_token": true`, `cls_token": false`, "neither the mean"},
		{vectors.TokenizerFile, "\"[SEP]\",\n      2", `"[SEP]", 99`, "special token 99"},
		{vectors.WeightsFile, "layer.1.output.dense.bias", "layer.1.output.dense.bios", "no tensor encoder.layer.1.output.dense.bias"},
		{vectors.WeightsFile, "[20,12]", "[12,20]", "has a side of 20"},
	} {
		_, err := changedModel(t, c.file, c.old, c.replacement)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "cannot run the model in "+os.TempDir()) {
			t.Errorf("%s with %q: got %v, want %q", c.file, c.replacement, err, c.want)
		}
	}
}

func TestAnEncodersFingerprintFollowsItsSettingsAndNotItsPlace(t *testing.T) {
	original := realModel(t, "testdata/encoders/first-token").Encoder().Fingerprint()
	for file, same := range map[string]bool{vectors.ConfigFile: true, vectors.PoolingFile: false, vectors.PromptsFile: false} {
		old := ""
		if same {
			old = "{"
		}
		table, err := changedModel(t, file, old, "\uFEFF{")
		if err != nil {
			t.Fatal(err)
		}
		if got := table.Encoder().Fingerprint(); (got == original) != same {
			t.Errorf("with %s changed it is %s, and was %s", file, got, original)
		}
	}
}
