package classify

import (
	"context"
	"math"

	"github.com/forage/forage/extract"
)

// Weighting turns a page's terms into a Vector. It holds a vocabulary and an IDF for each block, fitted on a sample
// of pages. It is immutable and safe for concurrent use.
type Weighting struct {
	words  *vocabulary
	rarity []float32 // by column: the IDF, or under authority weights the logarithm of the authority
	unseen float32   // the IDF of a term outside the vocabulary, which adds only to its block's length; 0 ignores it

	flat, authority bool
	absolute        bool                       // Bayes and the tree need weights that are not negative
	lengths         [extract.NumBlocks]float64 // squared
	known           [extract.NumBlocks]bool    // the vocabulary has terms of the block
	logs            [256]float32
}

// NewWeighting fits TF-IDF weights on a sample of pages, and keeps all their terms. A term outside the sample counts
// toward its block's length, so similarities are true cosines however small the sample is.
func NewWeighting(ctx context.Context, sample []extract.Terms, o Options) (*Weighting, error) {
	o.Method, o.Weight = MethodKNN, WeightTFIDF // whose weights are those of plain similarity
	t, err := newTensor(ctx, sample, o, false)
	if err != nil {
		return nil, err
	}
	w, _ := t.weighting(o)
	w.unseen = idf(1, len(sample))
	return w, nil
}

// The default learner flattens TF-IDF. An SVM finds for itself which terms matter; a rare or much repeated term that
// takes most of its block's length only leaves less for the common ones, which carry over to other sites.
const countGrowth = 0.3 // a term that occurs n times weighs 1 + countGrowth × ln n

// flattened is the IDF that the default learner uses: its root for a page's own words, and none for all else.
func flattened(idf float32, b extract.Block) float32 {
	if b.IsProse() {
		return float32(math.Sqrt(float64(idf)))
	}
	return 1
}

func newWeighting(terms []extract.Term, rarity []float32, o Options) *Weighting {
	w := &Weighting{
		words: vocabularyOf(terms), rarity: rarity,
		flat: o.Space == SpaceFlat, authority: o.Weight == WeightAuthority, lengths: o.blockWeights(),
		absolute: o.Method == MethodBayes || o.Method == MethodTree,
	}
	for _, term := range terms {
		if b := int(term.Block()); b < len(w.known) {
			w.known[b] = true
		}
	}
	growth := 1.0
	if o.isDefaultLearner() {
		growth = countGrowth
	}
	for n := 1; n < len(w.logs); n++ {
		w.logs[n] = float32(growth * math.Log(float64(n)))
	}
	return w
}

func idf(holders, pages int) float32 {
	return float32(1 + math.Log(float64(1+pages)/float64(1+holders)))
}

// minAuthority stands in for the authority of a term that is cut off from the main part of the graph, which tends to 0.
const minAuthority = 1e-12

// weighting covers the terms that are kept. It also returns, for each block, the new number of each column, or -1.
func (t *tensor) weighting(o Options) (*Weighting, [][]int32) {
	size := t.size()
	terms, rarity := make([]extract.Term, 0, size), make([]float32, 0, size)
	idfs := make([]float32, t.pages+1)
	for holders := range idfs {
		idfs[holders] = idf(holders, t.pages)
	}
	numbers := make([][]int32, len(t.blocks))
	authority, flatter := o.Weight == WeightAuthority, o.isDefaultLearner()
	for i, b := range t.blocks {
		numbers[i] = make([]int32, len(b.terms))
		for column, term := range b.terms {
			if !b.kept[column] {
				numbers[i][column] = -1
				continue
			}
			numbers[i][column] = int32(len(terms))
			terms = append(terms, term)
			switch {
			case authority:
				rarity = append(rarity, float32(math.Log(max(b.authority[column], minAuthority))))
			case flatter:
				rarity = append(rarity, flattened(idfs[b.pages[column]], b.id))
			default:
				rarity = append(rarity, idfs[b.pages[column]])
			}
		}
	}
	return newWeighting(terms, rarity, o), numbers
}

// weigh fits a weighting on the terms that are kept, and applies it to every page.
func (t *tensor) weigh(ctx context.Context, o Options) (*Weighting, []Vector, error) {
	w, numbers := t.weighting(o)
	vectors := make([]Vector, t.pages)
	return w, vectors, parallel(ctx, t.pages, func(page int) {
		v := newVector(t.entries(page))
		for i, b := range t.blocks {
			start := len(v.Columns)
			for _, column := range b.columns[page] {
				v.Columns = append(v.Columns, numbers[i][column])
			}
			v = w.finishBlock(v, start, b.id, b.counts[page])
		}
		vectors[page] = v
	})
}

func newVector(capacity int) Vector {
	return Vector{make([]int32, 0, capacity), make([]float32, 0, capacity)}
}

// Len is the number of columns.
func (w *Weighting) Len() int { return len(w.rarity) }

// termAt is the term of a column.
func (w *Weighting) termAt(column int32) extract.Term { return w.words.terms[column] }

// Vector weighs a page.
func (w *Weighting) Vector(page extract.Terms) Vector {
	return w.vectorIn(newVector(len(page.IDs)), page)
}

// vectorIn is Vector in the memory of v.
func (w *Weighting) vectorIn(v Vector, page extract.Terms) Vector {
	if w.flat {
		page = flatten(page)
	}
	v = Vector{v.Columns[:0], v.Values[:0]}
	if cap(v.Columns) < len(page.IDs) {
		v = newVector(len(page.IDs))
	}
	for id, part := range blocksOf(page) {
		if !w.known[id] {
			continue
		}
		start := len(v.Columns)
		for _, term := range part.IDs {
			v.Columns = append(v.Columns, w.words.column(term))
		}
		v = w.finishBlock(v, start, id, part.Counts)
	}
	return v
}

// finishBlock takes the columns of one block, which v holds from start on with -1 for unknown terms. It leaves the
// known ones, with their values at the block's length.
func (w *Weighting) finishBlock(v Vector, start int, id extract.Block, counts []uint8) Vector {
	columns, values := v.Columns[start:], v.Values[start:len(v.Columns)]
	var n int
	var unknown, squares float32
	for i, column := range columns {
		tf := 1 + w.logs[counts[i]]
		columns[n], values[n] = column, tf
		missing := column >> 31 // -1 or 0; a branch here would be mispredicted half the time
		unknown -= float32(missing) * tf * tf
		n += 1 + int(missing)
	}
	values = values[:n]
	for i, tf := range values {
		if w.authority {
			values[i] = w.rarity[columns[i]] + tf - 1 // log(authority × count)
			if w.absolute {
				values[i] = max(values[i], -values[i])
			}
		} else {
			values[i] = w.rarity[columns[i]] * tf
		}
		squares += values[i] * values[i]
	}
	if squares += unknown * w.unseen * w.unseen; squares > 0 {
		scale := float32(math.Sqrt(w.lengths[id] / float64(squares)))
		for i := range values {
			values[i] *= scale
		}
	}
	return Vector{v.Columns[:start+n], v.Values[:start+n]}
}
