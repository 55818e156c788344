package store

import (
	"context"
	"errors"

	"github.com/forage/forage/store/internal/disk"
	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/local"
)

// The errors that callers tell apart. Each comes wrapped in a message that names the place and what to do.
var (
	ErrInUse       = kv.ErrInUse       // another process has the folder open
	ErrNoCrawl     = kv.ErrNoCrawl     // the place is empty, and create was not asked for
	ErrNotACrawl   = kv.ErrNotACrawl   // the place holds something else, which is left untouched
	ErrNewerFormat = kv.ErrNewerFormat // a newer Forage wrote the crawl
	ErrDiskFull    = kv.ErrDiskFull    // nothing was written; the same call works once there is room
	ErrClosed      = kv.ErrClosed
	ErrStaleModel  = errors.New("the crawl already has as new a model")
)

// crawl is the one Store: the rules of a crawl, over any backend.
type crawl struct{ backend kv.Backend }

// Open opens the crawl in a folder, on Badger, and owns the folder until Close.
// With create, it starts a crawl if the folder is new or empty.
func Open(dir string, create bool) (Store, error) {
	rows, err := disk.Open(dir, create)
	if err != nil {
		return nil, err
	}
	return New(local.New(rows, offers)), nil
}

// Erase empties the crawl in a folder that no process has open. Other files in the folder stay.
func Erase(dir string) error { return disk.Erase(dir) }

// Memory gives an empty crawl that lives in memory. It starts no goroutine.
func Memory() Store { return New(local.New(new(local.Memory), offers)) }

// New gives the crawl that a backend holds. It is for package postgres; others call Open, Memory or postgres.Open.
func New(backend kv.Backend) Store { return &crawl{backend} }

func (c *crawl) Counts(ctx context.Context) (Counts, error) {
	return view(ctx, c, func(t *txn) Counts { return *t.counts() })
}

func (c *crawl) Close() error { return c.backend.Close() }
