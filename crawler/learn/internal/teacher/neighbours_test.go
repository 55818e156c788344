package teacher

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/learn/internal/sample"
)

func holdingUpOf(chances []float32) float32 {
	s := &sample.Sample{}
	for i := range chances {
		s.Pages = append(s.Pages, &sample.Page{Seq: uint64(i + 1)})
	}
	return (&Teacher{sample: s}).holdingUp(chances, &Subject{Given: make([]Given, len(chances))})
}

func TestAHarvestHoldsUpOnlyWhileNewPagesAreWanted(t *testing.T) {
	steady, dry, barren := make([]float32, 400), make([]float32, 400), make([]float32, 400)
	for i := range steady {
		steady[i] = float32(i % 2)
		dry[i] = 1 - float32(i)/400
	}
	if got := holdingUpOf(steady); got < 0.9 {
		t.Errorf("a steady harvest holds up by %.2f", got)
	}
	if got := holdingUpOf(dry); got != 0 {
		t.Errorf("one that has run dry holds up by %.2f", got)
	}
	if got := holdingUpOf(barren); got != 0 {
		t.Errorf("one that never found a page holds up by %.2f", got)
	}
}

func TestHoldingUpIsAShare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chances := rapid.SliceOf(rapid.Float32Range(0, 1)).Draw(t, "chances")
		if got := holdingUpOf(chances); !(got >= 0 && got <= 1) {
			t.Errorf("got %v", got)
		}
	})
}
