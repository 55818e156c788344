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
		switch first := t.link(ids[i]); {
		case a.Withdraw && a.Seed:
			t.unseed(t.follow(first), a.Score)
		case a.Withdraw:
			t.withdraw(first, a.Score)
		case a.Again:
			t.askAgain(first, a)
		default:
			added[i] = t.addLink(first, a, &nearer)
		}
	}
	t.carryDepth(nearer, true)
	return added
}

// addLink queues the end of a link's redirects, and notes it in nearer if that is a shorter way to it.
func (t *txn) addLink(first *linkRow, a Addition, nearer *[]*linkRow) Added {
	depth := 0
	if a.Example {
		depth = Unreached
	}
	l := t.follow(t.discover(first.ID, a.URL, depth))
	if l == nil {
		return Added{Before: Redirected}
	}
	added := Added{Before: l.State, Gone: a.Given > 0 && t.hasGonePage(l)}
	if a.Referral != nil {
		if !l.State.Open() {
			return added
		}
		t.refer(l, a.Referral)
	}
	if a.Seed && !l.Seed {
		t.setSeed(l, true)
	}
	switch named := a.Seed || a.Given > 0; {
	case added.Gone:
		t.enqueue(l, Addition{Score: ScoreRevisit})
	case l.State.Open():
		t.enqueue(l, a)
	case l.State == Failed, l.State == Withheld && named:
		l = t.stepBack(first, l)
		t.enqueue(l, a)
	}
	if (a.Seed || l.State == Queued) && t.reach(l, depth) {
		*nearer = append(*nearer, l)
	}
	if l.State == Stored && l.Seq != 0 && a.Given > 0 {
		added.Raised = t.raise(*t.outs.get(l.Seq), a.Given)
	}
	return added
}

// stepBack undoes the last of the redirects from first to a dead end, since that one may have been mended, and returns
// the link that it began at. The end is ranked afresh if it is reached again.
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
