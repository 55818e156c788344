package store

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/forage/forage/store/internal/kv"
)

// storePage stores the page of a visit, in place of the link's earlier one if it has any.
func (c *commit) storePage(l *linkRow, v *Visit, packed packedVisit) {
	site := siteOf(l.URL)
	if l.Seq == 0 {
		l.Seq, c.numbers = c.numbers[0], c.numbers[1:]
		c.editCounts().LastPage = max(c.counts().LastPage, int(l.Seq))
		if c.batch.MaxSitePages > 0 {
			c.sites.want(site).guard = kv.Exact
		}
		c.pages.blank(l.Seq)
		c.gained = append(c.gained, site)
	}
	old := *c.pages.get(l.Seq)
	c.editPage(l.Seq, site, func(p *Page) {
		*p = *v.Page
		p.ID, p.Seq, p.URL, p.Depth = l.ID, l.Seq, l.URL, l.Depth
		p.Size = len(v.Response.Body) + len(v.Response.Rendered)
		if p.FetchedAt.IsZero() {
			p.FetchedAt = v.At
		}
		changedAt := cmp.Or(p.ChangedAt, p.FetchedAt)
		p.FirstAt, p.ChangedAt = old.FirstAt, old.ChangedAt
		if v.Change == Same { // A clock must not part a page from its duplicates.
			p.Print = old.Print
		}
		c.findRepeat(p)
		if old.IsGone() {
			p.change(p.FetchedAt)
		} else if p.differs(&old, v.Change) {
			p.change(changedAt)
		}
	})
	if old.Seq != 0 && old.Print.Exact != c.pages.get(l.Seq).Print.Exact {
		c.checkCopies(l.Seq, c.pages.get(l.Seq).FetchedAt)
	}
	c.outs.blank(l.Seq).value = v.Features.Out
	c.stored = append(c.stored, l.Seq)
	keys := [][]byte{numberKey(kv.Features, l.Seq), numberKey(kv.Responses, l.Seq)}
	before := make([][]byte, len(keys))
	if old.Seq != 0 && old.Print == v.Page.Print {
		before = c.getEvenLost(keys)
	}
	if !bytes.Equal(before[0], packed.features) {
		c.out.set(keys[0], packed.features)
	}
	if response, ok := tryDecode(before[1], readResponse); !ok || !response.servesAs(&v.Response) {
		c.out.set(keys[1], packed.response)
	}
}

// differs reports whether an export would show a page otherwise than it was.
func (p *Page) differs(old *Page, change Change) bool {
	switch {
	case old.Repeat == ExactDuplicate:
		return p.Repeat != ExactDuplicate // or it is left out, as it was
	case p.Repeat == ExactDuplicate, old.Verdict.Label != "" && old.Verdict.Label != p.Verdict.Label:
		return true
	case change == Uncompared:
		return p.Print.Exact == 0 || p.Print.Exact != old.Print.Exact
	}
	return change == Edited
}

// servesAs reports whether a response differs from a newer one only in headers that nothing reads, such as Date.
func (r *Response) servesAs(newer *Response) bool {
	for _, name := range []string{"Content-Type", "Content-Language", "Etag", "Last-Modified", "Link", "Refresh", "X-Robots-Tag"} {
		if !slices.Equal(r.Header[name], newer.Header[name]) {
			return false
		}
	}
	return r.Status == newer.Status && bytes.Equal(r.Body, newer.Body) && bytes.Equal(r.Rendered, newer.Rendered)
}

// confirmPage records that a page was found unchanged. The page that it repeated may not have been.
func (c *commit) confirmPage(l *linkRow, at time.Time) {
	c.editPage(l.Seq, siteOf(l.URL), func(p *Page) {
		p.FetchedAt = at
		if p.IsGone() {
			p.Gone, p.MovedTo = Reason{}, ""
			p.Repeat = ExactDuplicate // perhaps, of one that took its place
			p.change(at)
		}
		c.checkCopy(p, at)
	})
}

// editPage changes a page and keeps the counts true.
func (t *txn) editPage(seq uint64, site string, change func(*Page)) {
	p, counts, s := t.pages.edit(seq), t.editCounts(), t.editSite(site)
	if p.Seq != 0 {
		counts.countPage(p, s, -1)
	}
	change(p)
	counts.countPage(p, s, 1)
}

func (c *crawl) Pages(ctx context.Context, ids []ID, parts Parts) ([]Record, error) {
	return view(ctx, c, func(t *txn) []Record {
		records := make([]Record, len(ids))
		for i, seq := range t.seqs(ids) {
			if seq != 0 {
				records[i].Page = *t.pages.need(seq)
			}
		}
		t.complete(records, parts)
		return records
	})
}

// seqs gives the Seq of each link's page, or 0, and notes that the pages will be used.
func (t *txn) seqs(ids []ID) []uint64 {
	for _, id := range ids {
		t.links.want(id)
	}
	seqs := make([]uint64, len(ids))
	for i, id := range ids {
		if seqs[i] = t.link(id).Seq; seqs[i] != 0 {
			t.pages.want(seqs[i])
		}
	}
	return seqs
}

func (c *crawl) ScanPages(ctx context.Context, after uint64, limit int, parts Parts) ([]Record, error) {
	return view(ctx, c, func(t *txn) []Record {
		next := above(kv.Pages, after, max(limit, 0))
		next.Settled = true // Or a caller that goes on from the last page would pass those still being committed.
		rows := t.scan(next)[0]
		records := make([]Record, len(rows))
		for i, row := range rows {
			records[i].Page = decode(&t.loader, row, readPage)
		}
		t.complete(records, parts)
		return records
	})
}

// complete adds parts to the records that have a page.
func (t *txn) complete(records []Record, parts Parts) {
	features := newTable(&t.loader, func(seq uint64) []byte { return numberKey(kv.Features, seq) }, readFeatures)
	responses := newTable(&t.loader, func(seq uint64) []byte { return numberKey(kv.Responses, seq) }, readResponse)
	var fills []func()
	for i := range records {
		r := &records[i]
		if r.Page.Seq == 0 {
			continue
		}
		if parts&WithLink != 0 {
			t.links.want(r.Page.ID)
			fills = append(fills, func() { r.Link = *t.whole(t.link(r.Page.ID)) })
		}
		if parts&WithFeatures != 0 {
			features.want(r.Page.Seq)
			fills = append(fills, func() { r.Features = *features.need(r.Page.Seq) })
		}
		if parts&WithResponse != 0 {
			responses.want(r.Page.Seq)
			fills = append(fills, func() { r.Response = *responses.need(r.Page.Seq) })
		}
	}
	for _, fill := range fills {
		fill()
	}
}

func (c *crawl) Revise(ctx context.Context, revisions []Revision) error {
	ids, features := make([]ID, len(revisions)), make([][]byte, len(revisions))
	for i, revision := range revisions {
		if ids[i] = revision.ID; revision.Features != nil {
			features[i] = encodeFeatures(revision.Features)
		}
	}
	return c.update(ctx, func(t *txn) {
		seqs := t.seqs(ids)
		for i, id := range ids {
			if seqs[i] != 0 {
				t.sites.want(siteOf(t.link(id).URL))
			}
		}
		latest := map[uint64][]byte{}
		for i, seq := range seqs {
			if seq == 0 {
				continue
			}
			if p, verdict := t.pages.get(seq), revisions[i].Verdict; verdict != p.Verdict && (verdict.Model >= p.Verdict.Model || verdict.ByUser) {
				t.editPage(seq, siteOf(p.URL), func(p *Page) { p.Relabel(verdict, time.Now()) })
			}
			if features[i] != nil {
				latest[seq] = features[i]
			}
		}
		for seq, value := range latest {
			t.out.set(numberKey(kv.Features, seq), value)
		}
	})
}

// step is how many rows a long job takes in one transaction, so that commits get their turn.
const step = 1000
