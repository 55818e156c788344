package vectors_test

import (
	"math"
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
