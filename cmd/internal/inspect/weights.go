package inspect

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// How many terms of each component an explanation shows.
const (
	termsFor     = 6
	termsAgainst = 3
)

// Weights are the log-odds of a page's likeliest label against the next. Baseline, Neighbours, Listing and the components
// add up to Total, which is never under 0.
type Weights struct {
	Against    string      `json:"against,omitempty"` // the next likeliest label
	Total      float64     `json:"total,omitempty"`
	Baseline   float64     `json:"baseline,omitempty"`   // what a page with no words would get
	Neighbours float64     `json:"neighbours,omitempty"` // how it matches the goal, and the pages that it is like or is linked with
	Listing    float64     `json:"listing,omitempty"`    // that it mainly lists other pages
	Components []Component `json:"components,omitempty"` // strongest first
}

// Component is how much one of a page's six components speaks for a label, with its strongest terms.
type Component struct {
	Name   string  `json:"name"`
	Weight float64 `json:"weight"`
	Terms  []Term  `json:"terms"`
}

// Term speaks for a label, or against it if its weight is negative.
type Term struct {
	Term   string  `json:"term"`
	Block  string  `json:"block"`
	Weight float64 `json:"weight"`
}

// wordless names the blocks whose terms, such as li>a, would tell a reader nothing. Each is shown as one term.
var wordless = map[extract.Block]string{
	extract.BlockShape:      "(the form of its address)",
	extract.BlockTagPairs:   "(its markup)",
	extract.BlockClasses:    "(its styling)",
	extract.BlockTypes:      "(the type that it declares)",
	extract.BlockLayout:     "(its length and layout)",
	extract.BlockOutPlaces:  "(where in the site its links lead)",
	extract.BlockInPlaces:   "(where in the site it is linked from)",
	extract.BlockInContexts: "(the kinds of page that link to it)",
}

// weigh explains the model's scores for a page.
func (v *View) weigh(r *store.Record, doc *extract.Doc, guess string, scores map[string]float64) Weights {
	rivals := slices.DeleteFunc(slices.Sorted(maps.Keys(scores)), func(label string) bool { return label == guess })
	if len(rivals) == 0 {
		return Weights{}
	}
	w := Weights{Against: slices.MaxFunc(rivals, func(a, b string) int { return cmp.Compare(scores[a], scores[b]) })}
	labels, steps := v.Classifier.Labels(), v.Model.Steps(r)
	odds := func(p []float64) float64 {
		return logOdds(p[slices.Index(labels, guess)], p[slices.Index(labels, w.Against)])
	}
	w.Baseline, w.Total = odds(steps.Empty), odds(steps.Final)
	w.Neighbours, w.Listing = odds(steps.Taught)-odds(steps.Own), w.Total-odds(steps.Taught)
	weights := v.termWeights(r, guess, w.Against, odds(steps.Own)-w.Baseline)
	w.Components = components(weights, plainSpellings(v.Classifier.Analyzer(), doc, r.Link.Sources()))
	return w
}

func logOdds(p, q float64) float64 {
	const least = 1e-12 // some methods are sure of everything
	return math.Log(max(p, least) / max(q, least))
}

// termWeights shares out what the page's terms add to its log-odds, in proportion to their weights in the classifier.
func (v *View) termWeights(r *store.Record, label, against string, added float64) map[extract.Term]float64 {
	c, terms := v.Classifier, v.Model.Terms(r)
	weights, sum := map[extract.Term]float64{}, 0.0
	for i, name := range []string{label, against} {
		for _, part := range c.Explain(terms, name) {
			share := float64(1-2*i) * part.Weight / 2
			weights[part.Term] += share
			sum += share
		}
	}
	// Where the shares all but cancel they say nothing of the scale, and each is moved in proportion to its size.
	const mostScale = 100
	scale, size := added/sum, 0.0
	for _, weight := range weights {
		size += math.Abs(weight)
	}
	for term, weight := range weights {
		if scale > 0 && scale < mostScale {
			weights[term] *= scale
		} else if size > 0 {
			weights[term] += (added - sum) * math.Abs(weight) / size
		}
	}
	return weights
}

// plainSpellings spells a page's terms with its own words in the place of their stems.
func plainSpellings(analyzer *extract.Analyzer, doc *extract.Doc, in []extract.InLink) func(extract.Term) string {
	spellings := analyzer.Spell(doc, in)
	words := map[string]string{}
	var terms []extract.Term
	for word := range strings.FieldsFuncSeq(strings.ToLower(doc.Title+" "+Excerpt(doc.Text)), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if terms = analyzer.Words(terms[:0], word, doc.Language); len(terms) != 1 {
			continue
		}
		stem := cmp.Or(spellings[terms[0]], spellings[terms[0].In(extract.BlockTitle)])
		if shortest := words[stem]; stem != "" && (shortest == "" || len(word) < len(shortest)) {
			words[stem] = word
		}
	}
	return func(term extract.Term) string {
		parts := strings.Fields(spellings[term])
		for i, stem := range parts {
			parts[i] = cmp.Or(words[stem], stem)
		}
		return cmp.Or(wordless[term.Block()], strings.Join(parts, " "))
	}
}

// components sums terms by component, and within it by spelling.
func components(weights map[extract.Term]float64, spell func(extract.Term) string) []Component {
	var sums [extract.NumComponents]float64
	var spelled [extract.NumComponents]map[string]Term
	for _, term := range slices.Sorted(maps.Keys(weights)) {
		i, spelling := term.Block().Component(), spell(term)
		sums[i] += weights[term]
		if spelled[i] == nil {
			spelled[i] = map[string]Term{}
		}
		if same := spelled[i][spelling]; spelling != "" {
			spelled[i][spelling] = Term{spelling, cmp.Or(same.Block, term.Block().String()), same.Weight + weights[term]}
		}
	}
	var all []Component
	for i, terms := range spelled {
		if terms != nil {
			all = append(all, Component{extract.Component(i).String(), sums[i], strongest(terms)})
		}
	}
	slices.SortStableFunc(all, func(a, b Component) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return all
}

// strongest keeps the terms that speak the most for a label, and then those that speak the most against.
func strongest(spelled map[string]Term) []Term {
	terms := slices.SortedFunc(maps.Values(spelled), func(a, b Term) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Term, b.Term)) })
	kept := []Term{}
	for i, t := range terms {
		if i < termsFor && t.Weight > 0 {
			kept = append(kept, t)
		}
	}
	for i, t := range slices.Backward(terms) {
		if i >= len(terms)-termsAgainst && t.Weight < 0 {
			kept = append(kept, t)
		}
	}
	return kept
}
