package content

import (
	"iter"
	"slices"
	"unicode"
)

// restorePassages brings back what the page's own records say, such as a recipe's ingredients, where it was taken for
// furniture. A page seldom words a passage just as its record does, so they are compared as bags of words.
func (p *page) restorePassages(passages []string) {
	const maxComparisons = 20_000_000 // of a word; some tenths of a second
	if len(passages) == 0 {
		return
	}
	words, total := make([][]uint32, len(p.segments)), 0
	for i := range p.segments {
		words[i] = slices.Collect(wordsOf(p.segments[i].text))
		total += len(words[i]) + 1
	}
	for _, passage := range passages[:min(len(passages), maxComparisons/max(total, 1))] {
		p.restorePassage(passage, words)
	}
}

// restorePassage finds where the page shows a passage, and keeps the segments there that supply words which the main
// text lacks. So of two copies, as for two sizes of screen, one is enough.
func (p *page) restorePassage(passage string, words [][]uint32) {
	const minWords = 5 // Fewer are found anywhere.
	wanted, size := bag{}, 0
	for word := range wordsOf(passage) {
		wanted[word]++
		size++
	}
	start, end, shown := p.bestStretch(wanted, words)
	if size < minWords || 2*shown < size {
		return
	}
	for i := start; i < end; i++ {
		if !p.segments[i].dropped {
			wanted.remove(words[i])
		}
	}
	for i := start; i < end; i++ {
		if s := &p.segments[i]; s.dropped && len(words[i]) > 0 && 2*wanted.holds(words[i]) >= len(words[i]) {
			s.dropped = false
			wanted.remove(words[i])
		}
	}
}

// bestStretch gives the run of segments in which the wanted words most outweigh the others, and how many it has.
// Of two such runs it prefers the one that is in the main text already.
func (p *page) bestStretch(wanted bag, words [][]uint32) (start, end, shown int) {
	const wantedWeight, keptWeight, otherWeight = 4, 5, -6
	var best, run struct{ start, end, score, shown int }
	for i := range p.segments {
		if run.score <= 0 {
			run.start, run.score, run.shown = i, 0, 0
		}
		held, weight := wanted.holds(words[i]), keptWeight
		if p.segments[i].dropped {
			weight = wantedWeight
		}
		run.end = i + 1
		run.score += weight*held + otherWeight*(len(words[i])-held)
		run.shown += held
		if run.score > best.score {
			best = run
		}
	}
	return best.start, best.end, best.shown
}

// bag counts words by their hashes.
type bag map[uint32]int

// holds counts those of the words that are in the bag.
func (b bag) holds(words []uint32) (n int) {
	for _, word := range words {
		if b[word] > 0 {
			n++
		}
	}
	return n
}

func (b bag) remove(words []uint32) {
	for _, word := range words {
		if b[word] > 0 {
			b[word]--
		}
	}
}

// wordsOf hashes the letters and digits of each run between spaces that has any, in lower case. Chinese and Japanese
// are written without spaces, so each of their characters is a word.
func wordsOf(text string) iter.Seq[uint32] {
	const prime = 16777619 // of the FNV hash
	return func(yield func(uint32) bool) {
		var word uint32
		for _, c := range text {
			isIdeograph := c >= 0x2e80 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana)
			if word != 0 && (isIdeograph || unicode.IsSpace(c)) {
				if !yield(word) {
					return
				}
				word = 0
			}
			switch {
			case isIdeograph:
				if !yield(uint32(c)) {
					return
				}
			case unicode.IsLetter(c) || unicode.IsNumber(c):
				word = (word ^ uint32(unicode.ToLower(c))) * prime
			}
		}
		if word != 0 {
			yield(word)
		}
	}
}
