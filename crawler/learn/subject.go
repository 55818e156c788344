package learn

import "slices"

// subject finds the pages that are about the same thing as a few given ones, without being shown any that are not.
//
// No share of the sample is assumed to be on the subject. A page is measured against two things: how like the given
// pages are to each other, which holds the line when every page or none is wanted, and how like it is to the rest.
// Where its links lead is a second opinion.
type subject struct {
	vectors []bag // of unit length, by page
	columns int
	links   citations
}

// clue is what is known of a page before it is compared with the others.
type clue struct {
	known   bool    // the user labelled it, or named it as a seed
	aside   bool    // its label is another, but does not say that it is off the subject
	anchor  float32 // how much it defines the subject, from 0 to 1
	bias    float32 // log-odds from the topic's words
	mention float32 // how much it uses them, from 0 to 1
}

// say is how much a page tells of what pages on the subject look like. A lone anchor has none to be compared with.
func (c clue) say(chance, anchors float32) float32 {
	return c.anchor * chance * (1 - c.anchor/anchors)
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
	for _, word := range s.numerals {
		if word >= 0 {
			holders[word] = 0 // how long a number is tells no subject
		}
	}
	rarity := make([]float32, len(s.pages)+1)
	for n := 1; n < len(rarity); n++ {
		rarity[n] = 0.5 + log(float32(len(rarity))/float32(n))
	}
	sub := &subject{vectors: make([]bag, len(s.pages)), links: s.citations()}
	numbers := make([]int32, len(holders)) // from 1, of the words that several pages hold
	for i, p := range s.pages {
		v := newBag(len(p.words.words) / 2)
		var squares float32
		for j, word := range p.words.words {
			if !counts(p.words, j) || holders[word] == 0 {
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

// The parts of a page's log-odds of being on the subject. Likeness is a logarithm, so each difference is a ratio.
const (
	baseOdds   = -1.05
	perTypical = 3.4 // its likeness to the subject, less the typical one
	perRest    = 5   // less its likeness to the rest
	perCiting  = 0.8 // see citations.excess

	// The line is drawn wider around a few anchors, which show little of their subject; around anchors that are much
	// alike, which may be one corner of it; and for as long as it leaves anchors outside.
	oddsOfOneSeed = 2.2
	perTightness  = 1.2 // the typical likeness, up to tightTypical, less usualTypical
	usualTypical  = -2.5
	tightTypical  = -1.8
	perOutside    = 2.6

	// Where under usualShare of the sample is on the subject, a page that looks so is more often a near miss.
	usualShare    = 0.25
	usualPages    = 100 // what that expectation counts for
	perRarity     = 0.65
	mostForRarity = 1

	// If the rest lie less than clearGap under the typical likeness, they are only the subject's own outskirts.
	clearGap  = 0.5
	perMissed = 14.0
)

const (
	subjectRounds = 6
	// A guessed page defines the subject by at most guessPull, and all of them by at most allGuessesPull.
	guessPull      = 0.3
	allGuessesPull = 8.5
	// The pages that a topic's words name define it by at most this many.
	allNamedPull = 15
	// A page that the user refused counts for this many of the rest.
	refusedPull = 3
)

// chances gives each page's chance of being on the subject, and the log-odds that it would have if it were not known.
func (s *subject) chances(clues []clue) (chances, odds []float32) {
	chances, odds = make([]float32, len(clues)), make([]float32, len(clues))
	var anchors, surest float32
	for i, c := range clues {
		chances[i], anchors, surest = c.anchor, anchors+c.anchor, max(surest, c.anchor)
	}
	if anchors == 0 {
		return chances, odds
	}
	// A few pages say little of each other, so each is judged more by the topic's words alone.
	alone := fade(len(clues), 6) * one(slices.ContainsFunc(clues, func(c clue) bool { return c.mention > 0 }))
	for round := range subjectRounds {
		on, off := pulls(clues, chances)
		like := s.likeness(on)
		typical := typicalLikeness(clues, chances, like, anchors)
		level := baseOdds + oddsOfOneSeed/max(anchors, 1) + perTightness*(min(typical, tightTypical)-usualTypical)
		level += sampleOdds(chances, off, like, typical)
		for i := range off { // the near misses say where the subject ends, however many far pages there are
			off[i] *= exp(min(like[i]-typical, 0) + 1)
		}
		rest := s.likeness(off)
		for i, c := range clues {
			odds[i] = level + c.bias + perTypical*(like[i]-typical) + perRest*(like[i]-rest[i])
		}
		if round > 0 { // at first only the anchors are on the subject, and few pages link to those
			for i, excess := range s.links.excess(chances) {
				odds[i] += perCiting * excess
			}
		}
		wider := perOutside * outside(clues, chances, odds, anchors)
		for i := range odds {
			odds[i] += wider
		}
		shift := shiftToFit(clues, odds)
		for i, c := range clues {
			if odds[i] += shift; !c.known {
				chances[i] = surest * surest * sigmoid(odds[i])
				chances[i] += alone * (c.anchor - chances[i])
			}
		}
	}
	return chances, odds
}

// sampleOdds is what the sample as a whole says of any page in it.
func sampleOdds(chances, off, like []float32, typical float32) float32 {
	var found float32
	gaps, rest := float32(clearGap), float32(1)
	for i := range off {
		found, gaps, rest = found+chances[i], gaps+off[i]*(typical-like[i]), rest+off[i]
	}
	share := (found + usualPages*usualShare) / (found + rest + usualPages)
	return perMissed*max(clearGap-gaps/rest, 0) + min(max(perRarity*log(share/usualShare), -mostForRarity), 0)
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
			on[i], off[i] = p, (1-p)*refusedPull
		default:
			on[i], off[i] = max(c.anchor*p/(1+named/allNamedPull), pull*p*p), (1-p)*(1-p)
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

// leastTypical is the logarithm of a cosine of 0.06. Pages that are less alike share no subject, even if none are nearer.
const leastTypical = -2.8

// typicalLikeness is how like the subject a page on it tends to be. The anchors tell, if there are several, and the
// nearest other pages count for a little more than one.
func typicalLikeness(clues []clue, chances, like []float32, anchors float32) float32 {
	const nearest, each = 3, 0.4
	var sum, weight float32
	var rest []float32
	for i, c := range clues {
		if c.anchor > 0 {
			w := c.say(chances[i], anchors)
			sum, weight = sum+w*like[i], weight+w
		} else if !c.known {
			rest = append(rest, like[i])
		}
	}
	slices.Sort(rest)
	for _, x := range rest[max(len(rest)-nearest, 0):] {
		sum, weight = sum+each*x, weight+each
	}
	if weight == 0 {
		return leastTypical
	}
	return max(sum/weight, leastTypical)
}

// outside is about the share of the anchors that their odds would put off the subject. Each is judged without itself,
// so they are a fair test of the line.
func outside(clues []clue, chances, odds []float32, anchors float32) float32 {
	var missed tally
	for i, c := range clues {
		if c.anchor > 0 {
			w := c.say(chances[i], anchors)
			missed = tally{missed.Wanted + w*sigmoid(-odds[i]), missed.Pages + w}
		}
	}
	return missed.rate(0, 1)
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
