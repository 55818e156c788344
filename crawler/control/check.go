package control

import (
	"context"
	"errors"

	"github.com/forage/forage/store"
)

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

// Check is store.Check for a crawl that is not open, however damaged its files are.
func Check(ctx context.Context, at Location) (store.Damage, error) {
	return examine(ctx, at, store.Check, func(ctx context.Context, dir string) (store.Damage, error) {
		survivors, err := store.Salvage(ctx, dir)
		if err != nil {
			return store.Damage{}, err
		}
		return survivors.Damage(), survivors.Close()
	})
}

// Repair is store.Repair for a crawl that is not open, however damaged its files are.
func Repair(ctx context.Context, at Location) (store.Damage, error) {
	return examine(ctx, at, store.Repair, store.Rebuild)
}

func examine(
	ctx context.Context, at Location,
	ifOpen func(context.Context, store.Store) (store.Damage, error),
	ifRefused func(context.Context, string) (store.Damage, error),
) (store.Damage, error) {
	crawl, err := Own(ctx, at, false)
	if at.URL == "" && errors.Is(err, store.ErrDamaged) {
		return ifRefused(ctx, at.Dir)
	} else if err != nil {
		return store.Damage{}, err
	}
	damage, err := ifOpen(ctx, crawl)
	return damage, errors.Join(err, crawl.Close())
}
