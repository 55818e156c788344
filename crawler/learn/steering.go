package learn

import (
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/linkmodel"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/wish"
	"github.com/forage/forage/store"
)

// ScoreLink is about the chance that a link is, or leads to, a wanted page. It is never below the link's Given.
func (m *Model) ScoreLink(link *store.Link) float32 {
	return max(m.Steering.Score(link, m.setting()), min(link.Given, 1))
}

// Evidence is one reason for a link's score: its Group, its Name, and the Weight that it adds to the score's log-odds.
type Evidence = linkmodel.Evidence

// ExplainLink lists the evidence on a link, from the strongest for it to the strongest against.
// The weights sum to the log-odds of its score.
func (m *Model) ExplainLink(link *store.Link) []Evidence {
	return m.Steering.Explain(link, m.setting())
}

// Groups lists the groups of evidence on a link.
func Groups() []string { return linkmodel.Groups() }

func (m *Model) setting() linkmodel.Setting {
	return linkmodel.Setting{Analyzer: m.analyzer, Templates: &m.Templates, Vectors: m.goal.Vectors, Ignored: m.goal.Ignore}
}

func (m *Model) priorSteering(cues []linkmodel.Cue) linkmodel.Model {
	way := linkmodel.FromLabels
	if len(m.wishes.byLabel) > 0 {
		way = linkmodel.FromWords
	} else if len(m.stated()) > 0 {
		way = linkmodel.FromSeeds
	}
	return linkmodel.Prior(way, m.Languages[0], cues)
}

// learnSteering makes the next link model from a sample whose pages have been judged.
func (m *Model) learnSteering(s *sample.Sample) {
	m.Steering = linkmodel.Learn(m.priorSteering(m.Steering.Cues), s, strings.Join(m.targetWords(), " "), m.setting())
}

// targetWords are those by which the user has named what is wanted: the topic's, or else the targets' own names.
func (m *Model) targetWords() (words []string) {
	for _, name := range m.Targets() {
		if described := m.wishes.byLabel[name]; described != nil {
			words = append(words, described...)
		} else if name != Relevant {
			words = append(words, wish.Words(name)...)
		}
	}
	return words
}

// cues are the targetWords, before the teacher has weighed them.
func (m *Model) cues() (cues []linkmodel.Cue) {
	terms, _ := m.termsOfWords(m.targetWords())
	for _, term := range slices.Concat(terms...) {
		cues = append(cues, linkmodel.Cue{Term: term, Weight: 1})
	}
	return cues
}
