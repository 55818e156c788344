package control

import (
	"context"
	"reflect"
	"sync"

	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// Service reads a crawl, labels its pages and has its model retrained. It is safe for concurrent use.
type Service struct {
	records store.Records

	mu     sync.Mutex
	latest *View

	labelling sync.Mutex // held from the look at a page's label until the new one is stored

	training sync.Mutex
	learner  *learn.Learner // kept between trainings, since it has read its sample
	goal     learn.Goal     // the learner's
}

// New makes a Service. The caller closes the records.
func New(records store.Records) *Service {
	return &Service{records: records, latest: &View{}}
}

// Records are the crawl's.
func (s *Service) Records() store.Records { return s.records }

// View gives the crawl as it is now. It reads the goal, the model and the labels only if they have changed.
func (s *Service) View(ctx context.Context) (*View, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.latest
	next := *last
	next.Records = s.records
	var err error
	if next.Counts, err = s.records.Counts(ctx); err != nil {
		return nil, err
	}
	first := last.Model == nil
	if first || next.Counts.Noted != last.Counts.Noted {
		if next.Goal, err = learn.LoadGoal(ctx, s.records); err != nil {
			return nil, err
		}
		record, err := embedding.LoadRecord(ctx, s.records)
		if err != nil {
			return nil, err
		}
		if first || record != last.embedding {
			next.embedding = record
			next.Vectors = sync.OnceValue(record.Table)
		}
	}
	if first || next.Counts.Model > last.Model.Version() || !reflect.DeepEqual(next.Goal, last.Goal) {
		if next.Model, err = learn.Load(ctx, s.records); err != nil {
			return nil, err
		}
		next.Classifier = next.Model.Classifier()
		next.Targets = next.Model.Targets()
	}
	// A labelled URL may turn out to redirect as the crawl goes on.
	redirected := next.Counts.States[store.Redirected] != last.Counts.States[store.Redirected] && last.Labels.unsettled > 0
	if first || redirected || next.Counts.Labelled != last.Counts.Labelled {
		if next.Labels, err = readLabels(ctx, s.records, &last.Labels); err != nil {
			return nil, err
		}
	}
	s.latest = &next
	return &next, nil
}
