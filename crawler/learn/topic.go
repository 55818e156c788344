package learn

import (
	"context"
	"fmt"
	"slices"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// TopicSample is as many pages as FromTopic has use for.
const TopicSample = 2000

// FromTopic trains a classifier of Relevant against Other from a few words and a sample of unlabelled pages, as a crawl
// does. The pages' terms come from method.Analyzer.
func FromTopic(ctx context.Context, topic string, method classify.Options, pages []extract.Terms) (*classify.Model, error) {
	l := NewLearner(nil, Goal{Topic: topic, Method: method})
	m, err := Initial(l.goal)
	if err != nil {
		return nil, err
	}
	for i, terms := range pages {
		l.sample.add(&page{id: store.ID(mix(0, uint32(i))), seq: uint64(i + 1), features: store.Features{Terms: terms}})
	}
	l.sample.countWords(m.analyzer)
	if err := l.learnPages(ctx, m, len(pages)); err != nil {
		return nil, err
	}
	if m.classifier == nil {
		return nil, fmt.Errorf("the topic %q has no words to learn from: name the subject itself", topic)
	}
	return m.Classifier(), nil
}

// A page begins to stand in for a seed at one prominence of the topic, and does so fully at another. Both rise once
// the sample shows how much more a page on the topic can say of it.
const (
	leastProminence = 0.3
	fullProminence  = 0.9
	fullOfBest      = 0.55
)

// topicClues tells how far the topic's words alone make each page an example.
func (s *sample) topicClues(m *Model) []clue {
	topics := map[string][]int32{}
	prominences, full := make([]float32, len(s.pages)), float32(fullProminence)
	for i, p := range s.pages {
		if topics[p.language] == nil {
			topics[p.language] = s.numbers(m.analyzer.Words(nil, m.goal.Topic, p.language))
		}
		prominences[i] = prominence(p.words, topics[p.language])
		full = max(full, fullOfBest*prominences[i])
	}
	least := full * leastProminence / fullProminence
	clues := make([]clue, len(s.pages))
	for i, x := range prominences {
		clues[i] = clue{anchor: min(max((x-least)/(full-least), 0), 1), mention: min(x, 1), bias: topicOdds*min(x/full, 1) - topicOffset}
	}
	return clues
}

// The topic's words add up to topicOdds to a page's log-odds, less topicOffset.
const (
	topicOdds   = 1.7
	topicOffset = 0.35
)

// prominence is how much a page dwells on a topic's words: about 1 if one of them is its commonest. A page that
// opens with one may well be on the topic, even if it never uses the word again.
func prominence(page bag, topic []int32) float32 {
	if len(page.words) == 0 || len(topic) == 0 {
		return 0
	}
	top, sum := max(slices.Max(page.weights), 2), float32(0)
	opening := min(30, 2+float32(len(page.words))/12)
	for i, word := range page.words {
		if slices.Contains(topic, word) {
			often, early := exp(0.4*(page.weights[i]-top)), fade(i, opening)
			sum += often*(0.8+0.7*early) + 0.2*early
		}
	}
	return sum / sqrt(float32(len(topic)))
}
