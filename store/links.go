package store

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/forage/forage/store/internal/kv"
)

func (c *crawl) Links(ctx context.Context, ids []ID) ([]Link, error) {
	return view(ctx, c, func(t *txn) []Link { return t.wholeLinks(ids) })
}

func (t *txn) wholeLinks(ids []ID) []Link {
	keys := make([][]byte, len(ids))
	for i, id := range ids {
		keys[i] = numberKey(kv.Links, id)
	}
	links := make([]Link, len(ids))
	for i, value := range t.get(keys) {
		if links[i].ID = ids[i]; value != nil {
			links[i] = t.decodeLink(kv.Row{Key: keys[i], Value: value})
		}
	}
	return links
}

func (t *txn) decodeLink(row kv.Row) Link {
	l := decode(&t.loader, row, readWholeLink)
	l.ID = lastID(row.Key)
	return l
}

func (c *crawl) ScanLinks(ctx context.Context, scan LinkScan) (links []Link, next ID, err error) {
	limit := scan.Limit
	if limit <= 0 {
		limit = step
	}
	links, err = view(ctx, c, func(t *txn) (links []Link) {
		rows := t.scan(above(kv.Links, scan.After, limit))[0]
		if next = 0; len(rows) == limit {
			next = lastID(rows[limit-1].Key)
		}
		for _, row := range rows {
			if len(scan.States) == 0 || slices.Contains(scan.States, State(row.Value[0])) {
				links = append(links, t.decodeLink(row))
			}
		}
		return links
	})
	return links, next, err
}

// Sweep judges outside the writer's turn, and takes one only for the links that moved.
func (c *crawl) Sweep(ctx context.Context, scan LinkScan, rank Ranker) (ID, error) {
	if len(scan.States) == 0 {
		scan.States = []State{Queued, Outside, Trap}
	}
	links, next, err := c.ScanLinks(ctx, scan)
	if err != nil {
		return 0, err
	}
	var moves []move
	var urls []string
	for i := range links {
		l := &links[i]
		if !l.State.sweepable() {
			continue
		}
		state, reason, score := l.State, l.Reason, l.Score
		rank(l)
		if same := l.State == state && l.Reason == reason; !same || matters(score, l.Score) {
			moves = append(moves, move{newScore{l.ID, score, l.Score}, l.URL, same && state == Queued})
			urls = append(urls, l.URL)
		}
	}
	if len(moves) == 0 {
		return next, nil
	}
	return next, c.update(ctx, func(t *txn) {
		t.meet("", nil, slices.Values(urls), false)
		own := t.sendScores(moves)
		for _, id := range own {
			t.links.want(id)
		}
		for _, id := range own {
			if l := t.link(id); l.State.sweepable() {
				t.links.edit(id)
				t.rank(l, rank)
			}
		}
	})
}

// sweepable includes File, since a kind of file that was only listed may since have become readable.
func (s State) sweepable() bool { return s.Open() || s == File }

// move is a link that a sweep has ranked otherwise.
type move struct {
	newScore
	url       string
	onlyScore bool // it stays in the queue
}

// matters reports whether a score moved far enough to be worth three writes: by a tenth, or across 1.
func matters(a, b float32) bool {
	low, high := min(a, b), max(a, b)
	return !(high-low <= max(high/10, 0.001)) || high > 1 && low != high
}

func (c *crawl) Queue(ctx context.Context, host string, limit int) ([]Link, error) {
	return view(ctx, c, func(t *txn) []Link {
		if host == "" && limit > 0 {
			return t.queued(t.bestOfAll(limit))
		}
		return t.queued(t.scan(queueOf(host, limit))[0])
	})
}

func queueOf(host string, limit int) kv.Range {
	return kv.Range{Prefix: hashKey(kv.Queue, host), Limit: max(limit, 0)}
}

func (c *crawl) Queues(ctx context.Context, hosts []string, limit int) ([][]Link, error) {
	ranges := make([]kv.Range, len(hosts))
	for i, host := range hosts {
		ranges[i] = queueOf(host, limit)
	}
	return view(ctx, c, func(t *txn) [][]Link {
		found := t.scan(ranges...)
		links := t.queued(slices.Concat(found...))
		queues := make([][]Link, len(hosts))
		for i, rows := range found {
			queues[i] = slices.Clip(links[:len(rows)])
			links = links[len(rows):]
		}
		return queues
	})
}

// queued gives the links that rows of the Queue table stand for.
func (t *txn) queued(rows []kv.Row) []Link {
	ids := make([]ID, len(rows))
	for i, row := range rows {
		ids[i] = lastID(row.Key)
	}
	return t.wholeLinks(ids)
}

// bestOfAll merges the hosts' queues, best host first, until no other host can have a better link.
func (t *txn) bestOfAll(limit int) (best []kv.Row) {
	hosts := t.hostsWhere(func(h *hostRow) bool { return h.queued > 0 })
	slices.SortFunc(hosts, func(a, b hostRow) int { return cmp.Compare(b.best, a.best) })
	for group := range slices.Chunk(hosts, 64) {
		if len(best) == limit && queueScore(best[limit-1].Key) > group[0].best {
			break
		}
		ranges := make([]kv.Range, len(group))
		for i, h := range group {
			ranges[i] = queueOf(h.Host, limit)
		}
		best = append(best, slices.Concat(t.scan(ranges...)...)...)
		if len(best) >= limit {
			sortQueue(best)
			best = best[:limit]
		}
	}
	sortQueue(best)
	return best
}

func sortQueue(rows []kv.Row) {
	slices.SortFunc(rows, func(a, b kv.Row) int { return bytes.Compare(a.Key[kv.QueuePrefixSize:], b.Key[kv.QueuePrefixSize:]) })
}

func (c *crawl) InLinks(ctx context.Context, ids []ID) ([][]ID, error) {
	return view(ctx, c, func(t *txn) [][]ID {
		graph := t.incoming(ids)
		sources := make([][]ID, len(ids))
		for i, id := range ids {
			sources[i] = graph.sources(id)
		}
		return sources
	})
}
