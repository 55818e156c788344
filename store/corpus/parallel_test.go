package corpus

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func counting(read *atomic.Int64) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for i := 0; yield(i, nil); i++ {
			read.Add(1)
		}
	}
}

// The bubble also fails these tests if a goroutine outlives the loop.
func TestMapKeepsOrderAndReadsLittleAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var read atomic.Int64
		next := 0
		for n, err := range Map(t.Context(), counting(&read), func(n int) (int, error) {
			time.Sleep(time.Duration(n*7%13) * time.Second)
			return n, nil
		}) {
			synctest.Wait()
			if ahead := int(read.Load()) - n; err != nil || n != next || ahead > runtime.GOMAXPROCS(0)*jobsPerWorker+1 {
				t.Fatalf("got %d for %d, %d ahead, error %v", n, next, ahead, err)
			}
			if next++; next == 500 {
				break
			}
		}
	})
}

func TestMapEndsAtTheFirstError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		failed := errors.New("failed")
		var errs []error
		for _, err := range Map(t.Context(), counting(new(atomic.Int64)), func(n int) (int, error) {
			if n >= 2 {
				return 0, failed
			}
			return n, nil
		}) {
			errs = append(errs, err)
		}
		equal(t, "errors", errs, []error{nil, nil, failed})
	})
}

func TestLeavingTheLoopEndsASource(t *testing.T) {
	emitted := 0
	endless := source[int](func(ctx context.Context, emit func(int)) error {
		for ; ctx.Err() == nil; emitted++ {
			emit(emitted)
		}
		emit(-1) // A source need not stop at once.
		return ctx.Err()
	})
	for n, err := range endless.all(t.Context()) {
		if err != nil || n == 2 {
			break
		}
	}
	equal(t, "items emitted", emitted, 3)
}
