package teacher

import (
	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
)

// meaning compares pages by their word vectors. Without a table every answer is 0.
type meaning struct {
	table *vectors.Table
	pages []*sample.Page
}

// likeText is each page's cosine with a text.
func (m meaning) likeText(text string) []float32 {
	likeness := make([]float32, len(m.pages))
	if m.table != nil {
		goal := m.table.Embed(text)
		for i, p := range m.pages {
			likeness[i] = goal.Dot(p.Meaning)
		}
	}
	return likeness
}

// likePages is each page's weighted mean cosine with the other pages, less its plain mean cosine with them.
func (m meaning) likePages(weights []float32) []float32 {
	likeness := make([]float32, len(m.pages))
	if m.table == nil {
		return likeness
	}
	some, all := make(vectors.Vector, m.table.Dim()), make(vectors.Vector, m.table.Dim())
	for i, p := range m.pages {
		if all.Add(p.Meaning, 1); weights[i] > 0 {
			some.Add(p.Meaning, weights[i])
		}
	}
	total := num.Sum(weights)
	for i, p := range m.pages {
		if p.Meaning != nil {
			likeness[i] = (some.Dot(p.Meaning)-weights[i])/(total-weights[i]+0.1) - (all.Dot(p.Meaning)-1)/float32(len(m.pages))
		}
	}
	return likeness
}
