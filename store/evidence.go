package store

import (
	"math"
	"slices"

	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// maxChain bounds a walk along stored redirects, and so ends one that loops.
const maxChain = 32

// maxDeepened bounds the links that one transaction looks at to carry a shorter way on.
const maxDeepened = 200_000

// linkRow is a link inside a transaction.
type linkRow struct {
	Link
	packed  []byte   // the referrals, until they are needed: most links on a page lead where enough is known
	before  standing // as stored
	judging bool
}

// standing is what the counts and the queue know of a link.
type standing struct {
	state   State
	pending bool
	reason  string
	score   float32
	depth   int
	due     int64 // in Unix milliseconds; 0 if it is not in the Due table
}

func (l *Link) standing() standing {
	pending := l.State == Queued && (l.Seed || l.Example)
	s := standing{state: l.State, pending: pending, reason: l.Reason.Kind, score: l.Score, depth: min(l.Depth, math.MaxUint16)}
	if l.Schedule != nil && !l.Schedule.Due.IsZero() && !l.State.Open() {
		s.due = max(l.Schedule.Due.UnixMilli(), 1)
	}
	return s
}

func readLinkRow(r *wire.Reader) (l linkRow) {
	readLink(r, &l.Link)
	l.packed, l.before = r.Rest(), l.standing()
	return l
}

func (l *linkRow) put(w *wire.Writer) {
	putLink(w, &l.Link)
	if l.packed != nil {
		*w = append(*w, l.packed...)
	} else {
		putReferrals(w, l.Referrals)
	}
}

// full reports whether the link has all the referrals that it keeps.
func (l *linkRow) full() bool {
	return len(l.Referrals) >= MaxReferrals || len(l.packed) > 0 && l.packed[0] >= MaxReferrals
}

// link gives a link without its referrals. Its URL is empty if the store has none such.
func (t *txn) link(id ID) *linkRow {
	l := t.links.get(id)
	l.ID = id
	return l
}

// whole gives a link with its referrals.
func (t *txn) whole(l *linkRow) *Link {
	if l.packed != nil {
		l.Referrals = decode(&t.loader, kv.Row{Key: t.links.want(l.ID).key, Value: l.packed}, readReferrals)
		l.packed = nil
	}
	return &l.Link
}

// discover gives the link of a URL, which starts at depth if it is new.
func (t *txn) discover(id ID, url string, depth int) *linkRow {
	l := t.link(id)
	if l.URL == "" {
		l.URL, l.Depth = url, depth
		t.touch(l)
	}
	return l
}

// touch has a link written, and ranked if it is open.
func (t *txn) touch(l *linkRow) {
	t.links.edit(l.ID)
	if l.State.Open() && !l.judging {
		l.judging, t.judging = true, append(t.judging, l)
	}
}

// follow gives the link that l's redirects end at, or nil if they loop.
func (t *txn) follow(l *linkRow) *linkRow {
	for range maxChain {
		if l.State != Redirected {
			return l
		}
		l = t.discover(IDOf(l.Target), l.Target, l.Depth)
	}
	return nil
}

// wantChains reads the links and all that they redirect to, in one batch a hop.
func (t *txn) wantChains(ids []ID) {
	t.links.expect(len(ids))
	for hop := 0; len(ids) > 0 && hop < maxChain; hop++ {
		for _, id := range ids {
			t.links.want(id)
		}
		var targets []ID
		for _, id := range ids {
			if l := t.links.get(id); l.State == Redirected {
				targets = append(targets, IDOf(l.Target))
			}
		}
		ids = targets
	}
}

// outranks orders referrals: those that may be followed first, since only they get a link queued, then a feed's
// entry, then by relevance.
func (r *Referral) outranks(other *Referral) bool {
	if r.NoFollow != other.NoFollow {
		return other.NoFollow
	}
	if r.isFeedEntry() != other.isFeedEntry() {
		return r.isFeedEntry()
	}
	return r.Relevance > other.Relevance
}

func (r *Referral) isFeedEntry() bool { return r.From == 0 && len(r.Context) > 0 }

// replaces reports whether a referral says more than an earlier one from the same page. All sitemaps and feeds count as
// one page, and a feed's entry has words where a sitemap's has none.
func (r *Referral) replaces(earlier *Referral) bool {
	return earlier.NoFollow && !r.NoFollow || r.From == 0 && len(r.Context) > len(earlier.Context)
}

// refer adds a referral to a link's evidence. One that is not kept, or is pushed out, leaves an edge.
func (t *txn) refer(l *linkRow, ref *Referral) {
	if ref.From == l.ID {
		return
	}
	if !l.State.Open() && l.full() {
		t.keepEdge(l, ref)
		return
	}
	kept := t.whole(l).Referrals
	if i := slices.IndexFunc(kept, func(k Referral) bool { return k.From == ref.From }); i >= 0 {
		if !ref.replaces(&kept[i]) {
			return
		}
		kept = slices.Delete(kept, i, i+1)
	} else if weight := l.weigh(ref); weight > 0 {
		l.InLinks += weight
	} else {
		t.keepEdge(l, ref)
		return
	}
	at := len(kept)
	for at > 0 && ref.outranks(&kept[at-1]) {
		at--
	}
	kept = slices.Insert(kept, at, *ref)
	if len(kept) > MaxReferrals {
		t.keepEdge(l, &kept[MaxReferrals])
		kept = kept[:MaxReferrals]
	}
	l.Referrals = kept
	t.touch(l)
}

// A link that many pages lead to learns little from one more, yet writing and scoring it again is most of the cost of
// a commit. So past exactInLinks, one referral in sampledInLinks counts for them all. Every edge is still stored.
const (
	exactInLinks   = 40
	sampledInLinks = 8
)

// weigh says for how many a new referral counts in a link's InLinks. One that the link would keep always counts.
func (l *linkRow) weigh(ref *Referral) int {
	switch kept := l.Referrals; {
	case l.InLinks < exactInLinks || len(kept) < MaxReferrals || ref.outranks(&kept[MaxReferrals-1]):
		return 1
	case (ref.From^l.ID)%sampledInLinks == 0:
		return sampledInLinks
	}
	return 0
}

func (t *txn) keepEdge(l *linkRow, ref *Referral) {
	if ref.From != 0 {
		t.edges[edge{to: l.ID, from: ref.From}] = linkEdge
	}
}

// reach records a way to a link of the given depth, and reports whether it is the shortest yet.
func (t *txn) reach(l *linkRow, depth int) bool {
	if depth >= l.Depth {
		return false
	}
	l.Depth = depth
	t.touch(l)
	return true
}

// carryDepth passes the new depth of links on to their pages and, if exact, to all that hangs from them.
func (t *txn) carryDepth(nearer []*linkRow, exact bool) {
	for looked := 0; len(nearer) > 0; {
		nearer = slices.DeleteFunc(nearer, func(l *linkRow) bool { return l.Seq == 0 })
		exact = exact && looked < maxDeepened
		for _, l := range nearer {
			if t.pages.want(l.Seq); exact {
				t.outs.want(l.Seq)
			}
		}
		var outs []ID
		for _, l := range nearer {
			if t.pages.edit(l.Seq).Depth = l.Depth; exact {
				outs = append(outs, *t.outs.get(l.Seq)...)
			}
		}
		if !exact {
			return
		}
		looked += len(outs)
		t.wantChains(outs)
		var next []*linkRow
		for _, l := range nearer {
			for _, id := range *t.outs.get(l.Seq) {
				if out := t.follow(t.link(id)); out != nil && out.URL != "" && t.reach(out, l.Depth+1) {
					next = append(next, out)
				}
			}
		}
		nearer = next
	}
}

// rank asks about one open link, and keeps the answer within what a Ranker may decide.
func (t *txn) rank(l *linkRow, rank Ranker) {
	was := l.State
	rank(t.whole(l))
	if l.State == Unknown || l.State == Stored || l.State == Redirected || l.State > Read {
		l.State = was
	}
	if l.State != Queued && l.Seq != 0 {
		l.State, l.Reason = Stored, Reason{}
	}
	if l.State == Unknown && l.before.state != Unknown {
		l.State = Outside
	}
}
