package teach

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestQualityOfAKnownCorpus(t *testing.T) {
	s := strata{
		labelled: 20,
		in:       stratum{pages: 80, relevance: 60, checks: 4, wanted: 3},
		out:      stratum{pages: 400, relevance: 40, checks: 10, wanted: 1},
	}
	// Of 100 in the corpus, 20 + 60 are right, and 40 are missed.
	if q := s.quality(); math.Abs(q.Precision.Value-0.8) > 1e-9 || math.Abs(q.Recall.Value-80.0/120) > 1e-9 || q.Checks != 14 {
		t.Errorf("got %+v", q)
	}
	s.out.checks, s.out.wanted = 0, 0
	if q := s.quality(); q != nil {
		t.Errorf("with no check of the unwanted pages, got %+v", q)
	}
	if q := new(strata).quality(); q != nil {
		t.Errorf("with no corpus, got %+v", q)
	}
}

func TestQualityRangesHoldTheTruth(t *testing.T) {
	const corpora = 2000
	dice := rand.New(rand.NewPCG(1, 2))
	// draw gives a stratum of which the model's own word is worthless, and how many of its pages are wanted.
	draw := func() (s stratum, truth float64) {
		share := dice.Float64()
		wantedOf := func(pages int) (wanted int) {
			for range pages {
				if dice.Float64() < share {
					wanted++
				}
			}
			return wanted
		}
		s = stratum{pages: 5 + dice.IntN(300), checks: fewestChecks + dice.IntN(keptChecks/2)}
		s.wanted = wantedOf(s.checks)
		s.relevance = dice.Float64() * float64(s.pages)
		return s, float64(wantedOf(s.pages))
	}
	holds := func(e Estimate, truth float64) bool { return e.Low <= truth+1e-9 && truth-1e-9 <= e.High }
	held := 0
	for range corpora {
		in, right := draw()
		out, missed := draw()
		q := (&strata{in: in, out: out}).quality()
		if holds(q.Precision, right/float64(in.pages)) && holds(q.Recall, right/(right+missed)) {
			held++
		}
	}
	if held < corpora*93/100 {
		t.Errorf("both ranges held in %d of %d corpora", held, corpora)
	}
}
