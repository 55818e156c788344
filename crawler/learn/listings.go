package learn

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/crawler/learn/internal/wish"
)

// This file decides which labels a listing can have. A listing is a way to pages, and is Other unless the user has
// asked for such pages or given them as examples.

// shunning lists the labels that a listing does not get.
func (m *Model) shunning(pages []*sample.Page) (labels []string) {
	if m.goal.Fixed != nil {
		return nil
	}
	listings := map[string]table.Tally{}
	for _, label := range m.stated() {
		listings[label] = table.Tally{}
	}
	for _, p := range pages {
		if label := m.goal.given(p.Label.Label, &p.Link); label != "" && label != Other {
			t := listings[label]
			t.Add(num.One(p.Features.Listing > 0.5), 1)
			listings[label] = t
		}
	}
	for label, t := range listings {
		if m.wishes.listings[label] == wish.NoListings && !showsListings(t) {
			labels = append(labels, label)
		}
	}
	slices.Sort(labels)
	return labels
}

// showsListings reports whether enough of a label's examples are listings. One beside other pages may be misjudged.
func showsListings(examples table.Tally) bool {
	const some = 0.1
	return examples.Wanted > examples.Pages/2 || examples.Wanted >= max(2, some*examples.Pages)
}

// unlisted moves to Other, in place, the chance that a page has a label although it is a listing.
func (m *Model) unlisted(listing float32, probabilities []float64) []float64 {
	labels := m.classifier.Labels()
	other := slices.Index(labels, Other)
	for i, label := range labels {
		if other >= 0 && slices.Contains(m.Shunning, label) {
			moved := float64(listing) * probabilities[i]
			probabilities[i] -= moved
			probabilities[other] += moved
		}
	}
	return probabilities
}

// shuns is how surely a page is a listing that cannot have a label.
func (m *Model) shuns(label string, p *sample.Page) float32 {
	return p.Features.Listing * num.One(slices.Contains(m.Shunning, label))
}
