package classify

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// parallel calls do for 0 to n-1 on every core, and stops handing out work once ctx is done. So a job may give up
// early on a done ctx without saying so: parallel reports it.
func parallel(ctx context.Context, n int, do func(i int)) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}

// upTo lists 0 to n-1.
func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// where lists the members of all that pass.
func where(all []int, pass func(int) bool) []int {
	var some []int
	for _, i := range all {
		if pass(i) {
			some = append(some, i)
		}
	}
	return some
}
