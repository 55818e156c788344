package store

// Totals are the few running counts that steer a crawl. Reading them costs the same at any size.
type Totals struct {
	Pages    int
	Wanted   int // pages whose verdict is a target, exact duplicates apart
	Queued   int
	Pending  int // queued links that are seeds or examples
	Hosts    int // with queued links
	Model    int // the newest model's version, or 0
	Labelled int // grows with every change to the labels or examples
	Noted    int // grows with every change to a note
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
