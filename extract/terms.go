package extract

import "slices"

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

// wordBit is set in the terms that Analyzer.Words can yield.
const wordBit = 1

// IsWord reports whether the term is one word with a meaning of its own: no stop word, pair or name.
func (t Term) IsWord() bool { return t&wordBit != 0 }

func termOf(b Block, hash uint32) Term {
	return Term(b)<<blockShift | Term(hash>>(32-blockShift))&^wordBit
}

func (w word) term(b Block) Term {
	if w.kind&stopWord != 0 {
		return termOf(b, w.hash)
	}
	return termOf(b, w.hash) | wordBit
}

// Join returns t followed by the in-link blocks. It changes neither, but may share memory with t.
func (t Terms) Join(in Terms) Terms {
	if len(in.IDs) == 0 {
		return t
	}
	return Terms{slices.Concat(t.IDs, in.IDs), slices.Concat(t.Counts, in.Counts)}
}

// In is the term with the same spelling in another block.
func (t Term) In(b Block) Term { return Term(b)<<blockShift | t&(1<<blockShift-1) }
