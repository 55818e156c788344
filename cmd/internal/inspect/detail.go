package inspect

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// How much of a page the dashboard is sent.
const (
	shownBytes = 20_000
	shownLinks = 200
	shownTerms = 24
)

// Detail is all that the dashboard shows of one URL. Only a stored page has text, terms and out-links.
type Detail struct {
	Explanation
	Text          string                 `json:"text"`
	Terms         map[string][]TermCount `json:"terms"` // the commonest of each component
	InLinks       []Link                 `json:"in_links"`
	InLinksTotal  int                    `json:"in_links_total"`
	OutLinks      []Link                 `json:"out_links"`
	OutLinksTotal int                    `json:"out_links_total"`
}

// TermCount is how often a term occurs in a component.
type TermCount struct {
	Term  string `json:"term"`
	Count int    `json:"count"`
}

// Detail is Explain with the page's text, components and links.
func (s *Service) Detail(ctx context.Context, typed string) (Detail, error) {
	v, link, err := s.lookUp(ctx, typed)
	if err != nil {
		return Detail{}, err
	}
	sources, err := s.Records().InLinks(ctx, []store.ID{link.ID})
	if err != nil {
		return Detail{}, err
	}
	d, graph := Detail{InLinksTotal: len(sources[0]), Terms: map[string][]TermCount{}, OutLinks: []Link{}}, NewGraph(v)
	if d.InLinks, err = graph.inLinks(ctx, list.First(sources[0], shownLinks)); err != nil {
		return Detail{}, err
	}
	if link.Seq == 0 {
		d.Explanation, err = v.explainLink(ctx, &link)
		return d, err
	}
	r, doc, err := v.Open(ctx, link.ID)
	if err != nil {
		return Detail{}, err
	}
	out, err := graph.OutLinks(ctx, doc)
	d.Explanation, d.Text = v.ExplainPage(r, doc), Excerpt(doc.Text)
	d.OutLinks, d.OutLinksTotal = list.First(out, shownLinks), len(out)
	c := v.Model.Analyzer().Components(doc, list.Map(d.InLinks, func(l Link) extract.InLink { return extract.InLink{URL: l.URL} }))
	for component, counts := range [...]map[string]int{
		extract.ComponentURL: c.URL, extract.ComponentAnchor: c.Anchor, extract.ComponentTitle: c.Title,
		extract.ComponentText: c.Text, extract.ComponentInLinks: c.InLinks, extract.ComponentOutLinks: c.OutLinks,
	} {
		d.Terms[extract.Component(component).String()] = commonest(counts)
	}
	return d, err
}

func commonest(counts map[string]int) []TermCount {
	terms := make([]TermCount, 0, len(counts))
	for term, count := range counts {
		terms = append(terms, TermCount{term, count})
	}
	slices.SortFunc(terms, func(a, b TermCount) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Term, b.Term)) })
	return list.First(terms, shownTerms)
}

// Excerpt is as much of a text as the dashboard shows.
func Excerpt(text string) string { return control.Clip(text, shownBytes) }
