package store

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// Check reads every row of a crawl, and works out again all that derives from others. It changes nothing.
func Check(ctx context.Context, s Store) (Damage, error) {
	return view(ctx, s.rules(), func(t *txn) Damage { return newAudit(ctx, t).damage })
}

// audit is a pass over a whole crawl: what is wrong with it, and the rows that would set it right.
// Its memory grows with the hosts and with the damage, and by a byte for each page.
type audit struct {
	*txn
	ctx context.Context

	damage     Damage
	fixes      output
	unreadable map[kv.Table]int
	lostPages  []uint64
	mismatched bool // some row that derives from others is wrong

	stored  Counts
	counted Counts
	whole   []bool       // by Seq: the page has all its parts
	mended  map[ID]*Link // links that the fixes replace
	hostsBy map[string]*hostRow
	sitesBy map[string]*Site
}

func newAudit(ctx context.Context, t *txn) *audit {
	t.lenient = true
	a := &audit{
		txn: t, ctx: ctx, unreadable: map[kv.Table]int{}, counted: noCounts(),
		mended: map[ID]*Link{}, hostsBy: map[string]*hostRow{}, sitesBy: map[string]*Site{},
	}
	a.stored, _ = tryDecode(t.getOne(nameKey(kv.Meta, metaCounts)), readCounts)
	a.checkModel()
	a.walk(kv.Pages, func(rows []kv.Row) {
		for some := range slices.Chunk(rows, bulkyStep) { // Each is read with its bulky parts.
			a.checkPages(some)
		}
	})
	a.walk(kv.Links, a.checkLinks)
	a.addMendedLinks()
	a.walk(kv.Queue, a.checkIndex)
	a.walk(kv.Due, a.checkIndex)
	a.checkHosts()
	a.checkSites()
	checkRows(a, kv.Labels, readLabel)
	checkRows(a, kv.Examples, readExample)
	checkRows(a, kv.Prints, readBucket)
	checkRows(a, kv.Edges, (*wire.Reader).Byte)
	checkRows(a, kv.Notes, (*wire.Reader).Byte)
	a.counted.Unmerged = checkRows(a, kv.Letters, readLetters)
	a.checkCounts()

	slices.Sort(a.damage.Pages)
	a.damage.Pages = slices.Compact(a.damage.Pages)
	if unnamed := a.stored.Pages - a.counted.Pages - len(a.damage.Pages); unnamed > 0 {
		a.damage.note("pages that are lost with their URLs: %d", unnamed)
	}
	for _, table := range slices.Sorted(maps.Keys(a.unreadable)) {
		a.damage.note("%s that cannot be read: %d", table, a.unreadable[table])
	}
	if a.mismatched && !a.damage.Any() {
		a.damage.note("its queue or its counts disagree with its links and pages")
	}
	return a
}

// tryDecode reports whether a value is there and can be read.
func tryDecode[V any](value []byte, read func(*wire.Reader) V) (v V, ok bool) {
	r := wire.Read(value)
	if decoded := read(&r); r.Err() == nil {
		return decoded, true
	}
	return v, false
}

// walk is steps that can be cancelled.
func (a *audit) walk(table kv.Table, check func([]kv.Row)) {
	a.steps(table, func(rows []kv.Row) {
		a.fail(a.ctx.Err())
		check(rows)
	})
}

// checkRows drops the rows of a table that cannot be read, and counts the others.
func checkRows[V any](a *audit, table kv.Table, read func(*wire.Reader) V) (kept int) {
	a.walk(table, func(rows []kv.Row) {
		for _, row := range rows {
			if _, ok := tryDecode(row.Value, read); ok {
				kept++
			} else {
				a.unreadable[table]++
				a.fixes.set(row.Key, nil)
			}
		}
	})
	return kept
}

func (a *audit) checkModel() {
	list := a.getOne(nameKey(kv.Meta, metaModel))
	if list == nil && a.stored.Model == 0 {
		return
	}
	hashes, listed := tryDecode(list, readHashes)
	if _, matches := a.modelOf(hashes); listed && matches && a.stored.Model > 0 {
		a.counted.Model = a.stored.Model
		return
	}
	a.damage.Model = true
	a.fixes.set(nameKey(kv.Meta, metaModel), nil)
	a.walk(kv.Model, func(pieces []kv.Row) {
		for _, piece := range pieces {
			a.fixes.set(piece.Key, nil)
		}
	})
}

func (a *audit) checkPages(rows []kv.Row) {
	const parts = 3
	pages, keys := make([]Page, len(rows)), make([][]byte, 0, parts*len(rows))
	for i, row := range rows {
		pages[i], _ = tryDecode(row.Value, readPage)
		seq := lastID(row.Key)
		keys = append(keys, numberKey(kv.Links, pages[i].ID), numberKey(kv.Features, seq), numberKey(kv.Responses, seq))
	}
	values := a.get(keys)
	for i, row := range rows {
		p, seq := &pages[i], uint64(lastID(row.Key))
		link, linked := tryDecode(values[parts*i], readWholeLink)
		if p.Seq != seq || link.Seq != 0 && link.Seq != seq { // Its link says which page is lost, if one is.
			a.dropPage(seq)
			continue
		}
		if !linked || link.Seq == 0 {
			link.ID, link.URL, link.Depth, link.Seq = p.ID, p.URL, p.Depth, seq
			link.State, link.Reason, link.Target = Stored, Reason{}, ""
			a.mended[p.ID] = &link
		}
		_, hasFeatures := tryDecode(values[parts*i+1], readFeatures)
		if _, hasResponse := tryDecode(values[parts*i+2], readResponse); hasFeatures && hasResponse {
			a.keepPage(row.Key, p)
		}
	}
}

func (a *audit) keepPage(key []byte, p *Page) {
	a.whole = append(a.whole, make([]bool, max(int(p.Seq)+1-len(a.whole), 0))...)
	a.whole[p.Seq] = true
	a.counted.countPage(p, a.site(siteOf(p.URL)), 1)
	if p.Verdict.Model > a.counted.Model { // Or no later model could revise it.
		p.Verdict.Model = 0
		a.fixes.encode(key, func(w *wire.Writer) { putPage(w, p) })
	}
}

func (a *audit) dropPage(seq uint64) {
	a.mismatched = true
	a.lostPages = append(a.lostPages, seq)
	for _, table := range []kv.Table{kv.Pages, kv.Features, kv.Responses} {
		a.fixes.set(numberKey(table, seq), nil)
	}
}

func (a *audit) checkLinks(rows []kv.Row) {
	var indexed [][]byte
	for _, row := range rows {
		l, ok := tryDecode(row.Value, readWholeLink)
		l.ID = lastID(row.Key)
		switch {
		case a.mended[l.ID] != nil:
		case !ok:
			a.unreadable[kv.Links]++
			a.fixes.set(row.Key, nil)
		case a.lacksPage(&l):
			a.mended[l.ID] = &l
		default:
			if key := a.countLink(&l); key != nil {
				indexed = append(indexed, key)
			}
		}
	}
	for i, value := range a.get(indexed) {
		if len(value) == 0 {
			a.fix(indexed[i], []byte(kv.Present))
		}
	}
}

func (a *audit) lacksPage(l *Link) bool {
	return l.Seq != 0 && (l.Seq >= uint64(len(a.whole)) || !a.whole[l.Seq])
}

func (a *audit) addMendedLinks() {
	for _, l := range a.mended {
		if a.lacksPage(l) {
			a.damage.Pages = append(a.damage.Pages, l.URL)
			a.dropPage(l.Seq)
			l.losePage()
		} else {
			a.unreadable[kv.Links]++
		}
		a.fixes.encode(numberKey(kv.Links, l.ID), (&linkRow{Link: *l}).put)
		if key := a.countLink(l); key != nil {
			a.fixes.set(key, []byte(kv.Present))
		}
	}
}

// indexKey is the link's key in the Queue table or the Due table, or nil. It is never in both.
func (l *Link) indexKey() []byte {
	if l.State == Queued {
		return queueKey(extract.Host(l.URL), l.Score, l.Depth, l.ID)
	}
	if due := l.standing().due; due != 0 {
		return dueKey(due, l.ID)
	}
	return nil
}

// countLink gives the link's indexKey.
func (a *audit) countLink(l *Link) []byte {
	a.counted.countLink(l.standing(), 1)
	if l.State == Failed {
		a.site(siteOf(l.URL)).Failed++
	}
	if l.State != Queued {
		return l.indexKey()
	}
	name := extract.Host(l.URL)
	if a.hostsBy[name] == nil {
		a.hostsBy[name] = &hostRow{Pace: Pace{Host: name}}
		a.counted.Hosts++
	}
	host := a.hostsBy[name]
	host.queued++
	host.best = max(host.best, l.Score)
	return l.indexKey()
}

// checkIndex drops the entries that no link stands behind.
func (a *audit) checkIndex(rows []kv.Row) {
	keys := make([][]byte, len(rows))
	for i, row := range rows {
		keys[i] = numberKey(kv.Links, lastID(row.Key))
	}
	for i, value := range a.get(keys) {
		id := lastID(keys[i])
		l, _ := tryDecode(value, readWholeLink)
		if mended := a.mended[id]; mended != nil {
			l = *mended
		}
		l.ID = id
		if !bytes.Equal(rows[i].Key, l.indexKey()) {
			a.fix(rows[i].Key, nil)
		}
	}
}

func (a *audit) fix(key, value []byte) {
	a.mismatched = true
	a.fixes.set(key, value)
}

func (a *audit) checkHosts() {
	fixHost := func(h *hostRow) {
		a.fix(hashKey(kv.Hosts, h.Host), encode(h, putHost))
		a.fixes.Offers = append(a.fixes.Offers, h.offer())
	}
	a.walk(kv.Hosts, func(rows []kv.Row) {
		for _, row := range rows {
			stored, ok := tryDecode(row.Value, readHost)
			if !ok {
				a.fix(row.Key, nil)
				continue
			}
			counted := hostRow{}
			if h := a.hostsBy[stored.Host]; h != nil {
				counted = *h
			}
			delete(a.hostsBy, stored.Host)
			if counted.Pace = stored.Pace; counted.queued != stored.queued {
				fixHost(&counted)
			}
		}
	})
	for _, h := range a.hostsBy {
		fixHost(h)
	}
}

func (a *audit) site(name string) *Site {
	if a.sitesBy[name] == nil {
		a.sitesBy[name] = &Site{Name: name}
	}
	return a.sitesBy[name]
}

func (a *audit) checkSites() {
	a.walk(kv.Sites, func(rows []kv.Row) {
		for _, row := range rows {
			if stored, ok := tryDecode(row.Value, readSite); !ok {
				a.fix(row.Key, nil)
			} else if *a.site(stored.Name) == stored {
				delete(a.sitesBy, stored.Name)
			}
		}
	})
	for name, s := range a.sitesBy {
		a.fix(hashKey(kv.Sites, name), encode(s, putSite))
	}
}

func (a *audit) checkCounts() {
	c := &a.counted
	c.Labelled, c.Noted = a.stored.Labelled, a.stored.Noted
	c.LastPage = max(a.stored.LastPage, len(a.whole)-1)
	if value := encode(c, putCounts); !bytes.Equal(value, encode(&a.stored, putCounts)) {
		a.fix(nameKey(kv.Meta, metaCounts), value)
	}
}
