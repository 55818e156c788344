package store

import (
	"github.com/forage/forage/store/internal/kv"
	"github.com/forage/forage/store/internal/wire"
)

// Rows is what a backend may know of the meaning of rows. It is for the store's own packages.
type Rows struct{}

// Page reads a row of the Pages table. Like the next three, it gives zeros for one that cannot be read.
func (Rows) Page(row kv.Row) Page {
	p, _ := tryDecode(row.Value, readPage)
	return p
}

// Link reads a row of the Links table, but for its referrals.
func (Rows) Link(row kv.Row) Link {
	l, _ := tryDecode(row.Value, readLinkRow)
	return l.Link
}

// Label reads a row of the Labels table.
func (Rows) Label(row kv.Row) Label {
	l, _ := tryDecode(row.Value, readLabel)
	return l.Label
}

// Out reads the links of a page from a row of the Features table.
func (Rows) Out(row kv.Row) []ID {
	ids, _ := tryDecode(row.Value, readOut)
	return ids
}

// Sum adds up values of a row that is kv.Summed, less one more. A nil value is zero, and one that is damaged makes the sum kv.Lost.
func (Rows) Sum(key []byte, less []byte, values ...[]byte) []byte {
	if kv.Table(key[0]) == kv.Sites {
		return sum(Site{}, readSite, (*Site).add, putSite, less, values)
	}
	return sum(noCounts(), readCounts, (*Counts).add, putCounts, less, values)
}

func sum[V any](total V, read func(*wire.Reader) V, add func(*V, V, int), put func(*wire.Writer, *V), less []byte, values [][]byte) []byte {
	sign := -1
	for _, value := range append([][]byte{less}, values...) {
		if v, ok := tryDecode(value, read); ok {
			add(&total, v, sign)
		} else if value != nil {
			return kv.Lost()
		}
		sign = 1
	}
	return encode(&total, put)
}

func (s *Site) add(other Site, n int) {
	s.Name = other.Name
	s.Pages += n * other.Pages
	s.Wanted += n * other.Wanted
	s.Failed += n * other.Failed
}

func (c *Counts) add(other Counts, n int) {
	others := other.numbers()
	for i, number := range c.numbers() {
		*number += n * *others[i]
	}
	c.Gone += n * other.Gone
	c.Unmerged += n * other.Unmerged
	c.LastPage = max(c.LastPage, other.LastPage)
	addTally(c.Labels, other.Labels, n)
	addTally(c.States, other.States, n)
	for state, reasons := range other.Reasons {
		if c.Reasons[state] == nil {
			c.Reasons[state] = map[string]int{}
		}
		addTally(c.Reasons[state], reasons, n)
	}
}

func addTally[K comparable](counts, other map[K]int, n int) {
	for key, count := range other {
		tally(counts, key, n*count)
	}
}
