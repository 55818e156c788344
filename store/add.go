package store

import (
	"context"
	"slices"
)

// maxAdditions is how many additions share a transaction.
const maxAdditions = 10_000

func (c *crawl) Add(ctx context.Context, additions []Addition) ([]Added, error) {
	all := make([]Added, 0, len(additions))
	for group := range slices.Chunk(additions, maxAdditions) {
		var added []Added
		if err := c.update(ctx, func(t *txn) { added = t.add(group) }); err != nil {
			return nil, err
		}
		all = append(all, added...)
	}
	return all, nil
}

func (t *txn) add(additions []Addition) []Added {
	t.out.Durable = true
	ids := make([]ID, len(additions))
	for i, a := range additions {
		ids[i] = IDOf(a.URL)
	}
	t.wantChains(ids)
	added := make([]Added, len(additions))
	var nearer []*linkRow
	for i, a := range additions {
		if a.Withdraw && a.Seed {
			t.unseed(t.follow(t.link(ids[i])), a.Score)
			continue
		}
		if a.Withdraw {
			t.withdraw(t.link(ids[i]), a.Score)
			continue
		}
		if a.Again {
			t.askAgain(t.link(ids[i]), a)
			continue
		}
		depth := 0
		if a.Example {
			depth = Unreached
		}
		l := t.follow(t.discover(ids[i], a.URL, depth))
		if l == nil {
			added[i].Before = Redirected
			continue
		}
		added[i].Before = l.State
		if a.Referral != nil && !l.State.Open() {
			continue
		} else if a.Referral != nil {
			t.refer(l, a.Referral)
		}
		if a.Seed && !l.Seed {
			t.setSeed(l, true)
		}
		named := a.Seed || a.Given > 0
		if added[i].Gone = a.Given > 0 && t.hasGonePage(l); added[i].Gone {
			t.enqueue(l, Addition{Score: ScoreRevisit})
		} else if l.State.Open() || l.State == Failed || l.State == Withheld && named {
			if !l.State.Open() {
				l = t.stepBack(t.link(ids[i]), l)
			}
			t.enqueue(l, a)
		}
		if (a.Seed || l.State == Queued) && t.reach(l, depth) {
			nearer = append(nearer, l)
		}
		if l.State == Stored && l.Seq != 0 && a.Given > 0 {
			added[i].Raised = t.raise(*t.outs.get(l.Seq), a.Given)
		}
	}
	t.carryDepth(nearer, true)
	return added
}

// stepBack undoes the last of the redirects from first to a dead end, since that one may have been mended, and returns
// the link that it began at. The end is judged afresh if it is reached again.
func (t *txn) stepBack(first, end *linkRow) *linkRow {
	if first == end {
		return end
	}
	last := first
	for IDOf(last.Target) != end.ID {
		last = t.link(IDOf(last.Target))
	}
	t.edges[edge{to: end.ID, from: last.ID}] = noEdge
	t.links.edit(end.ID)
	last.Seed, last.Target = last.Seed || end.Seed, ""
	end.State, end.Seed, end.Example, end.Tries = Outside, false, false, 0
	return last
}

func (t *txn) askAgain(l *linkRow, a Addition) {
	if l.State == Redirected {
		t.edges[edge{to: IDOf(l.Target), from: l.ID}] = noEdge
	}
	if l.State == Failed || l.State == Withheld || l.State == Redirected || l.State == Read {
		t.enqueue(l, a)
		l.Target = ""
	}
}

func (t *txn) enqueue(l *linkRow, a Addition) {
	t.links.edit(l.ID)
	if l.State != Queued {
		l.State, l.Reason, l.Score, l.Tries, l.Hops = Queued, Reason{}, 0, 0, 0
	}
	l.Sitemap = l.Sitemap || a.Sitemap && l.Seq == 0
	l.Score, l.Given, l.Example = max(l.Score, a.Score), max(l.Given, a.Given), l.Example || a.Example
}

// setSeed counts as a change of labels for a stored page, since a seed may stand for what is wanted.
func (t *txn) setSeed(l *linkRow, seed bool) {
	t.links.edit(l.ID).Seed = seed
	if l.Seq != 0 {
		t.editCounts().Labelled++
	}
}

func (t *txn) unseed(l *linkRow, score float32) {
	if l == nil || !l.Seed {
		return
	}
	t.setSeed(l, false)
	if l.State == Queued && l.Seq == 0 && !l.Example {
		l.Score = score
	}
}

func (t *txn) withdraw(l *linkRow, score float32) {
	if !l.Example {
		return
	}
	t.links.edit(l.ID).Example = false
	switch {
	case l.State != Queued || l.Seed || l.Seq != 0:
	case l.Depth == Unreached:
		l.State, l.Reason = Outside, ReasonUnreached
	default:
		l.Score = score
	}
}

// raise lifts the queued ones among the links to given, and returns how many it lifted.
func (t *txn) raise(ids []ID, given float32) (raised int) {
	t.wantChains(ids)
	for _, id := range ids {
		if l := t.follow(t.link(id)); l != nil && l.State == Queued && l.Given < given {
			t.links.edit(l.ID)
			l.Given, l.Score = given, max(l.Score, given)
			raised++
		}
	}
	return raised
}
