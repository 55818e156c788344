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
	labels := countLabels(l.sample.Pages)
	return sample.IDs(l.sample.Pages), func() teacher.Opinion { return l.askTeacher(&m, m.subjects(&labels), &labels).first }, err
}

// LinkLessons are for some links' being wanted, and for their leading to wanted pages.
func (m *Model) LinkLessons(links []*store.Link) (wanted, leads params.Lesson) {
	return m.Steering.Lessons(links, m.setting())
}

// VerdictLesson is for one page's having the first target. It has no row if the model weighs no verdicts.
func (m *Model) VerdictLesson(r *store.Record) params.Lesson {
	if m.classifier == nil {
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
