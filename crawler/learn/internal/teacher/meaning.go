package teacher

import (
	"slices"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
)

// meaning compares pages by the encoder's vectors. Every answer is 0 for a page that has none.
type meaning struct {
	pages   []*sample.Page
	known   []float32        // by page, 1 if it has a vector
	centred []vectors.Vector // less the sample's mean, at unit length: models differ in how alike they find all texts
}

func newMeaning(pages []*sample.Page) meaning {
	m := meaning{pages: pages, known: make([]float32, len(pages)), centred: make([]vectors.Vector, len(pages))}
	for i, p := range pages {
		m.known[i] = num.One(p.Sense != nil)
	}
	centre := sum(m.known, func(i int) vectors.Vector { return pages[i].Sense })
	const doubt = 10 // more pages at the origin: the mean of a few is their subject, and no bias of the model
	for i, p := range pages {
		if p.Sense != nil {
			m.centred[i] = slices.Clone(p.Sense)
		}
	}
	share := 1 / (num.Sum(m.known) + doubt)
	for i, v := range m.centred {
		if v != nil {
			v.Add(centre, -share)
			m.centred[i] = v.Normalize()
		}
	}
	return m
}

// sum is the weighted sum of some vectors, or nil if there are none.
func sum(weights []float32, vector func(int) vectors.Vector) (total vectors.Vector) {
	for i, w := range weights {
		if v := vector(i); v != nil && w > 0 {
			if total == nil {
				total = make(vectors.Vector, len(v))
			}
			total.Add(v, w)
		}
	}
	return total
}

// toward is each page's cosine with a text, on a scale from 0 for the poorer pages to 1 for the text itself. Those are
// the sample's, or its own site's if they are poorer still: a site that is all on the subject must not lower the others.
func (t *Teacher) toward(text vectors.Vector) []float32 {
	const doubt = 5 // how many pages it takes to half believe the scale
	known := t.meaning.known
	cosines := t.each(func(p *sample.Page) float32 { return text.Dot(p.Sense) })
	if text == nil {
		return cosines
	}
	squares := times(cosines, cosines)
	ofSample := lowerQuartile(mean(cosines, known), mean(squares, known))
	means, meanSquares := t.sites.means(cosines, known, siteDoubt), t.sites.means(squares, known, siteDoubt)
	belief := 1 - num.Fade(int(num.Sum(known)), doubt)
	return mapped(cosines, func(i int, x float32) float32 {
		floor := belief * min(ofSample, lowerQuartile(means[i], meanSquares[i]))
		return known[i] * (x - floor) / (1.01 - floor)
	})
}

// lowerQuartile is that of a normal distribution.
func lowerQuartile(mean, meanSquare float32) float32 {
	const deviations = 0.67
	return mean - deviations*num.Sqrt(max(meanSquare-mean*mean, 0))
}

// likeness is each page's weighted mean cosine with the other pages.
func (m meaning) likeness(weights []float32) []float32 {
	weights = times(weights, m.known)
	centroid, total := sum(weights, func(i int) vectors.Vector { return m.centred[i] }), num.Sum(weights)
	return mapped(weights, func(i int, w float32) float32 {
		return (centroid.Dot(m.centred[i]) - w) / (max(total-w, 0) + 0.1)
	})
}

// trustMeaning sets how far the encoder's view is used. It is not, where the pages that the subject is known by are in a
// language that the encoder cannot read.
func (j *judging) trustMeaning(evidence []float32) {
	const enough = 1.0 / 3
	known := (num.Sum(times(evidence, j.meaning.known)) + 0.01) / (num.Sum(evidence) + 0.01)
	j.read = scaled(j.meaning.known, min(known/enough, 1))
	j.own.add("level.unread", complement(j.read))
}

// addMeaning adds a measure by the encoder.
func (j *judging) addMeaning(f *features, key string, values []float32) {
	f.add(key, times(values, j.read))
}

// addUnread adds a measure that takes the encoder's place, for the pages that it has not read.
func (j *judging) addUnread(f *features, key string, values []float32) {
	f.add(key, times(values, complement(j.read)))
}

// foreign is 1 for the pages of a language that has none of some evidence, and 0 for those of one that has its share.
// Words say nothing of such pages, for or against.
func (j *judging) foreign(evidence []float32) []float32 {
	const fairShare = 0.3 // of the sample's rate
	rate := (num.Sum(evidence) + 0.01) / (num.Sum(j.counts) + 1)
	held, pages := j.languages.totals(evidence), j.languages.totals(j.counts)
	return mapped(held, func(i int, x float32) float32 { return max(1-(x+rate)/(pages[i]+1)/rate/fairShare, 0) })
}

// addLikeInMeaning adds how like some pages each page is, by the encoder.
func (j *judging) addLikeInMeaning(f *features, key string, on, off []float32) {
	const leastTypical = 0.1
	like := j.meaning.likeness(on)
	typical := max(mean(like, times(on, j.meaning.known)), leastTypical)
	j.addMeaning(f, key+"-of-typical", capped(scaled(like, 1/typical), 1.5))
	j.addMeaning(f, key+"-on-its-site", minus(like, j.sites.means(like, times(off, j.meaning.known), siteDoubt)))
}
