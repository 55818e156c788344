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
	Group  string  `json:"group"`  // such as anchor, URL or linking pages
	Name   string  `json:"name"`   // what was looked at, as a phrase
	Weight float64 `json:"weight"` // what it adds to the log-odds of the score
}

// Explain lists the evidence on a link, from the strongest for it to the strongest against. The weights sum to the
// log-odds of its Score, or of the priority that it was given if that is higher.
func (m *Model) Explain(link *store.Link, setting Setting) []Evidence {
	e := m.examined(link, setting)
	defer examiners.Put(e)
	var all []Evidence
	for i, d := range measures {
		all = append(all, Evidence{d.group, d.name, float64(e.measures[i] * m.Wanted.Dense[i])})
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
		Evidence{groupTunnel, "it may lead to wanted pages, or its seed's host is still to be explored", step(wanted, either)},
		Evidence{"", "no wanted page has been found yet", step(either, m.Scale*either)},
		Evidence{"", "the priority that it was added with", step(m.Scale*either, num.Clamp(link.Given, m.Scale*either, 1))},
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
