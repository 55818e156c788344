package classify

import (
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/linkgraph"
)

// tensor is a set of pages before weighting: one matrix of counts for each block that they use.
type tensor struct {
	pages  int
	blocks []*block
}

// block is one block's matrix of pages by terms. Its columns are its own, numbered from 0.
type block struct {
	id      extract.Block
	terms   []extract.Term // by column
	pages   []int32        // by column: how many pages hold the term
	columns [][]int32      // by page
	counts  [][]uint8      // by page, beside columns

	authority []float64 // by column; nil until ranked
	kept      []bool    // by column
	spared    []int32   // columns that are never dropped
}

// blocksOf yields a page's terms one block at a time.
func blocksOf(page extract.Terms) iter.Seq2[extract.Block, extract.Terms] {
	return func(yield func(extract.Block, extract.Terms) bool) {
		for ids, counts := page.IDs, page.Counts; len(ids) > 0; {
			id := ids[0].Block()
			n := sort.Search(len(ids), func(i int) bool { return ids[i].Block() > id })
			if int(id) >= extract.NumBlocks || !yield(id, extract.Terms{IDs: ids[:n], Counts: counts[:n]}) {
				return
			}
			ids, counts = ids[n:], counts[n:]
		}
	}
}

// flatten pours all of a page's blocks into one bag.
func flatten(page extract.Terms) extract.Terms {
	bag, counts := newVocabulary(len(page.IDs)), make([]uint8, len(page.IDs))
	for i, term := range page.IDs {
		column := bag.add(term.In(extract.BlockText))
		counts[column] = uint8(min(int(counts[column])+int(page.Counts[i]), 255))
	}
	return extract.Terms{IDs: bag.terms, Counts: counts[:len(bag.terms)]}
}

// newTensor numbers the terms of pages. With repeatedOnly it leaves out those that only one page holds.
func newTensor(ctx context.Context, pages []extract.Terms, o Options, repeatedOnly bool) (*tensor, error) {
	weights := o.blockWeights()
	var parts [extract.NumBlocks][]extract.Terms
	for i, page := range pages {
		if o.Space == SpaceFlat {
			page = flatten(page)
		}
		for id, part := range blocksOf(page) {
			if parts[id] == nil {
				parts[id] = make([]extract.Terms, len(pages))
			}
			parts[id][i] = part
		}
	}
	t := &tensor{pages: len(pages)}
	for id, part := range parts {
		if part != nil && weights[id] > 0 {
			t.blocks = append(t.blocks, &block{id: extract.Block(id)})
		}
	}
	return t, parallel(ctx, len(t.blocks), func(i int) {
		b := t.blocks[i]
		spared := slices.DeleteFunc(slices.Clone(o.Keep), func(term extract.Term) bool { return term.Block() != b.id })
		b.fill(parts[b.id], spared, repeatedOnly)
	})
}

func (b *block) fill(pages []extract.Terms, spared []extract.Term, repeatedOnly bool) {
	if repeatedOnly {
		pages = likelyRepeated(pages, spared)
	}
	entries := countEntries(pages)
	words, free := newVocabulary(entries/8), make([]int32, entries)
	b.columns, b.counts = make([][]int32, len(pages)), make([][]uint8, len(pages))
	for i, page := range pages {
		row := free[:len(page.IDs)]
		for j, term := range page.IDs {
			row[j] = words.add(term)
		}
		b.columns[i], b.counts[i], free = row, page.Counts, free[len(row):]
	}
	b.terms = words.terms
	b.pages = b.holders(upTo(len(pages)))
	for _, term := range spared {
		if column := words.column(term); column >= 0 {
			b.spared = append(b.spared, column)
		}
	}
	b.kept = slices.Repeat([]bool{true}, len(b.terms))
	if repeatedOnly {
		b.keepOnly(func(column int) bool { return b.pages[column] > 1 })
	}
}

// likelyRepeated copies pages without most of the terms that only one of them holds.
func likelyRepeated(pages []extract.Terms, spared []extract.Term) []extract.Terms {
	entries := countEntries(pages)
	filter := newRepeatFilter(entries)
	for _, term := range spared {
		filter.see(term)
	}
	for _, page := range pages {
		for _, term := range page.IDs {
			filter.see(term)
		}
	}
	ids, counts := make([]extract.Term, entries), make([]uint8, entries)
	fewer := make([]extract.Terms, len(pages))
	for i, page := range pages {
		n := 0
		for j, term := range page.IDs {
			ids[n], counts[n] = term, page.Counts[j]
			n += filter.repeated(term)
		}
		fewer[i], ids, counts = extract.Terms{IDs: ids[:n], Counts: counts[:n]}, ids[n:], counts[n:]
	}
	return fewer
}

func countEntries(pages []extract.Terms) (n int) {
	for _, page := range pages {
		n += len(page.IDs)
	}
	return n
}

// keepOnly drops the terms that fail, unless they are spared.
func (b *block) keepOnly(pass func(column int) bool) {
	for column, kept := range b.kept {
		b.kept[column] = kept && pass(column)
	}
	for _, column := range b.spared {
		b.kept[column] = true
	}
}

// size is the number of terms kept.
func (b *block) size() (n int) {
	for _, kept := range b.kept {
		if kept {
			n++
		}
	}
	return n
}

func (t *tensor) size() (n int) {
	for _, b := range t.blocks {
		n += b.size()
	}
	return n
}

// rankTerms gives each term its authority, by one HITS a block.
func (t *tensor) rankTerms(ctx context.Context, tolerance float64) error {
	return parallel(ctx, len(t.blocks), func(i int) {
		b := t.blocks[i]
		if ranking, err := (linkgraph.Graph{Links: b.columns, Targets: len(b.terms)}).HITS(ctx, tolerance); err == nil {
			b.authority = ranking.Authorities
		}
	})
}

// rankPages gives each page its hub value, by one HITS over the terms of all blocks.
func (t *tensor) rankPages(ctx context.Context, tolerance float64) ([]float64, error) {
	graph := linkgraph.Graph{Links: make([][]int32, t.pages)}
	for page := range graph.Links {
		graph.Links[page] = make([]int32, 0, t.entries(page))
	}
	for _, b := range t.blocks {
		for page, row := range b.columns {
			links := graph.Links[page]
			for _, column := range row {
				links = append(links, int32(graph.Targets)+column)
			}
			graph.Links[page] = links
		}
		graph.Targets += len(b.terms)
	}
	ranking, err := graph.HITS(ctx, tolerance)
	return ranking.Hubs, err
}

// entries is the number of terms on a page, kept or not.
func (t *tensor) entries(page int) (n int) {
	for _, b := range t.blocks {
		n += len(b.columns[page])
	}
	return n
}
