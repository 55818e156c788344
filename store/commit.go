package store

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/kv"
)

// commit applies one batch inside a transaction.
type commit struct {
	*txn
	batch   *Batch
	holds   map[string]kv.Hold
	applied map[ID]bool
	numbers []uint64   // for new pages
	nearer  []*linkRow // links to which a shorter way was found
	stored  []uint64   // the pages of the receipt
	gained  []string   // and its sites
}

// packedVisit is the large values of a visit, encoded before the writer's turn begins.
type packedVisit struct {
	features, response, example []byte
}

func (c *crawl) Commit(ctx context.Context, batch Batch, rank Ranker) (Receipt, error) {
	packed, err := pack(batch.Visits, c.shared())
	if err != nil {
		return Receipt{}, err
	}
	var receipt Receipt
	for more, first := true, true; more; first = false {
		var part Receipt
		err = c.update(ctx, func(t *txn) {
			t.out.Worker, t.out.Bulk = batch.Worker, len(batch.Visits) > 0
			part = (&commit{txn: t, batch: &batch, applied: map[ID]bool{}}).run(packed, rank)
			more = t.mail.more && len(batch.Visits) == 0
		})
		if err != nil {
			return Receipt{}, err
		}
		if first {
			receipt = part
		} else {
			receipt.Queued, receipt.Totals = append(receipt.Queued, part.Queued...), part.Totals
		}
	}
	return receipt, nil
}

func pack(visits []Visit, tight bool) ([]packedVisit, error) {
	packed := make([]packedVisit, len(visits))
	for i := range visits {
		v := &visits[i]
		if v.State == Unknown || v.State > Read || v.State == Redirected && v.Target == "" {
			return nil, fmt.Errorf("the visit to %s has no outcome: set its State, and its Target if it is Redirected", v.URL)
		}
		if v.packed == nil || tight {
			packed[i] = v.encode(tight)
		} else {
			packed[i] = *v.packed
		}
	}
	return packed, nil
}

// Pack compresses and encodes the visit's large parts, which must not change afterwards. A commit does so itself where
// this was not called, but on one core.
func (v *Visit) Pack() { v.packed = new(v.encode(false)) }

var compressors = sync.Pool{New: func() any { return new(compressor) }}

func (v *Visit) encode(tight bool) (packed packedVisit) {
	z, _ := compressors.Get().(*compressor)
	defer compressors.Put(z)
	z.tight = tight
	if v.hasPage() {
		packed.features = encodeFeatures(&v.Features)
		packed.response = encodeResponse(&v.Response, z)
	}
	if v.Example != nil {
		packed.example = encodeExample(v.Example, z)
	}
	return packed
}

func (v *Visit) hasPage() bool { return v.State == Stored && v.Page != nil }

func (c *commit) run(packed []packedVisit, rank Ranker) (receipt Receipt) {
	c.holds = c.meet(c.batch.Worker, c.batch.hosts(), c.batch.found, true)
	c.prefetch()
	c.takeNumbers()
	for i := range c.batch.Visits {
		v := &c.batch.Visits[i]
		if l := c.link(v.ID); c.mayChange(extract.Host(v.URL)) && c.admits(l, v) {
			c.apply(l, v, packed[i])
		} else {
			receipt.Refused = append(receipt.Refused, v.ID)
		}
	}
	c.queueAgain(c.batch.Again)
	c.mergeLetters()
	for _, pace := range c.batch.Paces {
		if c.mayChange(pace.Host) {
			c.setPace(pace)
		}
	}
	c.carryDepth(c.nearer, c.batch.ExactDepth)
	for _, l := range c.judging {
		if l.State.Open() {
			c.rank(l, rank)
		}
	}
	c.settle()
	c.report(&receipt)
	return receipt
}

// mayChange holds of every host for a batch of no worker, which needs no lease.
func (c *commit) mayChange(host string) bool {
	return c.batch.Worker == "" || c.holds[host] != kv.NotHeld
}

func (b *Batch) hosts() []string {
	var hosts []string
	for i := range b.Visits {
		hosts = append(hosts, extract.Host(b.Visits[i].URL))
	}
	for _, pace := range b.Paces {
		hosts = append(hosts, pace.Host)
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func (b *Batch) found(yield func(url string) bool) {
	for i := range b.Visits {
		for j := range b.Visits[i].Found {
			if !yield(b.Visits[i].Found[j].URL) {
				return
			}
		}
	}
}

// takeNumbers takes one for each new page that the budget allows.
func (c *commit) takeNumbers() {
	n := 0
	for i := range c.batch.Visits {
		v := &c.batch.Visits[i]
		if l := c.link(v.ID); v.hasPage() && l.State == Queued && l.Seq == 0 && c.mayChange(extract.Host(v.URL)) {
			n++
		}
	}
	if c.batch.MaxPages > 0 {
		n = min(n, c.batch.MaxPages-c.counts().Pages)
	}
	if shared, ok := c.reader.(kv.SharedTx); ok && n > 0 {
		numbers, err := shared.Numbers(n, c.batch.MaxPages)
		c.numbers = numbers
		c.fail(err)
		return
	}
	for i := range n {
		c.numbers = append(c.numbers, uint64(c.counts().LastPage+1+i))
	}
}

// prefetch reads at once what the batch is sure to need.
func (c *commit) prefetch() {
	ids := c.lettersName()
	for i := range c.batch.Visits {
		v := &c.batch.Visits[i]
		ids = append(ids, v.ID)
		c.wantHostOf(v.URL)
		for j := range v.Found {
			if _, elsewhere := c.mergerOf(v.Found[j].URL); !elsewhere {
				ids = append(ids, v.Found[j].ID)
				c.wantHostOf(v.Found[j].URL)
			}
		}
		for _, url := range v.Sitemaps {
			ids = append(ids, IDOf(url))
		}
		if v.State == Redirected {
			ids = append(ids, IDOf(v.Target))
		}
		if v.hasPage() {
			c.wantPrints(v.Page.Print)
		}
		c.sites.want(siteOf(v.URL))
	}
	for _, pace := range c.batch.Paces {
		c.hosts.want(pace.Host)
	}
	c.wantChains(ids)
	for i := range c.batch.Visits {
		if seq := c.link(c.batch.Visits[i].ID).Seq; seq != 0 {
			c.pages.want(seq)
		}
	}
}

func (c *commit) admits(l *linkRow, v *Visit) bool {
	if l.State != Queued || c.applied[l.ID] {
		return false
	}
	if !v.hasPage() || l.Seq != 0 {
		return true
	}
	return len(c.numbers) > 0 && (c.batch.MaxSitePages == 0 || c.sites.get(siteOf(l.URL)).Pages < c.batch.MaxSitePages)
}

func (c *commit) apply(l *linkRow, v *Visit, packed packedVisit) {
	c.applied[l.ID] = true
	c.links.edit(l.ID)
	again := l.Seq != 0
	var before *Page
	if again {
		before = new(*c.pages.get(l.Seq))
	}
	// The entries of a list that was read before, or that is new in an index which was, are news.
	listsNews := v.State == Read && (l.Fresh || !l.due().IsZero())
	l.State, l.Reason = v.State, v.Reason
	if v.Example != nil {
		l.Example = false
		c.putExample(IDOf(v.Example.URL), packed.example)
	}
	switch {
	case v.State == Queued:
		l.Tries++
	case v.State == Redirected:
		c.redirect(l, v)
	case v.hasPage():
		c.storePage(l, v, packed)
	case v.State == Stored && again:
		c.confirmPage(l, v.At)
	}
	if v.Gone && again {
		c.withdrawPage(l, v)
	} else if again && v.State != Stored && !before.IsGone() { // Its original may have changed while it waited.
		c.editPage(l.Seq, siteOf(l.URL), func(p *Page) { c.checkCopy(p, v.At) })
	}
	if l.Seq != 0 && l.State != Queued && l.State != Unknown { // Unknown waits to be ranked for a second request.
		l.State, l.Reason, l.Target = Stored, Reason{}, ""
	}
	if !l.State.Open() {
		l.Fresh = false
		c.reschedule(l, v, before)
	}
	c.addFound(l, c.sendFound(l.ID, v.Found, again || listsNews), again || listsNews)
	c.takeDates(v.Dates, v.At)
	for _, url := range v.Sitemaps {
		if sitemap := c.discover(IDOf(url), url, l.Depth); sitemap.State.Open() && !sitemap.Sitemap && sitemap.Seq == 0 && !sitemap.Seed {
			sitemap.Sitemap = true
			sitemap.Fresh = listsNews && c.batch.Refresh
			c.touch(sitemap)
		}
	}
}

// addFound gives each link of a page its referral. On a page fetched again, those that have an edge already gain nothing.
func (c *commit) addFound(from *linkRow, found []Found, again bool) {
	ends := make([]*linkRow, len(found))
	for i := range found {
		ends[i] = c.follow(c.discover(found[i].ID, found[i].URL, from.Depth+1))
	}
	known := make(map[ID]bool, len(found))
	if again {
		known = c.edgesFrom(from.ID, ends)
	}
	for i, l := range ends {
		if l == nil || l == from {
			continue
		}
		if again && c.batch.Refresh && l.State == Unknown {
			l.Fresh = true
		}
		if c.reach(l, from.Depth+1) {
			c.nearer = append(c.nearer, l)
		}
		ref := found[i].Referral
		ref.From = from.ID
		if from.Sitemap && from.Seq == 0 {
			ref.From = 0
		}
		if known[l.ID] || ref.From == 0 && !l.State.Open() {
			continue
		}
		// Two links on a page may end at one URL. A second one matters only if the first may not be followed.
		known[l.ID] = !ref.NoFollow
		if !again && !l.State.Open() && l.full() {
			c.bulkEdges = append(c.bulkEdges, edge{to: l.ID, from: from.ID})
		} else {
			c.refer(l, &ref)
		}
	}
}

// edgesFrom says which of the links have a row for an edge from a page. An edge that was stored in bulk gets one when its
// page is first fetched again.
func (c *commit) edgesFrom(from ID, links []*linkRow) map[ID]bool {
	var keys [][]byte
	var ids []ID
	for _, l := range links {
		if l != nil && l.full() {
			keys, ids = append(keys, edge{to: l.ID, from: from}.key()), append(ids, l.ID)
		}
	}
	known := map[ID]bool{}
	for i, value := range c.get(keys) {
		known[ids[i]] = value != nil
	}
	return known
}

func (c *commit) report(receipt *Receipt) {
	for _, seq := range c.stored {
		receipt.Pages = append(receipt.Pages, *c.pages.get(seq))
	}
	receipt.Queued = slices.Grow(receipt.Queued, len(c.judging))
	for _, s := range c.links.edited {
		if s.value.State == Queued {
			receipt.Queued = append(receipt.Queued, *c.whole(&s.value))
		}
	}
	slices.Sort(c.gained)
	for _, name := range slices.Compact(c.gained) {
		receipt.Sites = append(receipt.Sites, *c.sites.get(name))
	}
	receipt.Totals = c.counts().Totals
}
