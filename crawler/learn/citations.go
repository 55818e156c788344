package learn

import "github.com/forage/forage/store"

// maxOutLinks is how many of a page's links the sample holds.
const maxOutLinks = 500

// outOf keeps the low halves of the first links' ids.
func outOf(ids []store.ID) []uint32 {
	out := make([]uint32, min(len(ids), maxOutLinks))
	for i := range out {
		out[i] = uint32(ids[i])
	}
	return out
}

// citations are the links of each page of the sample.
type citations []struct {
	sampled []int32 // the pages of the sample that it links to
	all     float32 // how many links it has
}

func (s *sample) citations() citations {
	var ids index
	var places []int32
	for i, p := range s.pages {
		if int(ids.add(uint32(p.id))) == len(places) {
			places = append(places, int32(i))
		}
	}
	c := make(citations, len(s.pages))
	for i, p := range s.pages {
		c[i].all = float32(len(p.out))
		for _, id := range p.out {
			if n := ids.find(id); n >= 0 {
				c[i].sampled = append(c[i].sampled, places[n])
			}
		}
	}
	return c
}

// mostExcess keeps an index of pages on the subject from passing for one of them.
const mostExcess = 0.5

// excess is the logarithm of how many pages on a subject each page links to, over how many a page on it would with as
// many links. It stays near 0 where such pages seldom link to each other.
func (c citations) excess(chances []float32) []float32 {
	cited := make([]float32, len(c))
	var usual tally
	for i, page := range c {
		for _, to := range page.sampled {
			cited[i] += chances[to]
		}
		usual = tally{usual.Wanted + chances[i]*cited[i], usual.Pages + chances[i]*page.all}
	}
	rate := usual.rate(0, 1)
	for i, page := range c {
		cited[i] = min(log((cited[i]+1)/(rate*page.all+1)), mostExcess)
	}
	return cited
}
