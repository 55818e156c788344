package store

import (
	"context"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// txn is one transaction's picture of the crawl. The rules edit links and pages; all that derives from links (the
// queue, the hosts' rows, the counts) is brought into line in one place, when the transaction ends.
type txn struct {
	loader
	out output

	links     table[ID, linkRow]
	pages     table[uint64, Page]
	outs      table[uint64, []ID]
	prints    table[printKey, bucket]
	hosts     table[string, hostRow]
	sites     table[string, Site]
	meta      table[string, Counts]
	examples  table[ID, []byte]
	edges     map[edge]edgeKind // to write
	bulkEdges []edge            // likewise, and with no row of their own
	judging   []*linkRow        // open links whose evidence changed
	mail      mail
	unmerged  int // rows of letters written, less those deleted
}

func newTxn(reader kv.Reader) *txn {
	t := &txn{loader: loader{reader: reader}, edges: map[edge]edgeKind{}}
	t.links = newTable(&t.loader, func(id ID) []byte { return numberKey(kv.Links, id) }, readLinkRow)
	t.pages = newTable(&t.loader, func(seq uint64) []byte { return numberKey(kv.Pages, seq) }, readPage)
	t.outs = newTable(&t.loader, func(seq uint64) []byte { return numberKey(kv.Features, seq) }, readOut)
	t.prints = newTable(&t.loader, printKey.key, readBucket)
	t.hosts = newTable(&t.loader, func(name string) []byte { return hashKey(kv.Hosts, name) }, readHost)
	t.sites = newTable(&t.loader, func(name string) []byte { return hashKey(kv.Sites, name) }, readSite)
	t.meta = newTable(&t.loader, func(name string) []byte { return nameKey(kv.Meta, name) }, readCounts)
	t.examples = newTable(&t.loader, func(id ID) []byte { return numberKey(kv.Examples, id) }, (*wire.Reader).Rest)
	return t
}

// view gives the result of read on one consistent state.
func view[T any](ctx context.Context, c *crawl, read func(*txn) T) (result T, err error) {
	err = c.backend.View(ctx, func(r kv.Reader) error {
		t := newTxn(r)
		result = read(t)
		return t.err
	})
	if err != nil {
		var none T
		return none, err
	}
	return result, nil
}

// update stores what change does, whole or not at all. change may run more than once.
func (c *crawl) update(ctx context.Context, change func(*txn)) error {
	return c.backend.Update(ctx, changesOf(change))
}

// updateAside is update for a small change that must not wait behind a large one.
func (c *crawl) updateAside(ctx context.Context, change func(*txn)) error {
	if sharer, ok := c.backend.(kv.Sharer); ok {
		return sharer.UpdateAside(ctx, changesOf(change))
	}
	return c.update(ctx, change)
}

func changesOf(change func(*txn)) func(kv.Tx) (kv.Changes, error) {
	return func(tx kv.Tx) (kv.Changes, error) {
		t := newTxn(tx)
		t.meta.want(metaCounts)
		change(t)
		t.finish()
		return t.out.Changes, t.err
	}
}

// counts gives the counts to read, and editCounts to change.
func (t *txn) counts() *Counts {
	c := t.meta.get(metaCounts)
	if c.States == nil {
		*c = noCounts()
	}
	return c
}

func (t *txn) editCounts() *Counts {
	t.meta.edit(metaCounts)
	return t.counts()
}

func (t *txn) editHost(name string) *hostRow {
	h := t.hosts.edit(name)
	h.Host = name
	return h
}

func (t *txn) editSite(name string) *Site {
	s := t.sites.edit(name)
	s.Name = name
	return s
}

func siteOf(url string) string { return extract.Site(extract.Host(url)) }

// settle brings the queue, what is due, the hosts and the counts into line with the edited links.
func (t *txn) settle() {
	t.closeMail()
	for _, s := range t.links.edited {
		if l := &s.value; l.State == Queued || l.before.state == Queued {
			t.hosts.want(extract.Host(l.URL))
		}
	}
	for _, s := range t.links.edited {
		l := &s.value
		if !(l.Score > 0) { // Not a number, too.
			l.Score = 0
		}
		before, after := l.before, l.standing()
		if before == after {
			continue
		}
		l.before = after
		counts := t.editCounts()
		counts.countLink(before, -1)
		counts.countLink(after, 1)
		t.requeue(l, before, after)
		t.moveDue(l.ID, before.due, after.due)
		if before.state == Failed {
			t.editSite(siteOf(l.URL)).Failed--
		}
		if after.state == Failed {
			t.editSite(siteOf(l.URL)).Failed++
		}
	}
}

// requeue moves a link's entry in its host's queue.
func (t *txn) requeue(l *linkRow, before, after standing) {
	was, is := before.state == Queued, after.state == Queued
	if !was && !is || was && is && before.score == after.score && before.depth == after.depth {
		return
	}
	name := extract.Host(l.URL)
	host, counts := t.editHost(name), t.editCounts()
	host.changed = true
	if was {
		t.out.set(queueKey(name, before.score, before.depth, l.ID), nil)
		if host.queued--; host.queued == 0 {
			host.best = 0
			counts.Hosts--
		}
	}
	if is {
		t.out.set(queueKey(name, after.score, after.depth, l.ID), []byte(kv.Present))
		host.best = max(host.best, after.score)
		if host.queued++; host.queued == 1 {
			counts.Hosts++
		}
	}
}

// moveDue moves a link's row in the Due table.
func (t *txn) moveDue(id ID, before, after int64) {
	if before != after && before != 0 {
		t.out.set(dueKey(before, id), nil)
	}
	if before != after && after != 0 {
		t.out.set(dueKey(after, id), []byte(kv.Present))
	}
}

// finish turns all edits into rows.
func (t *txn) finish() {
	t.settle()
	for _, s := range t.links.edited {
		if s.value.State != Unknown {
			t.out.encode(s.key, func(w *wire.Writer) { s.value.put(w) })
		}
	}
	t.saveEdges()
	t.pages.save(&t.out, func(w *wire.Writer, p *Page) {
		if p.Seq != 0 {
			putPage(w, p)
		}
	})
	t.prints.save(&t.out, putBucket)
	t.hosts.save(&t.out, putHost)
	t.sites.save(&t.out, putSite)
	t.examples.save(&t.out, func(w *wire.Writer, value *[]byte) { *w = append(*w, *value...) })
	t.meta.save(&t.out, putCounts)
	for _, s := range t.hosts.edited {
		t.out.Offers = append(t.out.Offers, s.value.offer())
	}
}
