package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/disk"
	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/local"
)

// Repair is Check, and then makes the crawl whole again: it drops what cannot be read, queues the lost pages, and finds
// lost links again in the pages that it has. A lost model is left to be trained. No worker may be at work.
func Repair(ctx context.Context, s Store) (Damage, error) {
	if workers, err := s.Workers(ctx); err != nil {
		return Damage{}, err
	} else if len(workers) > 0 {
		return Damage{}, errAtWork
	}
	found, err := s.rules().mend(ctx)
	if err == nil && found.unreadable[kv.Links] > 0 {
		err = s.rules().findLinksAgain(ctx)
	}
	if err != nil {
		return Damage{}, err
	}
	return found.damage, nil
}

// Salvage gives all that can be read of a folder that Open refuses with ErrDamaged. It changes nothing there.
func Salvage(ctx context.Context, dir string) (*Survivors, error) {
	rows, c, damage, err := salvage(ctx, dir, false)
	if err != nil {
		return nil, err
	}
	rows.Start()
	return &Survivors{Records: c, damage: damage}, nil
}

// Rebuild is Repair for a folder that Open refuses with ErrDamaged. Until it is done, the folder stays as it was.
func Rebuild(ctx context.Context, dir string) (Damage, error) {
	rows, c, damage, err := salvage(ctx, dir, true)
	if err != nil {
		return Damage{}, err
	}
	if err := c.findLinksAgain(ctx); err != nil {
		return Damage{}, errors.Join(err, c.Close())
	}
	return damage, rows.Adopt()
}

func salvage(ctx context.Context, dir string, replace bool) (*disk.DB, *crawl, Damage, error) {
	rows, problems, err := disk.Salvage(dir, replace)
	if err != nil {
		return nil, nil, Damage{}, err
	}
	c := &crawl{local.New(rows, offers)}
	found, err := c.mend(ctx)
	if err != nil {
		return nil, nil, Damage{}, errors.Join(err, c.Close())
	}
	damage := found.damage
	if damage.Other = append(problems, damage.Other...); !damage.Any() {
		damage.note("some labels or settings could be read only from their spare copy")
	}
	return rows, c, damage, nil
}

// mend writes the fixes of an audit.
func (c *crawl) mend(ctx context.Context) (*audit, error) {
	found, err := view(ctx, c, func(t *txn) *audit { return newAudit(ctx, t) })
	if err != nil || len(found.fixes.Rows) == 0 {
		return found, err
	}
	last := map[string]kv.Row{} // A row that is dropped may be written anew.
	for _, row := range found.fixes.Rows {
		last[string(row.Key)] = row
	}
	err = c.backend.Update(ctx, func(kv.Tx) (kv.Changes, error) {
		changes := kv.Changes{Offers: found.fixes.Offers, Durable: true}
		for _, row := range last {
			changes.Rows = append(changes.Rows, row)
		}
		return changes, nil
	})
	for seqs := range slices.Chunk(found.lostPages, step) {
		if err == nil {
			err = c.update(ctx, func(t *txn) {
				for _, seq := range seqs {
					t.checkCopies(seq, time.Now())
				}
			})
		}
	}
	return found, err
}

// foundAgainScore is that of a link that a repair queues. A crawl judges each link again before it fetches it.
const foundAgainScore = 0.001

// findLinksAgain queues the links that stored pages lead to and the crawl no longer knows.
func (c *crawl) findLinksAgain(ctx context.Context) error {
	for after := uint64(0); ; {
		records, err := c.ScanPages(ctx, after, bulkyStep, WithFeatures)
		if err != nil || len(records) == 0 {
			return err
		}
		after = records[len(records)-1].Page.Seq
		err = c.update(ctx, func(t *txn) {
			for i := range records {
				t.wantChains(records[i].Features.Out)
				t.findLinksOn(records[i])
			}
		})
		if err != nil {
			return err
		}
	}
}

func (t *txn) findLinksOn(r Record) {
	unknown := map[ID]bool{}
	for _, id := range r.Features.Out {
		if t.link(id).URL == "" {
			unknown[id] = true
		}
	}
	if len(unknown) == 0 {
		return
	}
	whole := []Record{r}
	t.complete(whole, WithResponse)
	p := &r.Page
	for _, link := range whole[0].Response.Doc(p.URL).Links {
		if id := IDOf(link.URL); unknown[id] {
			l := t.discover(id, link.URL, p.Depth+1)
			t.refer(l, &Referral{
				From: p.ID, Source: extract.InLink{URL: p.URL, Title: p.Title, Anchor: link.Anchor},
				Relevance: p.Verdict.Relevance, Path: link.Path, Region: link.Region, NoFollow: link.NoFollow,
			})
			l.State, l.Score = Queued, foundAgainScore
		}
	}
}
