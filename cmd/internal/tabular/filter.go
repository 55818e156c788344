package tabular

import (
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

// Filter chooses pages. The zero value keeps all.
type Filter struct {
	Labels    []string  // keep pages with one of these labels
	MinScore  float64   // the least probability of that label; with no Labels, the least relevance
	MaxScore  *float64  // bounds the same probability from above
	Since     time.Time // keep pages that were new or changed at this time or later
	Languages []string  // keep pages in one of these languages, as ISO 639-1 codes

	Purpose            extract.Uses     // keep pages that are reserved against none of these
	Allow, Deny        []*regexp.Regexp // keep pages whose URL matches one of Allow, if there are any, and none of Deny
	MinWords, MaxWords int              // bound the words of the main text, if above 0
}

// Resolve spells the filter's labels as the choices do, or says which does not exist.
func (f Filter) Resolve(choices []string) (Filter, error) {
	labels, err := corpus.MatchLabels(f.Labels, choices)
	f.Labels = labels
	return f, err
}

// Admits applies the conditions that need no model.
func (f Filter) Admits(language string, changedAt time.Time) bool {
	return !changedAt.Before(f.Since) && (len(f.Languages) == 0 || slices.Contains(f.Languages, language))
}

// AdmitsPage is Admits and AdmitsURL for a page that has been parsed.
func (f Filter) AdmitsPage(p *corpus.Page) bool {
	return f.Admits(p.Doc.Language, p.ChangedAt) && f.AdmitsURL(p.Doc.URL)
}

// AdmitsURL applies the conditions on an address.
func (f Filter) AdmitsURL(url string) bool {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(url) }
	return (len(f.Allow) == 0 || slices.ContainsFunc(f.Allow, matches)) && !slices.ContainsFunc(f.Deny, matches)
}

// BoundsWords reports whether there is a condition on the main text, which only Table.Row applies.
func (f Filter) BoundsWords() bool { return f.MinWords > 0 || f.MaxWords > 0 }

// Keep applies the conditions on a verdict. Probabilities are compared as they are written, so that a row which shows
// 0.9 passes a MinScore of 0.9.
func (f Filter) Keep(v corpus.Verdict) bool {
	probability := round(v.Relevance)
	if len(f.Labels) > 0 {
		if !slices.ContainsFunc(f.Labels, func(label string) bool { return corpus.SameLabel(label, v.Label) }) {
			return false
		}
		probability = round(v.Score)
	}
	return probability >= f.MinScore && (f.MaxScore == nil || probability <= *f.MaxScore)
}

// round gives a probability as it is written: to six digits, whether or not it has been kept as a float32.
func round[F float32 | float64](p F) float64 { return math.Round(float64(float32(p))*1e6) / 1e6 }
