package learn

// maxLexicon is the most words that a model knows.
const maxLexicon = 40_000

// lexicon tells how the pages that use a word turned out. It learns from the whole text of every page, so it has an
// opinion on an anchor long before a link with those words has been followed.
type lexicon struct {
	Words tallies // a page counts by how much it dwells on the word
}

// emphasis scales a page's bag so that a page of ordinary length counts about 1 for a word that it uses once.
func emphasis(b bag) float32 {
	var squares float32
	for _, w := range b.weights {
		squares += w * w
	}
	return 20 / sqrt(squares+400)
}

func learnLexicon(s *sample) lexicon {
	all := make([]tally, len(s.vocabulary.Keys))
	for _, p := range s.pages {
		scale := emphasis(p.words)
		for i, word := range p.words.words {
			w := scale * p.words.weights[i]
			all[word].Pages += w
			all[word].Wanted += w * p.relevance
		}
	}
	least := float32(0.01)
	for countAbove(all, least) > maxLexicon {
		least = max(1.3*least, 0.5)
	}
	var x lexicon
	for word, t := range all {
		if t.Pages > least {
			x.Words.Index.Keys, x.Words.Of = append(x.Words.Index.Keys, s.vocabulary.Keys[word]), append(x.Words.Of, t)
		}
	}
	x.Words.Index.rebuild()
	return x
}

func countAbove(all []tally, least float32) (n int) {
	for _, t := range all {
		if t.Pages > least {
			n++
		}
	}
	return n
}
