package learn

import (
	"context"
	"slices"

	"github.com/forage/forage/crawler/learn/internal/params"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/teacher"
	"github.com/forage/forage/store"
)

// This file shows the fitter, in internal/fit, the features that each regression was given.

// Study reads the crawl as it now is. The function that it returns has the teacher judge that sample, by the weights of
// the moment, and gives its opinion of the first subject.
func (l *Learner) Study(ctx context.Context) ([]store.ID, func() teacher.Opinion, error) {
	counts, err := l.resume(ctx)
	if err != nil {
		return nil, nil, err
	}
	m := *l.last
	_, err = l.read(ctx, &m, counts.Totals)
	if err != nil {
		return nil, nil, err
	}
	m.Shunning = m.shunning(l.sample.Pages)
	err = l.encode(ctx, &m)
	labels, t := countLabels(l.sample.Pages), teacher.New(l.sample, &m.Templates)
	return sample.IDs(l.sample.Pages), func() teacher.Opinion { return l.askTeacher(&m, t, m.subjects(&labels), &labels).first }, err
}

// OnSubject is what a page's referrals would carry as its relevance.
func (m *Model) OnSubject(r *store.Record) float32 {
	return m.judge(r.Page.ID, &r.Link, 0, func() []float64 { return m.classifier.Predict(m.Terms(r)) }).onSubject
}

// CoverageLesson is for the share of the wanted pages that the crawl had at the last training.
func (l *Learner) CoverageLesson() params.Lesson {
	return params.Lesson{Regression: coverageRegression, Rows: [][]float32{l.prospects.features()}}
}

// LinkLessons are for some links' being wanted, and for their leading to wanted pages.
func (m *Model) LinkLessons(links []*store.Link) (wanted, leads params.Lesson) {
	return m.Steering.Lessons(links, m.setting())
}

// VerdictLesson is for one page's having the first target. It has no row if the model weighs no verdicts.
func (m *Model) VerdictLesson(r *store.Record) params.Lesson {
	if m.classifier == nil || r.Features.Listing > 0.5 && len(m.Shunning) > 0 {
		return params.Lesson{}
	}
	target := m.Targets()[0]
	n, i := slices.Index(m.Opinions.Labels, target), slices.Index(m.classifier.Labels(), target)
	if n < 0 || i < 0 {
		return params.Lesson{}
	}
	features := m.Opinions.features(r.Page.ID, n, m.classifier.Predict(m.Terms(r))[i])
	return params.Lesson{Regression: m.Opinions.regression(len(features)), Rows: [][]float32{features}}
}
