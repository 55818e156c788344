package classify

import (
	"context"
	"fmt"
	"slices"

	"github.com/forage/forage/linkgraph"
)

// The limits of automatic reduction.
const (
	smallBlock = 5000 // a block with fewer terms keeps them all
	smallSet   = 500  // a training set with fewer pages keeps them all
	smallClass = 20   // and so does a class

	// clearLead is how far a dropped page's own class must score above the next for it to stay out. At 2 it would be
	// outside the margins of both machines.
	clearLead = 1.4

	// roughTolerance is enough to tell on which side of a threshold nearly every node lies, in a third of the rounds.
	roughTolerance = 0.02
)

// reduce drops terms from the tensor, and returns the pages to learn from.
func (t *tensor) reduce(ctx context.Context, d *dataset, o Options) ([]int, error) {
	tolerance := linkgraph.Tolerance
	if o.Reduce == ReduceAuto && o.Weight != WeightAuthority {
		tolerance = roughTolerance
	}
	if o.Reduce != ReduceNone || o.Weight == WeightAuthority {
		if err := t.rankTerms(ctx, tolerance); err != nil {
			return nil, err
		}
	}
	if o.Reduce == ReduceNone {
		return upTo(t.pages), nil
	}
	pages, err := t.selectPages(ctx, d, o, tolerance)
	if err != nil {
		return nil, err
	}
	err = parallel(ctx, len(t.blocks), func(i int) { t.blocks[i].reduce(d, pages, o) })
	if err == nil && t.size() == 0 {
		err = fmt.Errorf("no term has %v times the mean authority: lower the authority threshold", o.AuthorityThreshold)
	}
	if o.Reduce == ReducePaper {
		pages = withEveryClass(d, where(pages, t.hasTerms))
	}
	return pages, err
}

func (t *tensor) selectPages(ctx context.Context, d *dataset, o Options, tolerance float64) ([]int, error) {
	// Only an SVM is unmoved by the loss of the pages that it labels with ease.
	auto := o.Reduce == ReduceAuto && o.Method == MethodSVM && t.pages >= smallSet
	if !auto && o.Reduce != ReducePaper {
		return upTo(t.pages), nil
	}
	hubs, err := t.rankPages(ctx, tolerance)
	if err != nil {
		return nil, err
	}
	if auto {
		return withEveryClass(d, hubsByClass(hubs, d, o.HubThreshold)), nil
	}
	pages := where(upTo(t.pages), func(page int) bool { return hubs[page] >= threshold(o.HubThreshold, t.pages) })
	if len(pages) == 0 {
		return nil, fmt.Errorf("no page has %v times the mean hub value: lower the hub threshold", o.HubThreshold)
	}
	return withEveryClass(d, pages), nil
}

// threshold is a multiple of the mean of n values that sum to 1, less a hair so that rounding drops no node that is
// exactly on it.
func threshold(multiple float64, n int) float64 { return multiple / float64(n) * (1 - 1e-9) }

func (b *block) reduce(d *dataset, pages []int, o Options) {
	size := b.size()
	if o.Reduce == ReduceAuto && size < smallBlock {
		return
	}
	if o.Reduce == ReducePaper {
		holders := b.holders(pages)
		b.keepOnly(func(column int) bool { return holders[column] > 0 })
	} else {
		pages = upTo(len(d.classes))
	}
	b.selectTerms(d, pages, o.Select, threshold(o.AuthorityThreshold, size))
}

func (t *tensor) hasTerms(page int) bool {
	return slices.ContainsFunc(t.blocks, func(b *block) bool {
		return slices.ContainsFunc(b.columns[page], func(column int32) bool { return b.kept[column] })
	})
}

// withEveryClass restores the classes that have no page left, whose labels could otherwise never be given.
func withEveryClass(d *dataset, pages []int) []int {
	sizes, _ := d.classSizes(pages)
	return slices.Concat(pages, where(upTo(len(d.classes)), func(page int) bool { return sizes[d.classes[page]] == 0 }))
}

// hubsByClass keeps the pages that are strong hubs for their class, so that a class of short pages is not wiped out.
func hubsByClass(hubs []float64, d *dataset, multiple float64) []int {
	sums, sizes := make([]float64, d.labels), make([]float64, d.labels)
	for page, class := range d.classes {
		sums[class] += hubs[page]
		sizes[class]++
	}
	return where(upTo(len(hubs)), func(page int) bool {
		class := d.classes[page]
		return sizes[class] < smallClass || hubs[page] >= multiple*sums[class]/sizes[class]
	})
}

// takeBack adds to pages the dropped ones that s does not label rightly by a clear margin.
func takeBack(ctx context.Context, d *dataset, s scorer, pages []int) ([]int, error) {
	wanted := make([]bool, len(d.classes))
	for _, page := range pages {
		wanted[page] = true
	}
	err := parallel(ctx, len(wanted), func(page int) {
		if !wanted[page] {
			scores, class := make([]float64, d.labels), d.classes[page]
			s.score(d.vectors[page], scores)
			own := scores[class]
			wanted[page] = own-slices.Max(slices.Delete(scores, class, class+1)) < clearLead
		}
	})
	return where(upTo(len(wanted)), func(page int) bool { return wanted[page] }), err
}
