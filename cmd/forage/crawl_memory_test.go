package main

import "testing"

func TestTheHeapHasRoomOnlyWhileItIsSmallAndGarbageComesFast(t *testing.T) {
	const mb = 1 << 20
	for _, c := range []struct {
		live, perSecond float64
		want            int
	}{
		{0, 0, leastSpare},
		{50 * mb, 2 * mb, leastSpare},
		{50 * mb, 500 * mb, mostSpare},
		{110 * mb, 500 * mb, 63},
		{900 * mb, 500 * mb, leastSpare},
	} {
		if got := sparePercent(c.live, c.perSecond); got != c.want {
			t.Errorf("%v live and %v a second: %d%% spare, want %d%%", c.live, c.perSecond, got, c.want)
		}
	}
}
