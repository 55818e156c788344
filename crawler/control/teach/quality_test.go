package teach

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestQualityOfAKnownCorpus(t *testing.T) {
	q := estimateQuality(10, map[stratum]tally{
		{Wanted: true, Sure: true}: {pages: 80, answers: 4, wanted: 3},
		{Wanted: true}:             {pages: 10, relevance: 7},
		{Sure: true}:               {pages: 230, answers: 10, wanted: 1},
	})
	// Of 100 in the corpus, 10 + 60 + 7 are right, and 23 are missed.
	if math.Abs(q.Precision.Value-0.77) > 1e-9 || math.Abs(q.Recall.Value-0.77) > 1e-9 || q.Answers != 14 {
		t.Errorf("got %+v", q)
	}
	unchecked := map[stratum]tally{{Wanted: true, Sure: true}: {pages: 80, answers: 9, wanted: 9}, {Sure: true}: {pages: 500}}
	if q := estimateQuality(10, unchecked); q != nil {
		t.Errorf("with no check of the unwanted pages, got %+v", q)
	}
	if q := estimateQuality(0, nil); q != nil {
		t.Errorf("with no corpus, got %+v", q)
	}
}

func TestQualityRangesHoldTheTruth(t *testing.T) {
	const corpora = 2000
	dice := rand.New(rand.NewPCG(1, 2))
	held := 0
	for range corpora {
		strata := map[stratum]tally{}
		var size, kept, missed float64
		for _, kind := range []stratum{{true, true}, {true, false}, {false, false}, {false, true}} {
			sum := tally{pages: 10 + dice.IntN(300), answers: fewestChecks + dice.IntN(keptPerKind-fewestChecks)}
			share := dice.Float64()
			for range sum.answers {
				if dice.Float64() < share {
					sum.wanted++
				}
			}
			strata[kind] = sum
			if kind.Wanted {
				size += float64(sum.pages)
				kept += share * float64(sum.pages)
			} else {
				missed += share * float64(sum.pages)
			}
		}
		q := estimateQuality(0, strata)
		holds := func(e Estimate, truth float64) bool { return e.Low <= truth && truth <= e.High }
		if holds(q.Precision, kept/size) && holds(q.Recall, kept/(kept+missed)) {
			held++
		}
	}
	if held < corpora*95/100 {
		t.Errorf("the ranges held in %d of %d corpora", held, corpora)
	}
}
