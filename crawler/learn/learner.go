package learn

import (
	"context"
	"slices"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/store"
)

// Learner trains a crawl's models. It learns only from what it reads in the store, so a new Learner carries on where
// another stopped. It is not safe for concurrent use.
type Learner struct {
	goal     Goal
	records  store.Records
	sample   *sample.Sample
	last     *Model          // nil until the first Train
	ofLabels *classify.Model // trained on the user's labels alone; nil if they have changed

	encoding  encoding
	prospects prospects // as of the last Train

	labelled    int // Totals.Labelled when the examples were last read
	classifiers int // how many it has trained or loaded
	taughtOn    int // pages stored when the last of them was trained; 0 if a new one is due
}

// NewLearner returns a learner for a crawl. It reads nothing until Train.
func NewLearner(records store.Records, goal Goal) *Learner {
	return &Learner{goal: goal, labelled: -1, classifiers: 1, records: records, sample: sample.New(records), encoding: encoding{began: time.Now(), phrases: map[string]vectors.Vector{}}}
}

// Train reads what is new in the store, trains the next model and stores it.
// It returns nil and no error if there is nothing to learn from yet.
func (l *Learner) Train(ctx context.Context) (*Model, error) {
	if l.goal.All {
		return nil, nil
	}
	counts, err := l.resume(ctx)
	if err != nil {
		return nil, err
	}
	m := *l.last
	labelled, err := l.read(ctx, &m, counts.Totals)
	if err != nil || len(l.sample.Pages) == 0 {
		return nil, err
	}
	if err := l.learnPages(ctx, &m, counts.Pages); err != nil {
		return nil, err
	}
	m.learnSteering(l.sample)
	if l.prospects, err = l.survey(ctx, &m, counts); err != nil {
		return nil, err
	}
	m.learned.Outlook = l.prospects.outlook()

	m.Understood, m.Sample = m.goal.understanding(), sample.IDs(l.sample.Crawled())
	m.record(Training{Version: m.Version() + 1, At: time.Now().UTC(), Pages: counts.Pages, Labels: labelled, Labelled: counts.Labelled})
	data, err := m.encode()
	if err == nil {
		err = l.records.PutModel(ctx, m.Version(), data)
	}
	if err != nil {
		l.taughtOn = 0
		return nil, err
	}
	l.last = &m
	return &m, nil
}

// resume gives the crawl's counts, and takes up its model unless this learner made that.
func (l *Learner) resume(ctx context.Context) (store.Counts, error) {
	counts, err := l.records.Counts(ctx)
	if err != nil || l.last != nil && l.last.Version() == counts.Model {
		return counts, err
	}
	return counts, l.takeUp(ctx)
}

// takeUp reads the stored model and its sample.
func (l *Learner) takeUp(ctx context.Context) error {
	m, err := load(ctx, l.records, l.goal)
	if err != nil {
		return err
	}
	if l.goal.Fixed == nil { // the method may have changed since
		if m.analyzer, err = l.goal.method().Analyzer(); err != nil {
			return err
		}
	}
	if err := l.sample.Resume(ctx, l.goal.Seeds, m.Sample, m.TrainedOn()); err != nil {
		return err
	}
	l.last, l.taughtOn = m, 0
	return nil
}

// read brings the sample, and the labels and templates of m, up to date. It returns how many pages have a label.
func (l *Learner) read(ctx context.Context, m *Model, totals store.Totals) (labelled int, err error) {
	s := l.sample
	if err := s.CatchUp(ctx, uint64(totals.LastPage)); err != nil {
		return 0, err
	}
	var held sample.Labels
	if m.Labels, held, err = s.ReadLabels(ctx); err != nil {
		return 0, err
	}
	taught := totals.Labelled != l.labelled // a label was given, or a stored page became a seed
	if taught {
		if err := s.ReadExamples(ctx, held, m.pageOfExample); err != nil {
			return 0, err
		}
		l.labelled = totals.Labelled
	}
	labelled, relabelled := s.ApplyLabels(held, m.Labels)
	s.Trim()
	m.Templates = m.Templates.Next(s.Pages)
	changed, err := l.refreshFeatures(ctx, m)
	if err != nil {
		return 0, err
	}
	if taught || relabelled || changed > len(s.Pages)/4 {
		l.ofLabels, l.taughtOn = nil, 0
	}
	s.CountWords(m.analyzer, l.goal.Vectors)
	m.Languages = s.Languages()
	return labelled, s.TakeCensus(ctx, m.analyzer, totals.Pages)
}

func (m *Model) pageOfExample(e *store.Example) *sample.Page {
	doc := e.Response.Doc(e.URL)
	r := store.Record{Features: m.features(doc), Link: store.Link{ID: store.IDOf(e.URL), URL: e.URL}}
	r.Page = store.Page{ID: r.Link.ID, URL: e.URL, Title: doc.Title, Language: doc.Language}
	for _, in := range e.InLinks[:min(len(e.InLinks), store.MaxReferrals)] {
		r.Link.Referrals = append(r.Link.Referrals, store.Referral{Source: in})
	}
	p := sample.PageOf(&r)
	p.Opening = m.opening(doc)
	return p
}

// refreshFeatures extracts again the pages whose features m would make differently. Even one line counts here: left on
// only the early pages, it would be learned as a sign of the wanted ones.
func (l *Learner) refreshFeatures(ctx context.Context, m *Model) (changed int, err error) {
	stale := slices.DeleteFunc(slices.Clone(l.sample.Crawled()), func(p *sample.Page) bool {
		return p.Features.Stamp == m.stamp(p.URL, p.Features.Segments)
	})
	return len(stale), rereadEach(ctx, stale, func(_ int, p *sample.Page) error {
		r := store.Record{Page: store.Page{ID: p.ID, URL: p.URL}, Features: p.Features}
		err := m.reread(ctx, l.records, &r)
		p.SetFeatures(r.Features)
		return err
	})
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
