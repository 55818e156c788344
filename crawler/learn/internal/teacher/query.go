package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/extract"
)

// Cue is a term of the user's words, with how much it says: about 1 for their rarest, and their sum for an Alias.
type Cue struct {
	Term   extract.Term
	Weight float32
}

// use is how one page uses one of the user's words.
type use struct {
	count       float32 // in its text
	early       float32 // 1 if the text opens with it, and less the later it comes
	title, path bool
}

// query is how the sample's pages use the user's words.
type query struct {
	uses    [][]use   // by page, then by word
	weights []float32 // by word
	cues    []Cue
}

// occurs reports whether the page itself has the word.
func (u *use) occurs() bool { return u.count > 0 || u.title }

// join adds another use of the same word.
func (u *use) join(v use) {
	*u = use{u.count + v.count, max(u.early, v.early), u.title || v.title, u.path || v.path}
}

// newQuery finds a subject's words in the sample. Votes are what each page counts for in a word's rarity.
func newQuery(s *sample.Sample, subject *Subject, votes []float32) *query {
	words, aliases := subject.Words, subject.Aliases
	q := &query{uses: make([][]use, len(s.Pages)), weights: make([]float32, len(words))}
	sought := slices.Clone(words)
	for _, alias := range aliases {
		sought = append(sought, []extract.Term{alias.term})
	}
	byNumber := make([]int16, len(s.Vocabulary.Keys)) // from 1
	for w, terms := range slices.Backward(sought) {
		for _, term := range terms {
			if n := s.Vocabulary.Find(uint32(term)); n >= 0 {
				byNumber[n] = int16(w + 1)
			}
		}
	}
	for i, p := range s.Pages {
		q.uses[i] = usesOf(p, byNumber, len(sought))
	}
	meant := q.joinAliases(words, aliases)
	holders := make([]float32, len(words))
	for i, uses := range q.uses {
		for w := range uses {
			holders[w] += votes[i] * num.One(uses[w].occurs())
		}
	}
	for w, terms := range words {
		var inLinks, links float32
		for _, term := range terms {
			some, all := s.Census.Holders(uint32(term))
			inLinks, links = max(inLinks, some), all
		}
		q.weights[w] = rarity(holders[w], num.Sum(votes), inLinks, links) * subject.Central[w]
	}
	q.normalize(holders)
	for w, terms := range words {
		for _, term := range terms {
			q.cues = append(q.cues, Cue{term, min(q.weights[w], 1)})
		}
	}
	for a, alias := range aliases {
		cue := Cue{Term: alias.term}
		for _, w := range meant[a] {
			cue.Weight += min(q.weights[w], 1)
		}
		if cue.Weight > 0 {
			q.cues = append(q.cues, cue)
		}
	}
	return q
}

func usesOf(p *sample.Page, byNumber []int16, words int) []use {
	uses := make([]use, words+1) // the first takes all other words
	text := &p.Words.Text
	opening := min(30, 2+float32(len(text.Words))/12)
	for i, word := range text.Words {
		if w := byNumber[word]; w > 0 {
			uses[w].count, uses[w].early = num.Exp(text.Weights[i]-1), num.Fade(i, opening)
		}
	}
	for _, word := range p.Words.Title {
		uses[byNumber[word]].title = true
	}
	for _, word := range p.Words.Path {
		uses[byNumber[word]].path = true
	}
	return uses[1:]
}

// rarity is the geometric mean of a word's inverse frequency among the pages and among the links.
func rarity(holders, pages, inLinks, links float32) float32 {
	const doubt = 10 // more pages or links that lack it: a few say little
	inverse := func(some, all float32) float32 { return num.Log((all + doubt) / (some + 1)) }
	return num.Sqrt(inverse(holders, pages) * inverse(inLinks, links))
}

// normalize brings the mean of the two rarest words that occur to 1.
func (q *query) normalize(holders []float32) {
	occurring := slices.DeleteFunc(mapped(q.weights, func(w int, x float32) float32 { return x * num.One(holders[w] > 0) }), func(x float32) bool { return x == 0 })
	if len(occurring) == 0 {
		occurring = q.weights
	}
	unit := num.MeanOfBest(occurring, 2)
	for w := range q.weights {
		q.weights[w] /= unit
	}
}

// sum gives each page the weighted sum of some measure of its uses.
func (q *query) sum(measure func(page int, u *use) float32) []float32 {
	sums := make([]float32, len(q.uses))
	for i, uses := range q.uses {
		for w := range uses {
			if uses[w] != (use{}) {
				sums[i] += q.weights[w] * measure(i, &uses[w])
			}
		}
	}
	return sums
}
