package learn

import (
	"context"
	"fmt"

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
