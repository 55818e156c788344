package learn

import (
	"testing"

	"github.com/forage/forage/store"
)

// linked is a sample whose pages link to those with some numbers. A number past the last is a page that is not stored.
func linked(links ...[]store.ID) *sample {
	var s sample
	for i, out := range links {
		s.pages = append(s.pages, &page{id: store.ID(i), out: outOf(out)})
	}
	return &s
}

func TestLinksTellOfAPageOnlyWhereWantedPagesLinkToEachOther(t *testing.T) {
	const inward, outward = 3, 4
	chances := []float32{1, 1, 1, 0, 0}
	excess := linked([]store.ID{1, 2}, []store.ID{0, 2}, []store.ID{0, 1}, []store.ID{0, 1, 2}, []store.ID{3, 8, 9}).citations().excess(chances)
	if excess[inward] < 0 || excess[inward] > mostExcess || excess[outward] > -1 {
		t.Errorf("among pages that link to each other, the excess is %v", excess)
	}
	excess = linked([]store.ID{8}, []store.ID{8}, []store.ID{9}, []store.ID{0, 1, 2}, []store.ID{3, 8, 9}).citations().excess(chances)
	if excess[inward] != mostExcess || excess[outward] != 0 || excess[0] != 0 {
		t.Errorf("among pages that hang from an index, the excess is %v", excess)
	}
}

func TestOnlyAnchorsThatCanBeComparedAreLeftOutside(t *testing.T) {
	seed := clue{known: true, anchor: 1}
	if got := outside([]clue{seed, {}}, []float32{1, 0}, []float32{-9, -9}, 1); got != 0 {
		t.Errorf("a lone seed leaves %v outside", got)
	}
	clues, chances := []clue{seed, seed, seed, {}}, []float32{1, 1, 1, 0}
	if none, one := outside(clues, chances, []float32{9, 9, 9, -9}, 3), outside(clues, chances, []float32{9, 9, -9, -9}, 3); none > 0.01 || one < 0.2 {
		t.Errorf("the share outside is %v with no seed there, and %v with one of three", none, one)
	}
}

func TestAtMostHalfTheGuessesOfOtherAreDropped(t *testing.T) {
	for _, c := range []struct {
		trusts []float32
		kept   int
	}{{nil, 0}, {[]float32{0.6}, 1}, {[]float32{0.6, 0.9, 0.95, 1}, 3}, {[]float32{0.8, 0.7, 0.6, 0.55, 0.75}, 3}} {
		guesses := []guess{{label: Relevant, trust: 0.51}}
		for _, trust := range c.trusts {
			guesses = append(guesses, guess{label: Other, trust: trust})
		}
		if got := withoutDoubts(guesses); len(got) != 1+c.kept || got[0].label != Relevant {
			t.Errorf("of the trusts %v it kept %v, want the relevant guess and %d others", c.trusts, got, c.kept)
		}
	}
}
