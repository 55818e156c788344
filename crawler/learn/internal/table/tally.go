package table

// Tally is how a group of pages turned out: how many there were, and how many of them were wanted.
type Tally struct{ Wanted, Pages float32 }

// Add counts a page, which may be wanted in part, with a weight. A negative weight takes it out again.
func (t *Tally) Add(wanted, weight float32) {
	t.Wanted += wanted * weight
	t.Pages += weight
}

// Less is the tally without some of its pages.
func (t Tally) Less(some Tally) Tally { return Tally{t.Wanted - some.Wanted, t.Pages - some.Pages} }

// Rate is the share wanted, drawn toward prior as if so many more pages had turned out that way.
func (t Tally) Rate(prior, pages float32) float32 {
	return (max(t.Wanted, 0) + prior*pages) / (max(t.Pages, 0) + pages)
}

// Tallies holds a Tally for each key.
type Tallies struct {
	Index Index
	Of    []Tally
}

// Add counts a page toward a key.
func (t *Tallies) Add(key uint32, wanted, weight float32) {
	i := t.Index.Add(key)
	if int(i) == len(t.Of) {
		t.Of = append(t.Of, Tally{})
	}
	t.Of[i].Add(wanted, weight)
}

// Get gives the tally of a key, which is zero if it has none.
func (t *Tallies) Get(key uint32) Tally {
	if i := t.Index.Find(key); i >= 0 {
		return t.Of[i]
	}
	return Tally{}
}
