package learn

import "slices"

// subject finds the pages that are about the same thing as a few given ones, without being shown any that are not.
//
// No share of the sample is assumed to be on the subject. A page is measured against two things: how like the given
// pages are to each other, which holds the line when every page or none is wanted, and how like it is to the rest.
type subject struct {
	vectors []bag // of unit length, by page
	columns int
}

// clue is what is known of a page before it is compared with the others.
type clue struct {
	known  bool    // the user labelled it, or named it as a seed
	aside  bool    // its label is another, but does not say that it is off the subject
	anchor float32 // how much it defines the subject, from 0 to 1
	bias   float32 // log-odds from the topic's words
}

// A page says what it is about as it opens. Its first word counts 1 + openingBoost times, and the boost has halved
// after openingWords different ones. Much later, only the words that it repeats count.
const (
	openingWords = 80
	openingBoost = 10
)

func counts(b bag, i int) bool { return float32(i) < 3*openingWords || b.weights[i] > 1 }

// subject weighs each page's words by their rarity in the sample, and by how early the page uses them.
func (s *sample) subject() *subject {
	holders := make([]int32, len(s.vocabulary.Keys))
	for _, p := range s.pages {
		for i, word := range p.words.words {
			if counts(p.words, i) {
				holders[word]++
			}
		}
	}
	rarity := make([]float32, len(s.pages)+1)
	for n := 1; n < len(rarity); n++ {
		rarity[n] = 0.5 + log(float32(len(rarity))/float32(n))
	}
	sub := &subject{vectors: make([]bag, len(s.pages))}
	numbers := make([]int32, len(holders)) // from 1, of the words that several pages hold
	for i, p := range s.pages {
		v := newBag(len(p.words.words) / 2)
		var squares float32
		for j, word := range p.words.words {
			if !counts(p.words, j) {
				continue
			}
			w := sqrt(p.words.weights[j]) * rarity[holders[word]] * (1 + openingBoost*fade(j, openingWords))
			if squares += w * w; holders[word] == 1 {
				continue
			}
			if numbers[word] == 0 {
				sub.columns++
				numbers[word] = int32(sub.columns)
			}
			v.add(numbers[word]-1, w)
		}
		v.scale(1 / sqrt(squares))
		sub.vectors[i] = v
	}
	return sub
}

// fade falls from 1, through a half at half.
func fade(i int, half float32) float32 {
	x := float32(i) / half
	return 1 / (1 + x*x)
}

// The log-odds of being on the subject. Likeness is a logarithm, so each difference below is a ratio.
const (
	oddsAtTypical = 1.1 // for a page that is as like the subject as is typical, and as like the rest
	perTypical    = 2.5 // its likeness to the subject, less the typical one
	perRest       = 3.0 // less its likeness to the rest
	perLikeness   = 0.5 // by itself
	perShare      = 0.2 // the logarithm of the share of the sample that is on the subject, beside a half
	oddsOfOneSeed = 1.3 // one page shows less of its subject than several do, so the line is drawn wider

	// If the rest lie less than clearGap under the typical likeness, they are only the subject's own outskirts.
	clearGap  = 0.55
	perMissed = 10.0
)

const (
	subjectRounds = 4
	// A guessed page defines the subject by at most guessPull, and all of them by at most allGuessesPull.
	guessPull      = 0.4
	allGuessesPull = 8
)

// chances gives each page's chance of being on the subject.
func (s *subject) chances(clues []clue) []float32 {
	chances, odds := make([]float32, len(clues)), make([]float32, len(clues))
	var anchors float32
	for i, c := range clues {
		chances[i], anchors = c.anchor, anchors+c.anchor
	}
	if anchors == 0 {
		return chances
	}
	for range subjectRounds {
		on, off := pulls(clues, chances)
		like := s.likeness(on)
		typical := typicalLikeness(clues, like, anchors)
		level := oddsAtTypical + oddsOfOneSeed/max(anchors, 1) + sampleOdds(chances, off, like, typical)
		for i := range off { // the near misses say where the subject ends, however many far pages there are
			off[i] *= exp(min(like[i]-typical, 0) + 1)
		}
		rest := s.likeness(off)
		for i, c := range clues {
			odds[i] = level + c.bias + perTypical*(like[i]-typical) + perRest*(like[i]-rest[i]) + perLikeness*like[i]
		}
		shift := shiftToFit(clues, odds)
		for i, c := range clues {
			if !c.known {
				chances[i] = sigmoid(odds[i]+shift) * min(anchors, 1)
			}
		}
	}
	return chances
}

// sampleOdds is what the sample as a whole says of any page in it.
func sampleOdds(chances, off, like []float32, typical float32) float32 {
	gaps, offs, ons := float32(clearGap), float32(1), float32(0)
	for i := range off {
		gaps, offs, ons = gaps+off[i]*(typical-like[i]), offs+off[i], ons+chances[i]
	}
	return perMissed*max(clearGap-gaps/offs, 0) + perShare*log(2*ons/(ons+offs))
}

// pulls gives each page's weight among the pages on the subject, and among those off it.
func pulls(clues []clue, chances []float32) (on, off []float32) {
	var guessed, named float32
	for i, c := range clues {
		if !c.known {
			guessed, named = guessed+chances[i]*chances[i], named+c.anchor
		}
	}
	pull := guessPull / (1 + guessPull*guessed/allGuessesPull)
	on, off = make([]float32, len(clues)), make([]float32, len(clues))
	for i, c := range clues {
		switch p := chances[i]; {
		case c.aside:
		case c.known:
			on[i], off[i] = p, (1-p)/guessPull
		default:
			on[i], off[i] = max(c.anchor/(1+named/(2*allGuessesPull)), pull*p*p), (1-p)*(1-p)
		}
	}
	return on, off
}

// likeness is the logarithm of each page's weighted mean cosine with the other pages.
func (s *subject) likeness(weights []float32) []float32 {
	centroid := make([]float32, s.columns)
	var total float32
	for i, v := range s.vectors {
		for j, word := range v.words {
			centroid[word] += weights[i] * v.weights[j]
		}
		total += weights[i]
	}
	likeness := make([]float32, len(weights))
	for i, v := range s.vectors {
		var sum float32
		for j, word := range v.words {
			sum += v.weights[j] * (centroid[word] - weights[i]*v.weights[j])
		}
		likeness[i] = log(max(sum, 0)/(max(total-weights[i], 0)+0.1) + 0.001)
	}
	return likeness
}

// typicalLikeness is how like the subject a page on it tends to be. The anchors tell, if there are several, and the
// nearest other pages count for a little more than one.
func typicalLikeness(clues []clue, like []float32, anchors float32) float32 {
	const nearest, each = 3, 0.4
	var sum, weight float32
	var rest []float32
	for i, c := range clues {
		if c.anchor > 0 {
			w := c.anchor * (1 - c.anchor/anchors)
			sum, weight = sum+w*like[i], weight+w
		} else if !c.known {
			rest = append(rest, like[i])
		}
	}
	slices.Sort(rest)
	for _, x := range rest[max(len(rest)-nearest, 0):] {
		sum, weight = sum+each*x, weight+each
	}
	return sum / max(weight, 1e-6)
}

// shiftToFit moves the line to where the user's labels put it. Wanted pages alone cannot say where that is.
func shiftToFit(clues []clue, odds []float32) (shift float32) {
	if !slices.ContainsFunc(clues, func(c clue) bool { return c.known && !c.aside && c.anchor == 0 }) {
		return 0
	}
	for range 10 {
		slope, curve := shift, float32(1) // a standard normal prior
		for i, c := range clues {
			if c.known && !c.aside {
				slope, curve = slope+sigmoid(odds[i]+shift)-c.anchor, curve+0.25
			}
		}
		shift -= slope / curve
	}
	return shift
}

// prominence is how much a page dwells on a topic's words, from 0 to 1: the most if they are among its commonest.
func prominence(page bag, topic []int32) float32 {
	if len(page.words) == 0 || len(topic) == 0 {
		return 0
	}
	top, sum := max(slices.Max(page.weights), 2), float32(0)
	for i, word := range page.words {
		if slices.Contains(topic, word) {
			sum += sqrt(exp(page.weights[i]-top)) * (0.8 + 0.4*fade(i, 30))
		}
	}
	return min(sum/sqrt(float32(len(topic))), 1)
}

// A page begins to stand in for a seed at one prominence of the topic, and does so fully at another.
const (
	leastProminence = 0.25
	fullProminence  = 0.6
)

func topicClue(prominence float32) clue {
	anchor := (prominence - leastProminence) / (fullProminence - leastProminence)
	return clue{anchor: min(max(anchor, 0), 1), bias: prominence - fullProminence}
}
