package corpus

import (
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Verdict is a page's verdict with what a row shows beside it. The zero value says nothing.
type Verdict struct {
	store.Verdict
	Scores map[string]float64 // of all labels
	Rated  bool               // the targets are known, so Relevance is
}

// NewVerdict picks the likeliest label. The probabilities are in the order of labels, and targets may be empty.
func NewVerdict(labels []string, probabilities []float64, targets []string) Verdict {
	v := Verdict{Scores: make(map[string]float64, len(labels)), Rated: len(targets) > 0}
	for i, label := range labels {
		p := probabilities[i]
		v.Scores[label] = p
		if i == 0 || float32(p) > v.Score {
			v.Label, v.Score = label, float32(p)
		}
		if slices.Contains(targets, label) {
			v.Relevance = min(v.Relevance+float32(p), 1)
		}
	}
	v.Wanted = slices.Contains(targets, v.Label)
	return v
}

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
	labels, err := MatchLabels(f.Labels, choices)
	f.Labels = labels
	return f, err
}

// MatchLabels is MatchLabel for several.
func MatchLabels(typed, choices []string) ([]string, error) {
	var labels []string
	for _, name := range typed {
		label, err := MatchLabel(name, choices)
		if err != nil {
			return nil, err
		}
		labels = append(labels, label)
	}
	return labels, nil
}

// Admits applies the conditions that need no model.
func (f Filter) Admits(language string, changedAt time.Time) bool {
	return !changedAt.Before(f.Since) && (len(f.Languages) == 0 || slices.Contains(f.Languages, language))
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
func (f Filter) Keep(v Verdict) bool {
	probability := round(v.Relevance)
	if len(f.Labels) > 0 {
		isLabel := func(label string) bool { return label == v.Label || labelKey(label) == labelKey(v.Label) }
		if !slices.ContainsFunc(f.Labels, isLabel) {
			return false
		}
		probability = round(v.Score)
	}
	return probability >= f.MinScore && (f.MaxScore == nil || probability <= *f.MaxScore)
}

// round gives a probability as it is written: to six digits, whether or not it has been kept as a float32.
func round[F float32 | float64](p F) float64 { return math.Round(float64(float32(p))*1e6) / 1e6 }
