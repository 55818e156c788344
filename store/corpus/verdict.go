package corpus

import (
	"math"
	"slices"
	"time"
)

// Verdict is what a model, or the user, says a page is. The zero value says nothing.
type Verdict struct {
	Label     string
	Score     float64            // the label's probability
	Scores    map[string]float64 // of all labels
	Relevance *float64           // the probability of any target; nil where the targets are not known
	ByUser    bool
	ByJudge   bool
}

// Source names who gave the label: user, judge or model.
func (v Verdict) Source() string {
	switch {
	case v.ByUser:
		return "user"
	case v.ByJudge:
		return "judge"
	}
	return "model"
}

// NewVerdict picks the likeliest label. The probabilities are in the order of labels, and targets may be empty.
func NewVerdict(labels []string, probabilities []float64, targets []string) Verdict {
	v := Verdict{Scores: make(map[string]float64, len(labels))}
	relevance := 0.0
	for i, label := range labels {
		p := probabilities[i]
		v.Scores[label] = p
		if i == 0 || p > v.Score {
			v.Label, v.Score = label, p
		}
		if slices.Contains(targets, label) {
			relevance += p
		}
	}
	if len(targets) > 0 {
		v.Relevance = new(min(relevance, 1))
	}
	return v
}

// Filter chooses pages. The zero value keeps all.
type Filter struct {
	Labels    []string  // keep pages with one of these labels
	MinScore  float64   // the least probability of that label; with no Labels, the least relevance
	Since     time.Time // keep pages that were new or changed at this time or later
	Languages []string  // keep pages in one of these languages, as ISO 639-1 codes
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

// Keep tells whether a page passes. Probabilities are compared as they are written, so that a row which shows 0.9
// passes a MinScore of 0.9.
func (f Filter) Keep(v Verdict, changedAt time.Time) bool {
	if !f.Since.IsZero() && changedAt.Before(f.Since) {
		return false
	}
	if len(f.Labels) > 0 {
		isLabel := func(label string) bool { return label == v.Label || labelKey(label) == labelKey(v.Label) }
		return slices.ContainsFunc(f.Labels, isLabel) && round(v.Score) >= f.MinScore
	}
	return f.MinScore == 0 || v.Relevance != nil && round(*v.Relevance) >= f.MinScore
}

// KeepsLanguage tells whether a page in a language passes. Keep leaves that to it, since a store knows a page's
// language before any model has read it.
func (f Filter) KeepsLanguage(code string) bool {
	return len(f.Languages) == 0 || slices.Contains(f.Languages, code)
}

// round drops the digits of a probability that are noise, such as those a float32 gains when it is widened.
func round(p float64) float64 { return math.Round(p*1e6) / 1e6 }
