package crawler

// background is work that a stage does beside the scheduler, one piece at a time. Only the scheduler's goroutine calls
// its methods. It selects on done, which is nil while there is no work, and hands what it receives to take.
type background[T any] struct {
	done chan finished[T]
}

type finished[T any] struct {
	value T
	err   error
}

func (b *background[T]) busy() bool { return b.done != nil }

func (b *background[T]) start(work func() (T, error)) {
	done := make(chan finished[T], 1)
	b.done = done
	go func() {
		value, err := work()
		done <- finished[T]{value, err}
	}()
}

// take ends the work, and passes its result on unless it failed.
func (b *background[T]) take(result finished[T], use func(T)) error {
	b.done = nil
	if result.err == nil {
		use(result.value)
	}
	return result.err
}

// abandon waits for any work under way, and drops its result.
func (b *background[T]) abandon() {
	if b.busy() {
		<-b.done
		b.done = nil
	}
}
