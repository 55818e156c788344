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
	common      bool    // nearly every page of the site has it
	title, path bool
}

// query is how the sample's pages use the user's words.
type query struct {
	uses    [][]use   // by page, then by word
	weights []float32 // by word
	// A site that has a word on nearly every page must not make it worthless on the others. There it weighs this.
	elsewhere []float32
	cues      []Cue
}

// occurs reports whether the page itself has the word.
func (u *use) occurs() bool { return u.count > 0 || u.title }

// join adds another use of the same word.
func (u *use) join(v use) {
	*u = use{u.count + v.count, max(u.early, v.early), u.common, u.title || v.title, u.path || v.path}
}

// newQuery finds a subject's words in the sample. Votes are what each page counts for in a word's rarity.
func newQuery(s *sample.Sample, subject *Subject, sites sites, votes []float32) *query {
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
	elsewhere := make([]float32, len(words))
	for w, terms := range words {
		var inLinks, links float32
		for _, term := range terms {
			some, all := s.Census.Holders(uint32(term))
			inLinks, links = max(inLinks, some), all
		}
		q.weights[w] = rarity(holders[w], num.Sum(votes), inLinks, links) * subject.Central[w]
		others := times(votes, complement(q.markCommon(w, sites, votes)))
		elsewhere[w] = rarity(num.Sum(times(others, q.holding(w))), num.Sum(others), inLinks, links) * subject.Central[w]
	}
	unit := q.normalize(holders)
	q.elsewhere = mapped(elsewhere, func(w int, x float32) float32 { return max(q.weights[w], min(x/unit, 1)) })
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

// holding is 1 for each page that has a word.
func (q *query) holding(word int) []float32 {
	has := make([]float32, len(q.uses))
	for i, uses := range q.uses {
		has[i] = num.One(uses[word].occurs())
	}
	return has
}

// markCommon notes the pages of the sites that have a word on nearly every page, and gives 1 for each.
func (q *query) markCommon(word int, sites sites, votes []float32) []float32 {
	const nearlyAll, doubt = 0.7, 3
	has := q.holding(word)
	holders, pages := sites.totals(times(has, votes)), sites.totals(votes)
	return mapped(holders, func(i int, x float32) float32 {
		common := x > nearlyAll*(pages[i]+doubt)
		q.uses[i][word].common = common && has[i] > 0
		return num.One(common)
	})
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

// normalize brings the mean of the two rarest words that occur to 1, and returns what it was.
func (q *query) normalize(holders []float32) float32 {
	occurring := slices.DeleteFunc(mapped(q.weights, func(w int, x float32) float32 { return x * num.One(holders[w] > 0) }), func(x float32) bool { return x == 0 })
	if len(occurring) == 0 {
		occurring = q.weights
	}
	unit := num.MeanOfBest(occurring, 2)
	for w := range q.weights {
		q.weights[w] /= unit
	}
	return unit
}

// sum gives each page the weighted sum of some measure of its uses.
func (q *query) sum(measure func(page int, u *use) float32) []float32 {
	sums := make([]float32, len(q.uses))
	for i, uses := range q.uses {
		for w := range uses {
			switch u := &uses[w]; {
			case u.common:
				sums[i] += q.weights[w] * measure(i, u)
			case *u != use{}:
				sums[i] += q.elsewhere[w] * measure(i, u)
			}
		}
	}
	return sums
}
