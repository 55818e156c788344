package learn

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/linkmodel"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/template"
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
	wishes     wishes
}

// learned is the part of a Model that is stored. The rest comes from the crawl's goal.
type learned struct {
	History    []Training // the last is this model's own
	Classifier []byte     // nil if there is none yet, or it is the goal's own
	TaughtOn   int        // pages stored when the classifier was trained
	WordsOnly  bool       // the classifier knows only what pages say and where they stand
	Languages  []string   // the commonest in the sample, the commonest first; never empty
	Labels     sample.Labels
	Shunning   []string // the labels that a listing does not get
	Templates  template.Set
	Opinions   opinions
	Steering   linkmodel.Model
	Outlook    Outlook
	Keywords   []string
	Understood string     // the goal's words, as they were read for this training
	Sample     []store.ID // lets the next learner pick up where this one was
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
	m := &Model{goal: goal, targets: goal.Targets}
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
		if m.analyzer, err = goal.method().Analyzer(); err != nil {
			return nil, err
		}
	}
	if m.wishes, err = goal.wishes(); err != nil {
		return nil, err
	}
	m.Steering = m.priorSteering(m.cues())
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
		if names = m.stated(); m.goal.All {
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

// Keywords are the words, as they were spelled, that best tell the titles of the wanted pages from the rest.
func (m *Model) Keywords() []string { return m.learned.Keywords }
