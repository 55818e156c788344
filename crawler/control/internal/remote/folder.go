// Package remote shares a crawl's folder, which only one process can have open.
//
// That process, the owner, serves the records with net/rpc on a socket inside the folder. The others do their own work
// on top of them, so an export costs a running crawl no more than its reads. A crawl takes the folder from a command,
// and a command takes it back when the crawl ends; the command's caller notices neither.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/forage/forage/store"
)

const (
	// While an owner starts or stops, it holds the folder and does not answer. Others try again at this interval, for as
	// long as the recovery of a large folder may take.
	retryEvery = 20 * time.Millisecond
	patience   = time.Minute

	// headStart is how long a command that gave up the folder keeps off it. A crawl that is slower asks again.
	headStart = time.Second
)

// errNoOwner means that a call was not answered, and can be made again once the folder has an owner.
var errNoOwner = errors.New("the folder has no owner that answers")

// folder is a crawl's folder as a command sees it. Each call goes to whichever process owns the folder at the time,
// and if none does, this one becomes the owner. Every method of store.Records may be repeated without harm, so a call
// that loses its owner is made again.
type folder struct {
	dir    string
	client client

	mu      sync.RWMutex // read-held during a call on own
	own     *owner       // nil unless this process has the folder
	yielded time.Time
	closed  bool
}

// Open gives the records of a folder, whichever process has it.
func Open(ctx context.Context, dir string) (store.Records, error) {
	f := &folder{dir: dir, client: client{dir: dir}}
	if _, err := f.Note(ctx, store.NoteStop); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// call runs the method in this process if it has the folder, and else in the one that has.
func (m method[In, Out]) call(ctx context.Context, f *folder, args In) (result Out, err error) {
	run := func(records store.Records) (err error) {
		result, err = m.run(records, ctx, args)
		return err
	}
	err = retry(ctx, f.dir, func() error {
		err := f.withOwn(run)
		if errors.Is(err, errNoOwner) {
			result, err = send[Out](ctx, &f.client, m.name, args)
		}
		if !errors.Is(err, errNoOwner) {
			return err
		}
		if err := f.acquire(); err != nil {
			return err
		}
		return f.withOwn(run)
	})
	return result, err
}

func (f *folder) withOwn(use func(store.Records) error) error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	switch {
	case f.closed:
		return fs.ErrClosed
	case f.own == nil:
		return errNoOwner
	}
	return use(f.own.Store)
}

// acquire makes this process the owner, unless another has the folder or has just asked for it.
func (f *folder) acquire() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.own != nil || f.closed || time.Since(f.yielded) < headStart {
		return nil
	}
	s, err := store.Open(f.dir, false)
	if errors.Is(err, store.ErrInUse) {
		return nil
	}
	if err == nil {
		f.own = serve(s, f.dir, f.yield)
	}
	return err
}

func (f *folder) yield() {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = f.release() // what was written is durable, and a fault of the folder reaches the claimant as it opens it
	f.yielded = time.Now()
}

func (f *folder) release() error {
	own := f.own
	if own == nil {
		return nil
	}
	f.own = nil
	return own.Close()
}

func (f *folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	f.client.close()
	return f.release()
}

// retry makes attempts until one ends with anything but errNoOwner.
func retry(ctx context.Context, dir string, attempt func() error) error {
	for began := time.Now(); time.Since(began) < patience; {
		if err := attempt(); !errors.Is(err, errNoOwner) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(retryEvery):
		}
	}
	return fmt.Errorf("%s: %w, and the process that has it does not answer on %s; stop that process and try again",
		dir, store.ErrInUse, socketPath(dir))
}
