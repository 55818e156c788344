// Package control is how everything but the engine works with a crawl: it opens one wherever it lives, and answers
// status, export, label, add, explain, similar and hubs, and the dashboard's questions.
//
// Only one process can open a crawl's folder. That process serves the records on a socket inside the folder, and the
// others do their own work on top of them, so an export costs a running crawl no more than its reads. A crawl takes
// the folder from a command, and a command takes it back when the crawl ends; neither is noticed by the caller.
package control

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/postgres"
)

// While a folder's owner starts or stops, it holds the folder and does not answer. Others try again at this interval,
// for as long as the recovery of a large folder may take.
const (
	retryEvery = 20 * time.Millisecond
	patience   = time.Minute
)

// Location is where a crawl lives: in the PostgreSQL database at URL, or else in the folder Dir.
type Location struct {
	Dir string
	URL string
}

// Own opens a crawl for the process that runs or copies it, and serves a folder's records to other processes until
// Close. It fails with store.ErrInUse if another process has called Own on the folder.
func Own(ctx context.Context, at Location, create bool) (store.Store, error) {
	if at.URL != "" {
		return postgres.Open(ctx, at.URL, create)
	}
	// A command that gave up the folder keeps off it for as long as the connection that asked stays open.
	var claims pool
	defer claims.close()

	for began := time.Now(); ; {
		s, inUse := store.Open(at.Dir, create)
		if inUse == nil {
			return serve(s, at.Dir, nil), nil
		}
		if !errors.Is(inUse, store.ErrInUse) {
			return nil, inUse
		}
		if c, err := dial(at.Dir); err == nil {
			err = c.call(ctx, claim, nil, nil)
			claims.put(c)
			if errors.Is(err, store.ErrInUse) {
				return nil, inUse
			}
		}
		if err := pause(ctx, at.Dir, began); err != nil {
			return nil, err
		}
	}
}

// Open opens a crawl for a command, whether or not it is running.
func Open(ctx context.Context, at Location) (store.Records, error) {
	if at.URL != "" {
		return postgres.Open(ctx, at.URL, false)
	}
	f := &folder{dir: at.Dir}
	if _, err := f.Note(ctx, store.NoteStop); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// pause waits before the next attempt on a folder, unless the attempts have gone on too long.
func pause(ctx context.Context, dir string, began time.Time) error {
	if time.Since(began) > patience {
		return fmt.Errorf("%s: %w, and the process that has it does not answer on %s; stop that process and try again",
			dir, store.ErrInUse, socketPath(dir))
	}
	return sleep(ctx, retryEvery)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
