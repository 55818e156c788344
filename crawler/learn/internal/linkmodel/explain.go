package linkmodel

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/store"
)

// Evidence is one reason for a link's score.
type Evidence struct {
	Group  string  `json:"group"`            // such as anchor, URL or linking pages
	Name   string  `json:"name"`             // what was looked at, as a phrase
	Weight float64 `json:"weight"`           // what it adds to the log-odds of the score
	Reason string  `json:"reason,omitempty"` // a clause that is plainly true of the link, if this speaks for it
}

// reasons are the measures that a person can check, as they read once the measure is above its least.
var reasons = map[measure]struct {
	least  float32
	ofGoal bool // it holds before any wanted page has been found
	text   string
}{
	nameCue:         {0.2, true, "its address or the words of a link to it name what is wanted"},
	summaryCue:      {0.2, true, "its summary in a feed names what is wanted"},
	nameBest:        {0.8, false, "the wanted pages use a word of its address, or of a link to it, more than others do"},
	summaryWords:    {0.8, false, "the wanted pages use the words of its summary more than others do"},
	meansTopic:      {0.7, true, "its words are near the topic in meaning"},
	meansWanted:     {0.7, false, "its words are near the wanted pages in meaning"},
	listedOnSubject: {0.5, false, "a listing on the subject lists it"},
	list:            {0.15, false, "other links of its list led to wanted pages"},
	beside:          {0.15, false, "the links beside it led to wanted pages"},
	folder:          {0.15, false, "its folder has wanted pages"},
	likeURLs:        {0.15, false, "wanted pages share a word of its address"},
}

// Explain lists the evidence on a link, from the strongest for it to the strongest against. The weights sum to the
// log-odds of its Score, or of the priority that it was given if that is higher.
func (m *Model) Explain(link *store.Link, setting Setting) []Evidence {
	e := m.examined(link, setting)
	defer examiners.Put(e)
	var all []Evidence
	for i, d := range measures {
		all = append(all, Evidence{Group: d.group, Name: d.name, Weight: float64(e.measures[i] * m.Wanted.Dense[i])})
		if r, ok := reasons[measure(i)]; ok && e.measures[i] >= r.least && (r.ofGoal || m.Scale == 1) {
			all[i].Reason = r.text
		}
	}
	if slices.ContainsFunc(link.Referrals, func(r store.Referral) bool { return r.From != 0 && m.Scale*e.source(&r).Yield > 0.6 }) {
		all[focusedSources].Reason = "a page that seems wanted links to it"
	}
	all[meansWanted].Name += e.tellingWords(link, meansWanted)
	all[meansTopic].Name += e.tellingWords(link, meansTopic)
	for _, d := range traitKinds {
		all = append(all, Evidence{Group: d.group, Name: d.name})
	}
	for _, t := range e.traits {
		all[len(measures)+int(kindOf(t))].Weight += float64(m.Wanted.Of(t))
	}
	wanted, either := e.promise()
	step := func(from, to float32) float64 { return float64(num.Odds(to) - num.Odds(from)) }
	all = append(all,
		Evidence{groupTunnel, "it may lead to wanted pages", step(wanted, either), "it may lead on to wanted pages"},
		Evidence{"", "no wanted page has been found yet", step(either, m.Scale*either), ""},
		Evidence{"", "the priority that it was added with", step(m.Scale*either, num.Clamp(link.Given, m.Scale*either, 1)), "it was added with a priority"},
	)
	slices.SortStableFunc(all, func(a, b Evidence) int { return cmp.Compare(b.Weight, a.Weight) })
	return slices.DeleteFunc(all, func(e Evidence) bool { return math.Abs(e.Weight) < 0.005 })
}

// tellingWords names, in brackets, the words of a link that did most for a measure of meaning.
func (e *examiner) tellingWords(link *store.Link, m measure) string {
	const most = 3
	sum, direction := e.measures[m], e.model.Directions.Wanted
	if sum == 0 {
		return ""
	}
	if m == meansTopic {
		direction = e.model.Directions.Topic
	}
	share := func(word string) float32 { return e.Vectors.Word(word).Dot(direction) / sum }
	var words []string
	for _, word := range meantWords(nil, link) {
		if share(word) > 0 {
			words = append(words, word)
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return cmp.Compare(share(b), share(a)) })
	return fmt.Sprintf(" (%s)", strings.Join(words[:min(len(words), most)], ", "))
}
