package extract

// Term identifies a term: its block in the top bits, and a stable hash of its spelling in the rest. There is no
// dictionary to grow or to share between processes.
type Term uint32

// Block is a group of terms with a vocabulary, an IDF and a length of its own. Each belongs to one component.
type Block uint8

const blockShift = 27

// Block is the block that the term is in.
func (t Term) Block() Block { return Block(t >> blockShift) }

// Terms is a page's tensor before weighting: how often each term occurs.
// Each term appears once, and blocks are in ascending order; inside a block the order is fixed but has no meaning.
type Terms struct {
	IDs    []Term
	Counts []uint8 // saturates at 255
}
