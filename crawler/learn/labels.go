package learn

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/forage/forage/store"
)

// maxHops is the most redirects that are followed from a labelled URL or a seed to its page.
const maxHops = 10

// landings gives the id of the page that each URL leads to, as far as the crawl knows.
func (s *sample) landings(ctx context.Context, urls []string) ([]store.ID, error) {
	ids := make([]store.ID, len(urls))
	var open []int
	for i, url := range urls {
		if ids[i] = store.IDOf(url); s.byID[ids[i]] == nil {
			open = append(open, i)
		}
	}
	for hop := 0; hop < maxHops && len(open) > 0; hop++ {
		asked := make([]store.ID, len(open))
		for j, i := range open {
			asked[j] = ids[i]
		}
		links, err := s.records.Links(ctx, asked)
		if err != nil {
			return nil, err
		}
		var moved []int
		for j, i := range open {
			if links[j].State == store.Redirected {
				ids[i], moved = store.IDOf(links[j].Target), append(moved, i)
			}
		}
		open = moved
	}
	return ids, nil
}

// readLabels gives the user's labels by the page that each leads to, and brings the stored pages into the sample.
func (s *sample) readLabels(ctx context.Context) ([]userLabel, error) {
	given, err := s.records.Labels(ctx)
	if err != nil {
		return nil, err
	}
	urls := make([]string, len(given))
	for i, l := range given {
		urls[i] = l.URL
	}
	ids, err := s.landings(ctx, urls)
	if err != nil {
		return nil, err
	}
	byID := map[store.ID]string{}
	for i, l := range given {
		byID[ids[i]], byID[store.IDOf(l.URL)] = l.Label, l.Label
	}
	var labels []userLabel
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		if byID[id] != "" {
			labels = append(labels, userLabel{id, byID[id]})
		}
	}
	return labels, s.readPages(ctx, ids)
}

// readExamples adds the labelled examples that the sample lacks.
func (s *sample) readExamples(ctx context.Context, m *Model) error {
	if !slices.ContainsFunc(m.Labels, func(l userLabel) bool { return s.byID[l.ID] == nil }) {
		return nil
	}
	for after := store.ID(0); ; {
		examples, err := s.records.Examples(ctx, after, readBatch)
		if err != nil || len(examples) == 0 {
			return cmp.Or(err, ctx.Err())
		}
		for i := range examples {
			if after = store.IDOf(examples[i].URL); s.byID[after] == nil && m.userLabel(after) != "" {
				s.add(m.pageOfExample(&examples[i]))
			}
		}
	}
}

func (m *Model) pageOfExample(e *store.Example) *page {
	doc := e.Response.Doc(e.URL)
	p := &page{id: store.IDOf(e.URL), url: e.URL, title: doc.Title, language: doc.Language, host: hostKey(e.URL), features: m.features(doc)}
	p.link = store.Link{ID: p.id, URL: e.URL}
	for _, in := range e.InLinks[:min(len(e.InLinks), store.MaxReferrals)] {
		p.link.Referrals = append(p.link.Referrals, store.Referral{Source: in})
	}
	return p
}

// applyLabels puts the user's labels on the sample's pages. It returns how many have one, and whether any changed.
func (s *sample) applyLabels(m *Model) (labelled int, changed bool) {
	for _, p := range s.pages {
		if label := m.userLabel(p.id); label != p.label {
			p.label, p.judgedBy, changed = label, 0, true
		}
		if p.label != "" {
			labelled++
		}
	}
	return labelled, changed
}
