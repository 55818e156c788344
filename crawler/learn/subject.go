package learn

import "slices"

// subject finds the pages that are about the same thing as a few given ones.
type subject struct {
	vectors []bag // of unit length, by page
	columns int
}

func newSubject(pages []*page, columns int) *subject {
	holders := make([]float32, columns)
	for _, p := range pages {
		for _, word := range p.words.words {
			holders[word]++
		}
	}
	rarity := make([]float32, len(pages)+1)
	for n := 2; n < len(rarity); n++ {
		rarity[n] = log(float32(len(pages)+10) / float32(n))
	}
	s := &subject{vectors: make([]bag, len(pages)), columns: columns}
	for i, p := range pages {
		var v bag
		var squares float32
		for j, word := range p.words.words {
			if w := p.words.weights[j] * rarity[int(holders[word])]; w > 0 {
				v.words, v.weights, squares = append(v.words, word), append(v.weights, w), squares+w*w
			}
		}
		for j := range v.weights {
			v.weights[j] /= sqrt(squares)
		}
		s.vectors[i] = v
	}
	return s
}

// chances gives each page's chance of being on the subject. given is above 0 for the pages known to be, and below 0
// for those known not to be.
func (s *subject) chances(given []float32) []float32 {
	chances := make([]float32, len(given))
	for i, g := range given {
		chances[i] = max(g, 0)
	}
	if slices.Max(chances) == 0 {
		return chances
	}
	for range 3 {
		centroid := make([]float32, s.columns)
		var mass float32
		weights := make([]float32, len(given))
		for i, v := range s.vectors {
			weights[i] = max(given[i], 0.3*chances[i])
			v.addTo(centroid, weights[i])
			mass += weights[i]
		}
		scores := make([]float32, len(given))
		var typical float32
		for i, v := range s.vectors {
			scores[i] = (v.dot(centroid) - weights[i]) / max(mass-weights[i], 0.1)
			typical += scores[i] * weights[i] / mass
		}
		for i, g := range given {
			if g <= 0 {
				chances[i] = one(g == 0) * sigmoid(10*(scores[i]/max(typical, 0.05)-0.8))
			}
		}
	}
	return chances
}

// aboutTopic is how surely a page's own words show it to be about the topic.
func aboutTopic(p *page, topic []int32) float32 {
	var top, best float32
	for i, word := range p.words.words {
		top = max(top, p.words.weights[i])
		if slices.Contains(topic, word) {
			best = max(best, p.words.weights[i])
		}
	}
	if best < 1.5 || best < 0.85*top {
		return 0
	}
	return best / top
}
