package crawler

import "context"

// background is work that a stage does beside the scheduler, one piece at a time. Only the scheduler's goroutine calls
// its methods. It selects on done, which is nil while there is no work, and hands what it receives to take.
type background[T any] struct {
	done   chan finished[T]
	cancel context.CancelFunc
}

type finished[T any] struct {
	value T
	err   error
}

func (b *background[T]) busy() bool { return b.done != nil }

func (b *background[T]) start(ctx context.Context, work func(context.Context) (T, error)) {
	ctx, b.cancel = context.WithCancel(ctx)
	done := make(chan finished[T], 1)
	b.done = done
	go func() {
		value, err := work(ctx)
		done <- finished[T]{value, err}
	}()
}

// take ends the work, and passes its result on unless it failed.
func (b *background[T]) take(result finished[T], use func(T)) error {
	b.cancel()
	b.done = nil
	if result.err == nil {
		use(result.value)
	}
	return result.err
}

// abandon gives up any work under way, and waits for it to end.
func (b *background[T]) abandon() {
	if b.busy() {
		b.cancel()
		<-b.done
		b.done = nil
	}
}
