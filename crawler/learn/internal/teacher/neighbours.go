package teacher

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/linkgraph"
)

const (
	// A guessed page defines the subject by at most guessPull, and all of them by at most allGuessesPull.
	guessPull      = 0.3
	allGuessesPull = 8.5
	// A page that the user refused counts for this many of the rest.
	refusedPull = 3
)

// The features that come from notFar.
const (
	nearSubject  = "not far from the subject"
	nearExamples = "not far from the examples"
)

// within is the most chance that a page's words allow it. Where a subject's pages are much alike, one that has next to
// nothing in common with them is off it, however many of its neighbours are on it.
func within(notFar float32) float32 { return num.Chance(8 * (notFar + 0.7)) }

// fromOthers is what the other pages say of each page, given the chances of the last round.
func (t *Teacher) fromOthers(subject *Subject, chances []float32) features {
	told := subject.told(chances)
	var f features
	t.addNeighbours(&f, told, chances)
	t.addLikeness(&f, subject, told)
	if subject.Words == nil {
		f.add("ranked among the examples", standing(chances, subject.anchors()))
		f.addToAll("the harvest holds up", t.holdingUp(chances, subject))
	}
	return f
}

// holdingUp is 1 if the crawl's newest pages are nearly as often on the subject as its first, and 0 if they are far less
// often. A crawl takes its best links first. Until it runs dry, the rest of a sample is mostly the subject's own
// outskirts, and a line between the better half and the worse cuts the subject in two.
func (t *Teacher) holdingUp(chances []float32, subject *Subject) float32 {
	const dry, steady, few = 0.5, 0.85, 20
	var found []float32
	for i, p := range t.sample.Pages {
		if p.Seq != 0 && subject.Given[i].Trust == 0 {
			found = append(found, chances[i])
		}
	}
	quarter := len(found) / 4
	first, last := num.Sum(found[:quarter]), num.Sum(found[len(found)-quarter:])
	return num.Clamp((last/(first+1)-dry)/(steady-dry), 0, 1) * (1 - num.Fade(len(found), few))
}

func (t *Teacher) addNeighbours(f *features, told, own []float32) {
	g := t.graph
	soft := func(chance float32) float32 { return num.Odds(0.03+0.94*chance) / 3 }
	host := linkgraph.Around(told, own, 0.02, g.hosts)
	for _, r := range []struct {
		name      string
		relation  linkgraph.Relation
		ownWeight float32
	}{
		{"linked pages", g.linked, 0.01},
		{"pages listed beside it", g.beside, 0.1},
		{"pages of its lists", g.lists, 0.02},
		{"pages with like URLs", g.names, 0.02},
		{"pages that link where it does", g.tags, 0.1},
	} {
		around := linkgraph.Around(told, host, r.ownWeight, r.relation)
		lead := mapped(around, func(i int, x float32) float32 { return soft(x) - soft(host[i]) })
		f.add(r.name, lead)
	}
	f.add("pages of its host", mapped(host, func(_ int, x float32) float32 { return soft(x) }))
	above := func(values []float32) []float32 {
		return mapped(values, func(i int, x float32) float32 { return x - host[i] })
	}
	f.add("its best hub", above(g.hubs.Best(told, 2)))
	f.add("its best tag", above(g.tags.Best(told, 3)))
	f.add("its best URL word", above(g.names.Best(told, 2)))
	f.add("where its links lead", g.excess(told))
}

func (t *Teacher) addLikeness(f *features, subject *Subject, told []float32) {
	on, off := pulls(subject, told)
	like := logs(t.text.likeness(on))
	typical := typicalOf(like, on)
	gaps, rest := float32(clearGap), float32(1)
	near := mapped(off, func(i int, x float32) float32 {
		gaps, rest = gaps+x*(typical-like[i]), rest+x
		return x * num.Exp(min(like[i]-typical, 0)+1) // the near misses say where the subject ends, however many far pages there are
	})
	misses := logs(t.text.likeness(near))
	f.add("like the subject", mapped(like, func(_ int, x float32) float32 { return x - typical }))
	f.add(nearSubject, notFar(like, typical))
	f.add("more than like the near misses", mapped(like, func(i int, x float32) float32 {
		contrast := 3 * (x - misses[i])
		return 2 * contrast / (1 + max(contrast, -contrast))
	}))
	f.addToAll("the rest are only its outskirts", max(clearGap-gaps/rest, 0))
	f.addToAll("the subject's pages are alike", typical-leastTypical)
	f.addToAll("its share of the sample", num.Log((num.Sum(told)+5)/(float32(len(told))+20)))

	form, others := logs(t.form.likeness(on)), logs(t.form.likeness(near))
	f.add("its form", mapped(form, func(i int, x float32) float32 { return x - others[i] }))
	f.add("like the subject in meaning", t.meaning.likePages(on))
}

// If the rest lie less than clearGap under the typical likeness, they are only the subject's own outskirts.
const clearGap = 0.5

// pulls gives each page's weight among the pages on the subject, and among those off it.
func pulls(subject *Subject, told []float32) (on, off []float32) {
	var guessed float32
	for i, p := range told {
		guessed += (1 - subject.Given[i].Trust) * p * p
	}
	pull := guessPull / (1 + guessPull*guessed/allGuessesPull)
	on, off = make([]float32, len(told)), make([]float32, len(told))
	for i, p := range told {
		switch given := subject.Given[i]; {
		case given.Aside:
		case given.Trust > 0:
			on[i], off[i] = p*p, (1-p)*(1-p)*refusedPull
		default:
			on[i], off[i] = pull*p*p, (1-p)*(1-p)
		}
	}
	return on, off
}

// standing compares each page's rank with the anchors'. Those were judged as any other page, so about half of the wanted
// pages should stand above the typical one, however many there are.
func standing(chances, anchors []float32) []float32 {
	const few = 3 // the first ranks differ little
	sorted := slices.Sorted(slices.Values(chances))
	ranks := mapped(chances, func(_ int, x float32) float32 {
		below, _ := slices.BinarySearch(sorted, x)
		return float32(len(sorted) - below)
	})
	var usual table.Tally
	for i, weight := range anchors {
		usual.Add(ranks[i], weight)
	}
	sure := max(usual.Pages-1, 0) / (usual.Pages + 1)
	return mapped(ranks, func(_ int, rank float32) float32 {
		return sure * num.Clamp(num.Log((2*usual.Rate(0, 0.01)+few)/(rank+few)), -2, 2)
	})
}
