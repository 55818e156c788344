package extract

import "slices"

// counter counts terms by open addressing, and keeps them in the order of their first occurrence.
type counter struct {
	slots []slot   // a power of two of them, at most half in use
	order []uint32 // indexes in slots; the first n count
	n     int
}

type slot struct {
	term  Term
	count uint32
}

const minSlots = 1 << 13

func (c *counter) reset() {
	if len(c.slots) == 0 || len(c.slots) > 4*minSlots {
		c.slots, c.order, c.n = make([]slot, minSlots), make([]uint32, minSlots/2), 0
	}
	for _, i := range c.order[:c.n] {
		c.slots[i] = slot{}
	}
	c.n = 0
}

// add has no branch on whether the term is new, since that is as good as random.
func (c *counter) add(t Term) {
	i := c.find(t)
	s := &c.slots[i]
	c.order[c.n] = i
	c.n += int((uint64(s.count) - 1) >> 63)
	s.term = t
	s.count++
	if c.n == len(c.order) {
		c.grow()
	}
}

// find returns the slot that holds t, or else a free one.
func (c *counter) find(t Term) uint32 {
	mask := uint32(len(c.slots) - 1)
	i := uint32(t>>1+t>>blockShift<<8) & mask
	for uint64(c.slots[i].term^t)*uint64(c.slots[i].count) != 0 {
		i = (i + 1) & mask
	}
	return i
}

func (c *counter) grow() {
	old := c.slots
	c.slots, c.order = make([]slot, 4*len(old)), slices.Grow(c.order, 2*len(old))[:2*len(old)]
	for k, i := range c.order[:c.n] {
		c.order[k] = c.find(old[i].term)
		c.slots[c.order[k]] = old[i]
	}
}

func (c *counter) terms() Terms {
	t := Terms{make([]Term, c.n), make([]uint8, c.n)}
	for k, i := range c.order[:c.n] {
		t.IDs[k], t.Counts[k] = c.slots[i].term, uint8(min(c.slots[i].count, 255))
	}
	return t
}
