package control

import (
	"context"
	"errors"
	"io/fs"
	"reflect"
	"sync"
	"time"

	"github.com/forage/forage/store"
)

// folder is a crawl's folder as a command sees it. Each call goes to whichever process owns the folder at the time,
// and if none does, this one becomes the owner. Every method of store.Records may be repeated without harm, so a call
// that loses its owner is made again.
type folder struct {
	dir   string
	conns pool

	mu      sync.RWMutex    // read-held during a call on own
	own     *owner          // nil unless this process has the folder
	claimed <-chan struct{} // open while a crawl is taking the folder over
	closed  bool
}

// call calls a method of store.Records, and fills the values that results point to.
func (f *folder) call(ctx context.Context, method string, args []any, results ...any) error {
	for began := time.Now(); ; {
		if done, err := f.callOwn(ctx, method, args, results); done {
			return err
		}
		if done, err := f.callOwner(ctx, method, args, results); done {
			return err
		}
		err := f.acquire()
		if errors.Is(err, store.ErrInUse) {
			err = pause(ctx, f.dir, began)
		}
		if err != nil {
			return err
		}
	}
}

func (f *folder) callOwn(ctx context.Context, method string, args, results []any) (done bool, err error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.closed {
		return true, fs.ErrClosed
	}
	if f.own == nil {
		return false, nil
	}
	values, err := invoke(ctx, f.own.Store, method, args)
	for i, v := range values {
		reflect.ValueOf(results[i]).Elem().Set(reflect.ValueOf(v))
	}
	return true, err
}

func (f *folder) callOwner(ctx context.Context, method string, args, results []any) (done bool, err error) {
	c := f.conns.take()
	if c == nil {
		if c, err = dial(f.dir); err != nil {
			return false, nil
		}
	}
	err = c.call(ctx, method, args, results)
	if !errors.Is(err, errHungUp) {
		f.conns.put(c)
		return true, err
	}
	_ = c.Close()
	f.conns.close()
	for _, partial := range results {
		reflect.ValueOf(partial).Elem().SetZero()
	}
	return ctx.Err() != nil, ctx.Err()
}

// acquire makes this process the owner, or fails with store.ErrInUse.
func (f *folder) acquire() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.own != nil || f.closed {
		return nil
	}
	if f.claimed != nil {
		select {
		case <-f.claimed:
		default:
			return store.ErrInUse
		}
	}
	s, err := store.Open(f.dir, false)
	if err == nil {
		f.own = serve(s, f.dir, f.yield)
	}
	return err
}

func (f *folder) yield(until <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.claimed = until
	_ = f.release() // what was written is durable, and a fault of the folder reaches the claimant as it opens it
}

func (f *folder) release() error {
	if f.own == nil {
		return nil
	}
	own := f.own
	f.own = nil
	return own.Close()
}

func (f *folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	f.conns.close()
	return f.release()
}

func (f *folder) Counts(ctx context.Context) (counts store.Counts, err error) {
	err = f.call(ctx, "Counts", nil, &counts)
	return counts, err
}

func (f *folder) Sites(ctx context.Context, limit int) (sites []store.Site, err error) {
	err = f.call(ctx, "Sites", []any{limit}, &sites)
	return sites, err
}

func (f *folder) Workers(ctx context.Context) (workers []store.Worker, err error) {
	err = f.call(ctx, "Workers", nil, &workers)
	return workers, err
}

func (f *folder) Paces(ctx context.Context, hosts []string) (paces []store.Pace, err error) {
	err = f.call(ctx, "Paces", []any{hosts}, &paces)
	return paces, err
}

func (f *folder) Links(ctx context.Context, ids []store.ID) (links []store.Link, err error) {
	err = f.call(ctx, "Links", []any{ids}, &links)
	return links, err
}

func (f *folder) ScanLinks(ctx context.Context, scan store.LinkScan) (links []store.Link, next store.ID, err error) {
	err = f.call(ctx, "ScanLinks", []any{scan}, &links, &next)
	return links, next, err
}

func (f *folder) Queue(ctx context.Context, host string, limit int) (links []store.Link, err error) {
	err = f.call(ctx, "Queue", []any{host, limit}, &links)
	return links, err
}

func (f *folder) InLinks(ctx context.Context, ids []store.ID) (sources [][]store.ID, err error) {
	err = f.call(ctx, "InLinks", []any{ids}, &sources)
	return sources, err
}

func (f *folder) Add(ctx context.Context, additions []store.Addition) (added []store.Added, err error) {
	err = f.call(ctx, "Add", []any{additions}, &added)
	return added, err
}

func (f *folder) Pages(ctx context.Context, ids []store.ID, parts store.Parts) (records []store.Record, err error) {
	err = f.call(ctx, "Pages", []any{ids, parts}, &records)
	return records, err
}

func (f *folder) ScanPages(ctx context.Context, after uint64, limit int, parts store.Parts) (records []store.Record, err error) {
	err = f.call(ctx, "ScanPages", []any{after, limit, parts}, &records)
	return records, err
}

func (f *folder) Revise(ctx context.Context, revisions []store.Revision) error {
	return f.call(ctx, "Revise", []any{revisions})
}

func (f *folder) Labels(ctx context.Context) (labels []store.Label, err error) {
	err = f.call(ctx, "Labels", nil, &labels)
	return labels, err
}

func (f *folder) LabelsOf(ctx context.Context, ids []store.ID) (labels []store.Label, err error) {
	err = f.call(ctx, "LabelsOf", []any{ids}, &labels)
	return labels, err
}

func (f *folder) PutLabels(ctx context.Context, labels []store.Label) error {
	return f.call(ctx, "PutLabels", []any{labels})
}

func (f *folder) Examples(ctx context.Context, after store.ID, limit int) (examples []store.Example, err error) {
	err = f.call(ctx, "Examples", []any{after, limit}, &examples)
	return examples, err
}

func (f *folder) PutExamples(ctx context.Context, examples []store.Example) error {
	return f.call(ctx, "PutExamples", []any{examples})
}

func (f *folder) Model(ctx context.Context) (version int, data []byte, err error) {
	err = f.call(ctx, "Model", nil, &version, &data)
	return version, data, err
}

func (f *folder) PutModel(ctx context.Context, version int, data []byte) error {
	return f.call(ctx, "PutModel", []any{version, data})
}

func (f *folder) Note(ctx context.Context, name string) (value []byte, err error) {
	err = f.call(ctx, "Note", []any{name}, &value)
	return value, err
}

func (f *folder) PutNote(ctx context.Context, name string, value []byte) error {
	return f.call(ctx, "PutNote", []any{name, value})
}
