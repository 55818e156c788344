package store

import (
	"bytes"
	"maps"
	"net/http"
	"slices"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/internal/wire"
)

// This file is the layout of every value but a letter. A change to it is a change of kv.Format.

func putReason(w *wire.Writer, r Reason) {
	w.Text(r.Kind)
	w.Text(r.Detail)
}

func readReason(r *wire.Reader) Reason { return Reason{Kind: r.Text(), Detail: r.Text()} }

func putInLink(w *wire.Writer, in extract.InLink) {
	w.Text(in.URL)
	w.Text(in.Title)
	w.Text(in.Anchor)
}

func readInLink(r *wire.Reader) extract.InLink {
	return extract.InLink{URL: r.Text(), Title: r.Text(), Anchor: r.Text()}
}

// putLink writes a link but for its id, which is its key, and its referrals, which follow.
// The state comes first, so that a scan can filter by it without decoding.
func putLink(w *wire.Writer, l *Link) {
	w.Byte(byte(l.State))
	w.Text(l.URL)
	putReason(w, l.Reason)
	w.Text(l.Target)
	w.Int(l.Depth)
	w.Int(l.Hops)
	w.Int(l.Tries)
	w.Int(int(l.Seq))
	w.Flags(l.Seed, l.Example, l.Sitemap, l.Fresh, l.Schedule != nil)
	w.Float(l.Given)
	w.Float(l.Score)
	w.Int(0) // unused
	w.Int(l.InLinks)
	w.Float(0) // unused
	if s := l.Schedule; s != nil {
		w.Time(s.Due)
		w.Time(s.Checked)
		w.Duration(s.Watched)
		w.Float(s.Changes)
		w.Time(s.Doubted)
		w.Time(s.Dated)
		w.Flags(s.Leads, s.Vouched, s.Claimed, s.Misdated)
	}
}

func readLink(r *wire.Reader, l *Link) {
	l.State, l.URL, l.Reason, l.Target = State(r.Byte()), r.Text(), readReason(r), r.Text()
	l.Depth, l.Hops, l.Tries, l.Seq = r.Int(), r.Int(), r.Int(), uint64(r.Int())
	var scheduled bool
	r.Flags(&l.Seed, &l.Example, &l.Sitemap, &l.Fresh, &scheduled)
	l.Given, l.Score, _ = r.Float(), r.Float(), r.Int()
	l.InLinks, _ = r.Int(), r.Float()
	if scheduled {
		s := &Schedule{Due: r.Time(), Checked: r.Time(), Watched: r.Duration(), Changes: r.Float(), Doubted: r.Time(), Dated: r.Time()}
		r.Flags(&s.Leads, &s.Vouched, &s.Claimed, &s.Misdated)
		l.Schedule = s
	}
}

func readWholeLink(r *wire.Reader) (l Link) {
	readLink(r, &l)
	l.Referrals = readReferrals(r)
	return l
}

func putReferrals(w *wire.Writer, referrals []Referral) {
	w.Int(len(referrals))
	for i := range referrals {
		putReferral(w, &referrals[i])
	}
}

func putReferral(w *wire.Writer, ref *Referral) {
	w.Uint64(uint64(ref.From))
	putInLink(w, ref.Source)
	w.Float(ref.Relevance)
	wire.PutHashes(w, ref.Context)
	w.Uint32(ref.Path)
	w.Uint32(ref.Segment)
	w.Byte(byte(ref.Region))
	w.Int(int(ref.Siblings))
	w.Flags(ref.NoFollow)
}

func readReferrals(r *wire.Reader) []Referral {
	r.Share()
	return wire.List(r, 24, readReferral)
}

func readReferral(r *wire.Reader) Referral {
	ref := Referral{
		From: ID(r.Uint64()), Source: readInLink(r), Relevance: r.Float(), Context: r.FewHashes(),
		Path: r.Uint32(), Segment: r.Uint32(),
		Region: extract.Region(r.Byte()), Siblings: uint16(r.Int()),
	}
	r.Flags(&ref.NoFollow)
	return ref
}

func putPage(w *wire.Writer, p *Page) {
	w.Uint64(uint64(p.ID))
	w.Int(int(p.Seq))
	w.Text(p.URL)
	w.Text(p.Title)
	w.Text(p.Language)
	w.Int(p.Depth)
	w.Time(p.FetchedAt)
	w.Time(p.ChangedAt)
	w.Uint64(p.Print.Exact)
	w.Uint64(p.Print.Near)
	w.Byte(byte(p.Repeat))
	w.Text(p.DuplicateOf)
	w.Text(p.Verdict.Label)
	w.Float(p.Verdict.Score)
	w.Float(p.Verdict.Relevance)
	w.Int(p.Verdict.Model)
	w.Flags(p.Verdict.Wanted, p.Verdict.ByUser, p.Verdict.ByJudge)
	if p.FirstAt.IsZero() && !p.IsGone() && p.Reserved == 0 && p.Site == (SiteRights{}) && p.Size == 0 {
		return // as a row of an earlier release was
	}
	w.Time(p.FirstAt)
	putReason(w, p.Gone)
	w.Text(p.MovedTo)
	w.Byte(byte(p.Reserved))
	w.Byte(byte(p.Site.Reserved))
	w.Flags(p.Site.Mining, p.Site.ReadRobots, p.Site.ReadMining)
	w.Int(p.Size)
}

func readPage(r *wire.Reader) Page {
	p := Page{
		ID: ID(r.Uint64()), Seq: uint64(r.Int()), URL: r.Text(), Title: r.Text(), Language: r.Text(), Depth: r.Int(),
		FetchedAt: r.Time(), ChangedAt: r.Time(),
		Print: extract.Fingerprint{Exact: r.Uint64(), Near: r.Uint64()}, Repeat: Repeat(r.Byte()), DuplicateOf: r.Text(),
		Verdict: Verdict{Label: r.Text(), Score: r.Float(), Relevance: r.Float(), Model: r.Int()},
	}
	r.Flags(&p.Verdict.Wanted, &p.Verdict.ByUser, &p.Verdict.ByJudge)
	if len(r.Rest()) > 0 { // Earlier releases' rows end sooner.
		p.FirstAt = r.Time()
		p.Gone = readReason(r)
		p.MovedTo = r.Text()
	}
	if len(r.Rest()) > 0 {
		p.Reserved = extract.Uses(r.Byte())
		p.Site.Reserved = extract.Uses(r.Byte())
		r.Flags(&p.Site.Mining, &p.Site.ReadRobots, &p.Site.ReadMining)
	}
	if len(r.Rest()) > 0 {
		p.Size = r.Int()
	}
	return p
}

func encodeFeatures(f *Features) []byte {
	w := make(wire.Writer, 0, 40+len(f.Sense)+8*len(f.Out)+5*len(f.Terms.IDs)+4*len(f.Segments))
	w.Int(len(f.Out))
	for _, id := range f.Out {
		w.Uint64(uint64(id))
	}
	w.Uint64(f.Stamp)
	wire.PutHashes(&w, f.Terms.IDs)
	w.Bytes(f.Terms.Counts)
	wire.PutHashes(&w, f.Segments)
	if f.Listing != 0 || len(f.Sense) > 0 {
		w.Float(f.Listing)
		w.Bytes(f.Sense)
	}
	return w
}

// readOut reads the start of a page's features: its links.
func readOut(r *wire.Reader) []ID {
	return wire.List(r, 8, func(r *wire.Reader) ID { return ID(r.Uint64()) })
}

func readFeatures(r *wire.Reader) Features {
	f := Features{
		Out: readOut(r), Stamp: r.Uint64(),
		Terms:    extract.Terms{IDs: wire.Hashes[extract.Term](r), Counts: bytes.Clone(r.Bytes())},
		Segments: wire.Hashes[uint32](r),
	}
	if len(r.Rest()) > 0 { // a row that ends here is of no listing, and has no vector
		f.Listing, f.Sense = r.Float(), bytes.Clone(r.Bytes())
	}
	return f
}

func encodeResponse(response *Response, z *compressor) wire.Writer {
	w := make(wire.Writer, 0, 256)
	w.Int(response.Status)
	w.Int(len(response.Header))
	for _, name := range slices.Sorted(maps.Keys(response.Header)) {
		w.Text(name)
		w.Int(len(response.Header[name]))
		for _, value := range response.Header[name] {
			w.Text(value)
		}
	}
	z.put(&w, response.Rendered)
	z.put(&w, response.Body)
	return w
}

func readResponse(r *wire.Reader) Response {
	response := Response{Status: r.Int()}
	if n := r.Count(2); n > 0 {
		response.Header = http.Header{}
		for range n {
			name := r.Text()
			response.Header[name] = wire.List(r, 1, (*wire.Reader).Text)
		}
	}
	response.Rendered, response.Body = readCompressed(r), readCompressed(r)
	return response
}

func encodeExample(e *Example, z *compressor) []byte {
	w := encodeResponse(&e.Response, z)
	w.Text(e.URL)
	w.Int(len(e.InLinks))
	for _, in := range e.InLinks {
		putInLink(&w, in)
	}
	return w
}

func readExample(r *wire.Reader) Example {
	return Example{Response: readResponse(r), URL: r.Text(), InLinks: wire.List(r, 3, readInLink)}
}

// labelRow is a label with its place among those of the same instant.
type labelRow struct {
	Label
	order int
}

func putLabel(w *wire.Writer, l *labelRow) {
	w.Text(l.URL)
	w.Text(l.Label.Label)
	w.Time(l.At)
	w.Int(l.order)
	if l.Source != FromUser {
		w.Byte(byte(l.Source))
		w.Text(l.Reason)
	}
}

func readLabel(r *wire.Reader) labelRow {
	l := labelRow{Label{URL: r.Text(), Label: r.Text(), At: r.Time()}, r.Int()}
	if len(r.Rest()) > 0 { // a row that ends here is the user's
		l.Source = Source(r.Byte())
		l.Reason = r.Text()
	}
	return l
}

func putHost(w *wire.Writer, h *hostRow) {
	w.Text(h.Host)
	w.Time(h.ReadyAt)
	w.Duration(h.Delay)
	w.Int(h.Failures)
	putReason(w, h.Trouble)
	w.Int(h.queued)
	w.Float(h.best)
	if !h.RetryAt.IsZero() {
		w.Time(h.RetryAt)
	}
}

func readHost(r *wire.Reader) hostRow {
	pace := Pace{Host: r.Text(), ReadyAt: r.Time(), Delay: r.Duration(), Failures: r.Int(), Trouble: readReason(r)}
	h := hostRow{Pace: pace, queued: r.Int(), best: r.Float()}
	if len(r.Rest()) > 0 {
		h.RetryAt = r.Time()
	}
	return h
}

// putSite leaves out the queued links, which are counted by host.
func putSite(w *wire.Writer, s *Site) {
	w.Text(s.Name)
	w.Int(s.Pages)
	w.Int(s.Wanted)
	w.Int(s.Failed)
}

func readSite(r *wire.Reader) Site {
	return Site{Name: r.Text(), Pages: r.Int(), Wanted: r.Int(), Failed: r.Int()}
}

func (c *Counts) numbers() []*int {
	return []*int{&c.Pages, &c.Wanted, &c.Queued, &c.Pending, &c.Hosts, &c.Model, &c.Labelled, &c.Noted, &c.Duplicates, &c.NearDuplicates}
}

func putTally(w *wire.Writer, tally map[string]int) {
	w.Int(len(tally))
	for _, name := range slices.Sorted(maps.Keys(tally)) {
		w.Text(name)
		w.Int(tally[name])
	}
}

func readTally(r *wire.Reader) map[string]int {
	tally := map[string]int{}
	for range r.Count(2) {
		name := r.Text()
		tally[name] = r.Int()
	}
	return tally
}

func putCounts(w *wire.Writer, c *Counts) {
	for _, n := range c.numbers() {
		w.Int(*n)
	}
	putTally(w, c.Labels)
	for state := Queued; state <= Read; state++ {
		w.Int(c.States[state])
		putTally(w, c.Reasons[state])
	}
	if c.LastPage != c.Pages || c.Unmerged != 0 || c.Gone != 0 {
		w.Int(c.LastPage)
		w.Int(c.Unmerged)
		w.Int(c.Gone)
	}
}

func readCounts(r *wire.Reader) Counts {
	c := noCounts()
	for _, n := range c.numbers() {
		*n = r.Int()
	}
	c.Labels = readTally(r)
	for state := Queued; state <= Read; state++ {
		tally(c.States, state, r.Int())
		if reasons := readTally(r); len(reasons) > 0 {
			c.Reasons[state] = reasons
		}
	}
	if c.LastPage = c.Pages; len(r.Rest()) > 0 {
		c.LastPage, c.Unmerged = r.Int(), r.Int()
		c.Gone = r.Int()
	}
	return c
}

func putBucket(w *wire.Writer, b *bucket) {
	w.Int(len(*b))
	for _, p := range *b {
		w.Uint64(p.hash)
		w.Int(int(p.seq))
	}
}

func readBucket(r *wire.Reader) bucket {
	return wire.List(r, 9, func(r *wire.Reader) sighting { return sighting{hash: r.Uint64(), seq: uint64(r.Int())} })
}
