package learn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Model labels pages and scores links. It is immutable and safe for concurrent use.
type Model struct {
	learned
	goal       Goal
	targets    targets
	classifier *classify.Model
	fixed      *classify.Model // the goal's Fixed classifier, before any correction
	analyzer   *extract.Analyzer
	witnesses  *sync.Pool // for the memory of their slices
}

// learned is the part of a Model that is stored. The rest comes from the crawl's goal.
type learned struct {
	History    []Training // the last is this model's own
	Classifier []byte     // nil if there is none yet, or it is the goal's own
	TaughtOn   int        // pages stored when the classifier was trained
	WordsOnly  bool       // the classifier knows only the words that pages say
	Languages  []string   // the commonest in the sample, the commonest first; never empty
	Labels     []userLabel
	Templates  templates
	Links      linkModel
	Sample     []store.ID // lets the next learner pick up where this one was
}

// userLabel is the user's word on a page. A model holds them in the order of their ids.
type userLabel struct {
	ID    store.ID
	Label string
}

// Training is the record of one model.
type Training struct {
	Version  int            `json:"version"`
	At       time.Time      `json:"at"`
	Pages    int            `json:"pages"`  // stored at that time
	Labels   int            `json:"labels"` // the user's, of pages that could be read
	Labelled int            `json:"-"`      // the store's Totals.Labelled, read before the labels were
	Stats    classify.Stats `json:"stats"`
}

// maxHistory is the most trainings that a model remembers.
const maxHistory = 400

// Initial is version 0 of a goal's model. It has learned nothing, but can read pages and score links.
func Initial(goal Goal) (*Model, error) {
	m := &Model{goal: goal, targets: goal.Targets, witnesses: new(sync.Pool)}
	m.Languages = []string{""}
	var err error
	if goal.Fixed != nil {
		if m.classifier, err = classify.Unmarshal(goal.Fixed); err != nil {
			return nil, err
		}
		if m.fixed, m.analyzer = m.classifier, m.classifier.Analyzer(); len(m.targets) == 0 {
			m.targets = m.classifier.Targets()
		}
	} else {
		if err := goal.Method.Validate(); err != nil {
			return nil, err
		}
		if m.analyzer, err = goal.Method.Analyzer(); err != nil {
			return nil, err
		}
	}
	if goal.Topic != "" && len(m.stems(goal.Topic)) == 0 {
		return nil, fmt.Errorf("the topic %q has only words that nearly every page has: name the subject itself", goal.Topic)
	}
	m.Links = m.priorLinks()
	return m, nil
}

// WithVectors is the same model with the word vectors that its crawl uses. Load leaves them out.
func (m *Model) WithVectors(table *vectors.Table) *Model {
	with := *m
	with.goal.Vectors = table
	return &with
}

// Load gives the crawl's newest model, or the Initial one of its goal.
func Load(ctx context.Context, records store.Records) (*Model, error) {
	goal, err := LoadGoal(ctx, records)
	if err != nil {
		return nil, err
	}
	return load(ctx, records, goal)
}

func load(ctx context.Context, records store.Records, goal Goal) (*Model, error) {
	m, err := Initial(goal)
	if err != nil {
		return nil, err
	}
	version, data, err := records.Model(ctx)
	if err != nil || version == 0 {
		return m, err
	}
	if err := m.decode(data); err != nil {
		return nil, fmt.Errorf("cannot read the crawl's model %d: %w", version, err)
	}
	return m, nil
}

// modelFormat is the first byte of a stored model. It goes up with any change to the features or their keys.
const modelFormat = 1

// encode puts the classifier first. It is the largest part and changes least, and the store does not write again what is as it was.
func (m *Model) encode() ([]byte, error) {
	rest := m.learned
	rest.Classifier = nil
	data := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte{modelFormat}, uint32(len(m.learned.Classifier))))
	data.Write(m.learned.Classifier)
	err := gob.NewEncoder(data).Encode(&rest)
	return data.Bytes(), err
}

func (m *Model) decode(data []byte) error {
	if len(data) < 5 || data[0] != modelFormat {
		return store.ErrNewerFormat
	}
	rest := bytes.NewBuffer(data[5:])
	m.learned = learned{Classifier: rest.Next(int(binary.BigEndian.Uint32(data[1:])))}
	if err := gob.NewDecoder(rest).Decode(&m.learned); err != nil {
		return err
	}
	m.Templates.Index.rebuild()
	m.Links.rebuild()
	if len(m.learned.Classifier) == 0 {
		return nil
	}
	classifier, err := classify.Unmarshal(m.learned.Classifier)
	if errors.Is(err, classify.ErrOtherRules) { // another release made it; the next training replaces it
		m.learned.Classifier, m.learned.History[len(m.learned.History)-1].Labelled = nil, -1
		return nil
	}
	if err != nil {
		return err
	}
	// After a change of method the stored classifier reads other terms, until the next training replaces it.
	m.classifier, m.analyzer = classifier, classifier.Analyzer()
	return nil
}

// Version counts the crawl's trainings.
func (m *Model) Version() int { return m.training().Version }

// TrainedOn is how many pages the crawl had stored when the model was trained.
func (m *Model) TrainedOn() int { return m.training().Pages }

// Labelled is the store's Totals.Labelled when the model was trained, or -1 if it must be trained again.
func (m *Model) Labelled() int { return m.training().Labelled }

// Analyzer makes the terms that the model reads.
func (m *Model) Analyzer() *extract.Analyzer { return m.analyzer }

// History lists the trainings up to this one, oldest first. In a long crawl the older ones are thinned out.
func (m *Model) History() []Training { return m.learned.History }

func (m *Model) training() Training {
	if history := m.learned.History; len(history) > 0 {
		return history[len(history)-1]
	}
	return Training{}
}

// Classifier is the page classifier, with the crawl's targets, or nil before the first.
func (m *Model) Classifier() *classify.Model {
	if m.classifier == nil {
		return nil
	}
	return m.classifier.WithTargets(m.Targets())
}

// Targets are the labels that the crawl steers toward, sorted.
func (m *Model) Targets() []string {
	names := slices.Clone([]string(m.targets))
	if len(names) == 0 {
		if m.goal.hasSubject() || m.goal.All {
			names = append(names, Relevant)
		}
		if m.classifier != nil {
			names = append(names, m.classifier.Labels()...)
		}
		for _, l := range m.Labels {
			names = append(names, l.Label)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !m.targets.has(name) })
}

func (m *Model) userLabel(id store.ID) string {
	i, found := slices.BinarySearchFunc(m.Labels, id, func(l userLabel, id store.ID) int { return cmp.Compare(l.ID, id) })
	if !found {
		return ""
	}
	return m.Labels[i].Label
}

// stems are the terms of the user's words. A few words do not tell their language, so they are read in each of the crawl's.
func (m *Model) stems(text string) (words []extract.Term) {
	for _, language := range m.Languages {
		words = m.analyzer.Words(words, text, language)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// cues are the words that the user has named what is wanted by: the topic's, and the targets' own names.
func (m *Model) cues() []extract.Term {
	words := m.stems(m.goal.Topic)
	for _, name := range m.Targets() {
		if name != Relevant {
			words = append(words, m.stems(name)...)
		}
	}
	return words
}
