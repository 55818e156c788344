package main

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/forage/forage/crawler/learn/internal/params"
)

func TestFittingFindsTheTeachersWeightsAgain(t *testing.T) {
	suite := filepath.Join(t.TempDir(), "suite.json")
	if err := os.WriteFile(suite, []byte(`[{"name": "small", "generated": {"seed": 5, "pages": 200, "words": 80}, "pages": 40}]`), 0o644); err != nil {
		t.Fatal(err)
	}
	f, err := newFitter(settings{suite: suite}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	crawlF1 := func() (mean float64) {
		if err := f.crawlAndFit(t.Context(), ""); err != nil {
			t.Fatal(err)
		}
		for _, o := range f.outcomes {
			mean += o.F1 / float64(len(f.outcomes))
		}
		return mean
	}
	for _, round := range []string{"pages.words.0", "pages.words.3"} {
		params.Fitted[round] = map[string]float32{"level.bias": -5}
	}
	before := crawlF1()
	if err := f.fitTeacher(t.Context()); err != nil {
		t.Fatal(err)
	}
	if after := crawlF1(); after < before+0.3 {
		t.Errorf("F1 went from %.2f to %.2f", before, after)
	}
}
