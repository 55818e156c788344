// Package learn finds out what a crawl wants, and which links lead to it.
//
// A Learner reads pages, labels and examples from the store into a bounded sample. A teacher guesses labels for the pages
// that the user has not labelled, from the user's words or examples and the link graph. The Learner trains a classifier
// on both kinds of label, and a link model on how fetched links turned out. The result is a Model: immutable, stored as
// bytes, and all that is needed to label a page or score a link.
//
// Guesses are made afresh from the user's own word at every training, so an early mistake does not feed on itself.
package learn

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/store"
)

// The labels that need no example.
const (
	Relevant = "relevant" // like the seeds, or about the topic
	Other    = "other"    // like nothing that was asked for
)

// Goal says what a crawl looks for. With no Seeds, Topic, Describe or Fixed, the labels in the store say it alone.
type Goal struct {
	Seeds    []string         `json:"seeds,omitempty"`    // pages to find more of; empty if the seeds are only where to start
	Topic    string           `json:"topic,omitempty"`    // a few words or a sentence; in English it may hold exclusions
	Not      []string         `json:"not,omitempty"`      // what is ruled out, in any language
	Describe []string         `json:"describe,omitempty"` // what labels mean, each as LABEL=TEXT
	Fixed    []byte           `json:"fixed,omitempty"`    // a classifier's file; only the user's labels change its opinions
	Targets  []string         `json:"targets,omitempty"`  // none means the fixed classifier's, or else all but Other
	Method   classify.Options `json:"method"`
	All      bool             `json:"all,omitempty"` // every page is Relevant, and nothing is learned

	// ByExamples says that labelled examples show what is wanted, so that Describe is only for a judge to read.
	ByExamples bool `json:"by_examples,omitempty"`

	// Vectors tell what words mean, and may be nil. SaveGoal leaves them out.
	Vectors *vectors.Table `json:"-"`

	// Ignore names Groups of evidence that the link model must do without, to measure what each adds.
	Ignore []string `json:"ignore,omitempty"`
}

const goalNote = "goal"

// SaveGoal records the goal in the crawl.
func SaveGoal(ctx context.Context, records store.Records, goal Goal) error {
	data, err := json.Marshal(goal)
	if err != nil {
		return fmt.Errorf("save the crawl's goal: %w", err)
	}
	return records.PutNote(ctx, goalNote, data)
}

// LoadGoal gives the crawl's goal, or the zero Goal if none was saved.
func LoadGoal(ctx context.Context, records store.Records) (Goal, error) {
	var goal Goal
	data, err := records.Note(ctx, goalNote)
	if err != nil || len(data) == 0 {
		return goal, err
	}
	if err := json.Unmarshal(data, &goal); err != nil {
		return goal, fmt.Errorf("the crawl's saved goal is damaged: %w", err)
	}
	return goal, nil
}

// given is the user's word on a page: its label, or Relevant for a seed that stands for what is wanted.
func (g *Goal) given(label string, link *store.Link) string {
	if label == "" && (g.All || link.Seed && len(g.Seeds) > 0 && g.Fixed == nil) {
		return Relevant
	}
	return label
}

// Implied is the label that a page has for being a seed, if it has one.
func (m *Model) Implied(link *store.Link) string { return m.goal.given("", link) }

// targets are the labels to steer toward. None means all but Other.
type targets []string

func (t targets) has(label string) bool {
	if len(t) == 0 {
		return label != Other && label != ""
	}
	return slices.Contains(t, label)
}

// Lead is how many pages a crawl may store, after a model was trained on so many, before the next is due.
// While the crawl is young each page teaches much, and there is little to train on or to score again.
func Lead(trainedOn int) int {
	if trainedOn < 1000 {
		return max(3, trainedOn/16)
	}
	return min(trainedOn/5, 10_000)
}

// method is the goal's, made fit to keep up with a crawl.
func (g *Goal) method() classify.Options {
	o := g.Method
	o.Quick, o.Skim = true, true
	return o
}
