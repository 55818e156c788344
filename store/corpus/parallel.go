package corpus

import (
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Map applies work to each item on every core, and yields the results in the items' order. It reads only a few items
// a core ahead, and fewer if they are large. The first error, from the items, the work or ctx, is the last thing yielded.
// When the loop over it ends, so have its goroutines.
func Map[A, B any](ctx context.Context, items iter.Seq2[A, error], work func(A) (B, error)) iter.Seq2[B, error] {
	return func(yield func(B, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()

		workers := runtime.GOMAXPROCS(0)
		todo := make(chan *job[A, B], workers*jobsPerWorker)
		inOrder := make(chan *job[A, B], workers*jobsPerWorker)
		room := semaphore.NewWeighted(bytesAhead)
		running.Go(func() { feed(ctx, items, room, todo, inOrder) })
		for range workers {
			running.Go(func() {
				for j := range todo {
					j.run(ctx, work)
				}
			})
		}
		for j := range inOrder {
			<-j.done
			if !yield(j.result, j.err) || j.err != nil {
				return
			}
			room.Release(j.weight)
		}
		if err := ctx.Err(); err != nil {
			var none B
			yield(none, err)
		}
	}
}

// A source gives each of its items to emit. It returns at its end, at an error, or soon after ctx is done.
type source[T any] func(ctx context.Context, emit func(T)) error

// all yields the items, and last the error if there is one. Leaving the loop cancels the reading.
func (read source[T]) all(ctx context.Context) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		wanted := true
		err := read(ctx, func(item T) {
			if wanted && !yield(item, nil) {
				wanted = false
				cancel()
			}
		})
		if wanted && err != nil {
			var none T
			yield(none, err)
		}
	}
}

// mapFrom is Map from a source to a function.
func mapFrom[A, B any](ctx context.Context, read source[A], work func(A) (B, error), emit func(B)) error {
	for result, err := range Map(ctx, read.all(ctx), work) {
		if err != nil {
			return err
		}
		emit(result)
	}
	return nil
}

// jobsPerWorker lets the others work on while one page takes long.
const jobsPerWorker = 8

// bytesAhead bounds the sizes of the items whose results have not been yielded yet. A larger item goes alone.
const bytesAhead = 64 << 20

// sized is an item that holds a page's bytes, or whose work will.
type sized interface{ size() int }

type job[A, B any] struct {
	item   A
	weight int64
	result B
	err    error
	done   chan struct{}
}

func (j *job[A, B]) run(ctx context.Context, work func(A) (B, error)) {
	defer close(j.done)
	if j.err == nil {
		j.err = ctx.Err()
	}
	if j.err == nil {
		j.result, j.err = work(j.item)
	}
}

func feed[A, B any](ctx context.Context, items iter.Seq2[A, error], room *semaphore.Weighted, todo, inOrder chan<- *job[A, B]) {
	defer close(todo)
	defer close(inOrder)
	for item, err := range items {
		j := &job[A, B]{item: item, err: err, done: make(chan struct{})}
		if large, ok := any(item).(sized); ok {
			j.weight = int64(min(large.size(), bytesAhead))
		}
		if room.Acquire(ctx, j.weight) != nil {
			return
		}
		select {
		case inOrder <- j:
			todo <- j
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

// Chunks is slices.Chunk as Map takes it.
func Chunks[T any](items []T, size int) iter.Seq2[[]T, error] {
	return Values(slices.Collect(slices.Chunk(items, size)))
}

// Values is slices.Values as Map takes it.
func Values[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
