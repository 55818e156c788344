package replay

// dice are a SplitMix64 generator. They are a plain number, so that every fact
// about a page can be rolled again from its address, at no cost in memory.
type dice uint64

func (d *dice) next() uint64 {
	*d += 0x9e3779b97f4a7c15
	z := uint64(*d)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// fork returns dice of their own for one key, and leaves d as it is.
func (d dice) fork(key int) *dice {
	d = dice(d.next() + uint64(key))
	d = dice(d.next())
	return &d
}

func (d *dice) below(n int) int { return int(d.next() % uint64(n)) }

func (d *dice) between(low, high int) int { return low + d.below(high-low+1) }

func (d *dice) chance(p float64) bool { return float64(d.next()>>11)/(1<<53) < p }

func pick[T any](d *dice, from []T) T { return from[d.below(len(from))] }

// favour picks the early items more often, as writers do with words.
func favour[T any](d *dice, from []T) T { return from[min(d.below(len(from)), d.below(len(from)))] }

// The keys that a site's or a page's dice fork for.
const (
	forSubject = -1 - iota
	forTitle
	forText
	forTemplate
	forFault
	forSizes
)
