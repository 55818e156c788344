package teacher

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/linkgraph"
)

func twoSites(each int) sites {
	return sites{of: slices.Concat(slices.Repeat([]int32{0}, each), slices.Repeat([]int32{1}, each)), count: 2}
}

func TestNeighboursAreTrustedOnlyOnTheSiteWhereTheyAgree(t *testing.T) {
	const each = 200
	dice := rand.New(rand.NewPCG(1, 1))
	chances, suggested := make([]float32, 2*each), make([]float32, 2*each)
	for i := range chances {
		chances[i], suggested[i] = num.One(i%5 == 0), dice.Float32()
		if i < each {
			suggested[i] += 2 * chances[i]
		}
	}
	trust := twoSites(each).agreement(chances, suggested, slices.Repeat([]float32{1}, 2*each))
	if ordered, scattered := trust[0], trust[each]; ordered < 0.8 || scattered > 0.15 {
		t.Errorf("the trust is %.2f where neighbours agree, and %.2f where they do not", ordered, scattered)
	}
}

func TestOneSitesAgreementOwesNothingToAnother(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const each = 8
		values := rapid.SliceOfN(rapid.Float32Range(0, 1), each, each)
		x, y, ones := values.Draw(t, "x"), values.Draw(t, "y"), slices.Repeat([]float32{1}, 2*each)
		with := func() float32 {
			return twoSites(each).agreement(slices.Concat(x, values.Draw(t, "other x")), slices.Concat(y, values.Draw(t, "other y")), ones)[0]
		}
		if a, b := with(), with(); a != b || a < 0 || a > 1.01 {
			t.Fatalf("the first site's agreement is %v, and then %v", a, b)
		}
	})
}

func TestNoSiteOutweighsItsShare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const most = 6
		each := rapid.IntRange(1, 500).Draw(t, "pages")
		if sum := num.Sum(twoSites(each).evened(slices.Repeat([]float32{1}, 2*each), most)[:each]); sum > most {
			t.Fatalf("%d pages weigh %v", each, sum)
		}
	})
}

func TestAPageKeepsItsNearest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cosines := rapid.SliceOfN(rapid.Float32Range(0.01, 1), 1, 40).Draw(t, "cosines")
		ties := make(linkgraph.Ties, len(cosines)+1)
		for i, cosine := range cosines {
			meet(ties, 0, i+1, cosine)
		}
		want := slices.Sorted(slices.Values(cosines))
		slices.Reverse(want)
		if !slices.EqualFunc(ties[0], want[:min(len(want), nearestPages)], func(tie linkgraph.Tie, x float32) bool { return tie.Weight == x }) {
			t.Fatalf("of %v it keeps %v", cosines, ties[0])
		}
	})
}
