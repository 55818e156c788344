package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Damage is what a crawl has lost.
type Damage struct {
	Pages []string `json:"pages"` // the URLs of pages that cannot be read
	Model bool     `json:"model"` // the model cannot be read
	Other []string `json:"other"` // all else, a phrase each
}

// Any reports whether anything is lost.
func (d *Damage) Any() bool { return len(d.Pages) > 0 || d.Model || len(d.Other) > 0 }

func (d *Damage) note(format string, args ...any) {
	d.Other = append(d.Other, fmt.Sprintf(format, args...))
}

// Survivors is the records of a crawl less the pages and the model that cannot be read, which are absent where they
// would fail with ErrDamaged. Whoever uses it must tell the user of Damage afterwards.
type Survivors struct {
	Records

	mu     sync.Mutex
	damage Damage
}

// Damage is all that was found missing so far.
func (s *Survivors) Damage() Damage {
	s.mu.Lock()
	defer s.mu.Unlock()
	damage := s.damage
	damage.Pages = slices.Compact(slices.Sorted(slices.Values(damage.Pages)))
	return damage
}

// Model implements Records.
func (s *Survivors) Model(ctx context.Context) (version int, data []byte, err error) {
	version, data, err = s.Records.Model(ctx)
	if !errors.Is(err, ErrDamaged) {
		return version, data, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.damage.Model = true
	return 0, nil, nil
}

// Pages implements Records.
func (s *Survivors) Pages(ctx context.Context, ids []ID, parts Parts) ([]Record, error) {
	records, err := s.Records.Pages(ctx, ids, parts)
	if !errors.Is(err, ErrDamaged) {
		return records, err
	}
	heads, err := s.Records.Pages(ctx, ids, 0)
	if err != nil {
		return nil, err
	}
	records = make([]Record, len(ids))
	for i := range ids {
		one, err := s.Records.Pages(ctx, ids[i:i+1], parts)
		switch {
		case err == nil:
			records[i] = one[0]
		case errors.Is(err, ErrDamaged):
			s.mu.Lock()
			s.damage.Pages = append(s.damage.Pages, heads[i].Page.URL)
			s.mu.Unlock()
		default:
			return nil, err
		}
	}
	return records, nil
}

// ScanPages implements Records.
func (s *Survivors) ScanPages(ctx context.Context, after uint64, limit int, parts Parts) ([]Record, error) {
	records, err := s.Records.ScanPages(ctx, after, limit, parts)
	if !errors.Is(err, ErrDamaged) {
		return records, err
	}
	heads, err := s.Records.ScanPages(ctx, after, limit, 0)
	if err != nil || len(heads) == 0 {
		return nil, err
	}
	ids := make([]ID, len(heads))
	for i := range heads {
		ids[i] = heads[i].Page.ID
	}
	if records, err = s.Pages(ctx, ids, parts); err != nil {
		return nil, err
	}
	if records = slices.DeleteFunc(records, func(r Record) bool { return r.Page.Seq == 0 }); len(records) > 0 {
		return records, nil
	}
	return s.ScanPages(ctx, heads[len(heads)-1].Page.Seq, limit, parts) // None would mean the end.
}
