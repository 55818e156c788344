package store

// Totals are the few running counts that steer a crawl. Reading them costs the same at any size.
type Totals struct {
	Pages    int
	Gone     int // of Pages; they are in no other count
	Wanted   int // pages whose verdict is a target, exact duplicates apart
	Queued   int
	Pending  int // queued links that are seeds or examples
	Hosts    int // with queued links
	Model    int // the newest model's version, or 0
	Labelled int // grows with every change to the labels or examples
	Noted    int // grows with every change to a note
	LastPage int // the highest Seq of a page; it is above Pages where a failed commit or a repair left a number unused
	Unmerged int // letters between workers that wait to be merged; the queue may yet grow by their links
}

// Counts are all the running counts of a crawl. Reading them costs the same at any size.
type Counts struct {
	Totals
	Labels         map[string]int           // pages by verdict, exact duplicates apart
	States         map[State]int            // links by state
	Reasons        map[State]map[string]int // links by state and Reason.Kind
	Duplicates     int
	NearDuplicates int
}

// Site is the counts of one registrable domain.
type Site struct {
	Name   string
	Pages  int
	Wanted int
	Queued int
	Failed int
}

func noCounts() Counts {
	return Counts{Labels: map[string]int{}, States: map[State]int{}, Reasons: map[State]map[string]int{}}
}

// tally adds n to a count, and leaves no zero behind.
func tally[K comparable](counts map[K]int, key K, n int) {
	if counts[key] += n; counts[key] == 0 {
		delete(counts, key)
	}
}

// countLink adds a link n times; -1 takes it away.
func (c *Counts) countLink(s standing, n int) {
	if s.state == Unknown {
		return
	}
	tally(c.States, s.state, n)
	if s.state == Queued {
		c.Queued += n
	}
	if s.pending {
		c.Pending += n
	}
	if s.reason == "" {
		return
	}
	if c.Reasons[s.state] == nil {
		c.Reasons[s.state] = map[string]int{}
	}
	if tally(c.Reasons[s.state], s.reason, n); len(c.Reasons[s.state]) == 0 {
		delete(c.Reasons, s.state)
	}
}

// countPage adds a page of a site n times; -1 takes it away.
func (c *Counts) countPage(p *Page, site *Site, n int) {
	c.Pages += n
	site.Pages += n
	if p.IsGone() {
		c.Gone += n
		return
	}
	switch p.Repeat {
	case ExactDuplicate:
		c.Duplicates += n
		return
	case NearDuplicate:
		c.NearDuplicates += n
	case Original:
	}
	if p.Verdict.Label != "" {
		tally(c.Labels, p.Verdict.Label, n)
	}
	if p.Verdict.Wanted {
		c.Wanted += n
		site.Wanted += n
	}
}
