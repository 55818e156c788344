package learn

import (
	"context"
	"slices"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/store"
)

// Learner trains a crawl's models. It learns only from what it reads in the store, so a new Learner carries on where
// another stopped. It is not safe for concurrent use.
type Learner struct {
	goal    Goal
	sample  sample
	last    *Model          // nil until the first Train
	teacher *classify.Model // of the user's labels alone; nil if they have changed

	labelled    int // Totals.Labelled when the examples were last read
	classifiers int // how many it has trained or loaded
	taughtOn    int // pages stored when the last of them was trained; 0 if a new one is due
}

// NewLearner returns a learner for a crawl. It reads nothing until Train.
func NewLearner(records store.Records, goal Goal) *Learner {
	return &Learner{goal: goal, labelled: -1, classifiers: 1, sample: sample{records: records, byID: map[store.ID]*page{}}}
}

// Train reads what is new in the store, trains the next model and stores it.
// It returns nil and no error if there is nothing to learn from yet.
func (l *Learner) Train(ctx context.Context) (*Model, error) {
	if l.goal.All {
		return nil, nil
	}
	counts, err := l.sample.records.Counts(ctx)
	if err != nil {
		return nil, err
	}
	if err := l.resume(ctx, counts.Model); err != nil {
		return nil, err
	}
	m := *l.last
	labelled, err := l.read(ctx, &m, counts.Totals)
	if err != nil || len(l.sample.pages) == 0 {
		return nil, err
	}
	if err := l.learnPages(ctx, &m, counts.Pages); err != nil {
		return nil, err
	}
	m.Links = m.learnLinks(&l.sample)

	m.Sample = idsOf(l.sample.crawled())
	m.record(Training{Version: m.Version() + 1, At: time.Now().UTC(), Pages: counts.Pages, Labels: labelled, Labelled: counts.Labelled})
	data, err := m.encode()
	if err == nil {
		err = l.sample.records.PutModel(ctx, m.Version(), data)
	}
	if err != nil {
		l.taughtOn = 0
		return nil, err
	}
	l.last = &m
	return &m, nil
}

// resume takes up the stored model and its sample, unless this learner made it.
func (l *Learner) resume(ctx context.Context, version int) error {
	if l.last != nil && l.last.Version() == version {
		return nil
	}
	m, err := load(ctx, l.sample.records, l.goal)
	if err != nil {
		return err
	}
	if l.goal.Fixed == nil { // the method may have changed since
		if m.analyzer, err = l.goal.Method.Analyzer(); err != nil {
			return err
		}
	}
	seeds, err := l.sample.landings(ctx, l.goal.Seeds[:min(len(l.goal.Seeds), seedPages)])
	if err != nil {
		return err
	}
	if err := l.sample.readPages(ctx, slices.Concat(seeds, m.Sample)); err != nil {
		return err
	}
	l.last, l.taughtOn, l.sample.seq = m, 0, max(l.sample.seq, uint64(m.TrainedOn()))
	return nil
}

// read brings the sample, and the labels and templates of m, up to date. It returns how many pages have a label.
func (l *Learner) read(ctx context.Context, m *Model, totals store.Totals) (labelled int, err error) {
	s := &l.sample
	if err := s.refreshLinks(ctx); err != nil {
		return 0, err
	}
	if err := s.catchUp(ctx, uint64(totals.Pages)); err != nil {
		return 0, err
	}
	if m.Labels, err = s.readLabels(ctx); err != nil {
		return 0, err
	}
	if totals.Labelled != l.labelled {
		if err := s.readExamples(ctx, m); err != nil {
			return 0, err
		}
		l.labelled = totals.Labelled
	}
	labelled, relabelled := s.applyLabels(m)
	if relabelled {
		l.teacher, l.taughtOn = nil, 0
	}
	s.trim()
	m.Templates = m.Templates.next(s.pages)
	changed, err := s.refreshFeatures(ctx, m)
	if changed > len(s.pages)/4 {
		l.teacher, l.taughtOn = nil, 0
	}
	s.countWords(m.analyzer)
	m.Languages = s.languages()
	return labelled, err
}

func (m *Model) record(t Training) {
	if m.classifier != nil {
		t.Stats = m.classifier.Stats()
	}
	var history []Training
	for i, earlier := range m.learned.History {
		if len(m.learned.History) < maxHistory || i%2 == 0 || i > maxHistory/2 {
			history = append(history, earlier)
		}
	}
	history = append(history, t)
	m.learned.History = history
}
