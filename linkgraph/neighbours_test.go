package linkgraph_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/linkgraph"
)

func TestASmallGroupSaysMoreThanALargeOne(t *testing.T) {
	groups := linkgraph.Groups{{Members: []int32{0, 1}}, {Members: []int32{0, 2}, Size: 100}}
	if got := linkgraph.Around([]float32{0, 1, 0}, make([]float32, 3), 0.01, groups)[0]; got < 0.9 {
		t.Errorf("a node whose only close neighbour has 1 gets %v", got)
	}
	if best := groups.Best([]float32{1, 0, 0}, 1); best[0] != 0 || best[1] <= best[2] {
		t.Errorf("the best groups give %v", best)
	}
}

func TestGroupsCountAsTheirPairsWouldAndWithinBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		own := rapid.SliceOfN(rapid.Float32Range(0, 1), 1, 12).Draw(t, "own")
		var groups linkgraph.Groups
		ties := make(linkgraph.Ties, len(own))
		for _, members := range rapid.SliceOfN(rapid.SliceOfDistinct(rapid.Int32Range(0, int32(len(own)-1)), rapid.ID), 0, 5).Draw(t, "groups") {
			groups = append(groups, linkgraph.Group{Members: members})
			for _, a := range members {
				for _, b := range slices.DeleteFunc(slices.Clone(members), func(b int32) bool { return b == a }) {
					ties[a] = append(ties[a], linkgraph.Tie{To: b, Weight: float32(math.Pow(float64(len(members)), -1.5))})
				}
			}
		}
		const slack = 1e-4
		want := linkgraph.Around(own, own, 0.02, ties)
		for i, got := range linkgraph.Around(own, own, 0.02, groups) {
			if math.Abs(float64(got-want[i])) > slack || got < slices.Min(own)-slack || got > slices.Max(own)+slack {
				t.Fatalf("node %d gets %v, and %v by pairs", i, got, want[i])
			}
		}
	})
}
