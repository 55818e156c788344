package store

import (
	"context"
	"errors"
	"fmt"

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
	ErrReadOnly    = kv.ErrReadOnly    // the folder may be read, and not written
	ErrDamaged     = kv.ErrDamaged     // see Check, Repair and Salvage
	errAtWork      = errors.New("workers are at work on the crawl; stop them first")
	ErrClosed      = kv.ErrClosed
	ErrOccupied    = errors.New("already holds a crawl")
	ErrPartialCopy = errors.New("holds part of a copy that has not finished")
	ErrStaleModel  = errors.New("the crawl already has as new a model")
)

// crawl is the one Store: the rules of a crawl, over any backend.
type crawl struct{ backend kv.Backend }

// Open opens the crawl in a folder, on Badger, and owns the folder until Close.
// With create, it starts a crawl if the folder is new or empty. Without, it also opens a folder that is read-only or
// on a full disk, where only writes fail. A crawl of the first release is upgraded.
func Open(dir string, create bool) (Store, error) {
	rows, err := disk.Open(dir, create)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	s, err := New(ctx, local.New(rows, offers), dir)
	if err != nil {
		return nil, err
	}
	torn, err := rows.Torn()
	if err == nil {
		err = s.rules().takeBack(ctx, torn)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	rows.Start()
	return s, nil
}

// Erase empties the crawl in a folder that no process has open. Other files in the folder stay.
func Erase(dir string) error { return disk.Erase(dir) }

// Memory gives an empty crawl that lives in memory. It starts no goroutine.
func Memory() Store { return &crawl{local.New(new(local.Memory), offers)} }

// New gives the crawl that a backend holds, or closes the backend. place names it in errors.
// It is for the store's own packages; others call Open, Memory or postgres.Open.
func New(ctx context.Context, backend kv.Backend, place string) (Store, error) {
	c := &crawl{backend}
	copying, err := view(ctx, c, func(t *txn) bool { return t.getOne(nameKey(kv.Meta, metaCopying)) != nil })
	if copying {
		err = fmt.Errorf("%s %w; unless it still runs, delete the folder, or drop the database's schema forage, and copy again", place, ErrPartialCopy)
	}
	if err != nil {
		return nil, errors.Join(err, backend.Close())
	}
	return c, nil
}

func (c *crawl) rules() *crawl { return c }

// shared reports whether the crawl is in a database, where its bytes cost more than the CPU to make them fewer.
func (c *crawl) shared() bool {
	_, shared := c.backend.(kv.Sharer)
	return shared
}

func (c *crawl) Counts(ctx context.Context) (Counts, error) {
	return view(ctx, c, func(t *txn) Counts { return *t.counts() })
}

func (c *crawl) Close() error { return c.backend.Close() }
