// Package control is how everything but the engine works with a crawl. It opens one wherever it lives, says how it
// stands, and records labels.
//
// All that goes through the crawl's records alone, so it works alike beside a running crawl and without one.
package control

import (
	"context"
	"errors"

	"github.com/forage/forage/crawler/control/internal/remote"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/postgres"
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
	return remote.Own(ctx, at.Dir, create)
}

// Open opens a crawl for a command, whether or not it is running.
func Open(ctx context.Context, at Location) (store.Records, error) {
	if at.URL != "" {
		return postgres.Open(ctx, at.URL, false)
	}
	return remote.Open(ctx, at.Dir)
}

// OpenSurvivors is Open for a caller that only reads, and wants what can be read of a crawl that is damaged.
func OpenSurvivors(ctx context.Context, at Location) (*store.Survivors, error) {
	records, err := Open(ctx, at)
	if at.URL == "" && errors.Is(err, store.ErrDamaged) {
		return store.Salvage(ctx, at.Dir)
	} else if err != nil {
		return nil, err
	}
	return &store.Survivors{Records: records}, nil
}

// Check is store.Check, or store.Repair, for a crawl that is not open, however damaged its files are.
func Check(ctx context.Context, at Location, repair bool) (store.Damage, error) {
	crawl, err := Own(ctx, at, false)
	switch unopenable := at.URL == "" && errors.Is(err, store.ErrDamaged); {
	case unopenable && repair:
		return store.Rebuild(ctx, at.Dir)
	case unopenable:
		survivors, err := store.Salvage(ctx, at.Dir)
		if err != nil {
			return store.Damage{}, err
		}
		return survivors.Damage(), survivors.Close()
	case err != nil:
		return store.Damage{}, err
	}
	examine := store.Check
	if repair {
		examine = store.Repair
	}
	damage, err := examine(ctx, crawl)
	return damage, errors.Join(err, crawl.Close())
}
