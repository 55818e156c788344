package teacher

import (
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/linkgraph"
)

// fromOthers is what the other pages say of each page, given the chances of the last round.
func (j *judging) fromOthers(chances []float32) features {
	told := j.told(chances)
	var f features
	j.addNeighbours(&f, told)
	j.addLikeness(&f, told)
	if j.Words == nil {
		f.add("rank.among-examples", standing(times(chances, j.counts), j.anchors()))
		f.addToAll("level.share", num.Log((num.Sum(times(told, j.counts))+5)/(num.Sum(j.counts)+20)))
	}
	return f
}

// soft is a bounded stand-in for the log-odds of a chance.
func soft(chances []float32) []float32 {
	return mapped(chances, func(_ int, x float32) float32 { return num.Odds(0.03+0.94*num.Clamp(x, 0, 1)) / 3 })
}

// addTrusted adds what some neighbours suggest, as far as that agrees with the pages' own evidence on each site. Round 1's
// chances settle how far: they owe nothing to neighbours, so the trust cannot feed on itself.
func (j *judging) addTrusted(f *features, key string, suggested, told []float32) {
	if j.trust[key] == nil {
		j.trust[key] = j.sites.agreement(told, suggested, j.counts)
	}
	f.add(key, times(suggested, j.trust[key]))
}

func (j *judging) addNeighbours(f *features, told []float32) {
	g := j.graph
	site := j.sites.means(told, j.counts, 1)
	f.add("site.share", soft(site))
	lead := func(around []float32) []float32 { return minus(soft(around), soft(site)) }
	f.add("text.nearest", lead(linkgraph.Around(times(told, j.counts), site, 0.1, j.text.nearest)))
	// The last number is what the site's own share counts for beside the neighbours.
	j.addTrusted(f, "place.linked", lead(linkgraph.Around(told, site, 0.01, g.linked)), told)
	j.addTrusted(f, "place.lists", lead(linkgraph.Around(told, site, 0.02, g.lists)), told)
	j.addTrusted(f, "place.addresses", lead(linkgraph.Around(told, site, 0.02, g.names)), told)
	j.addTrusted(f, "place.best-link", minus(g.tags.Best(told, 3), site), told)
	j.addTrusted(f, "place.best-address", minus(g.names.Best(told, 2), site), told)
	if j.OfAKind { // pages of one kind hang from one list, however little else they share
		f.add("place.best-hub", minus(g.hubs.Best(told, 2), site))
		f.add("place.list", lead(linkgraph.Around(told, site, 0.02, g.lists)))
		f.add("level.part-of-wanted", j.partOf(told))
	}

	// Where subjects keep together, a passing mention is more often one of another chapter's.
	f.add("level.agreement", j.trust["place.linked"])
	f.add("level.agreement-of-addresses", j.trust["place.addresses"])
}

// partOf is how far each page hangs from a likelier one, in that page's own folder, as a syllabus does from its course.
func (j *judging) partOf(told []float32) []float32 {
	pages, part := j.sample.Pages, make([]float32, len(told))
	for i, out := range j.graph.out {
		folder := sample.Folder(pages[i].URL)
		for _, to := range out {
			if url := pages[to].URL; len(url) > len(folder) && strings.HasPrefix(url, folder) {
				part[to] = max(part[to], told[i]-told[to]/2)
			}
		}
	}
	return part
}

func (j *judging) addLikeness(f *features, told []float32) {
	on, off := j.pulls(told)
	like := logs(j.text.likeness(on))
	// What is typical is a site's own, as far as it has pages on the subject.
	usual, pulled, sums := typicalOf(like, on, j.counts), j.sites.totals(on), j.sites.totals(times(on, like))
	typical := mapped(sums, func(i int, sum float32) float32 {
		return max((sum+guessPull*usual)/(pulled[i]+guessPull), leastTypical)
	})
	// The near misses say where the subject ends, however many far pages there are.
	near := mapped(off, func(i int, x float32) float32 { return x * num.Exp(min(like[i]-typical[i], 0)+1) })
	contrast := mapped(minus(like, logs(j.text.likeness(near))), func(_ int, x float32) float32 { return 6 * x / (1 + 3*max(x, -x)) })
	foreign := j.foreign(on)
	f.add("level.foreign-to-subject", foreign)
	f.add("text.subject-contrast", times(contrast, complement(foreign)))
	f.add("text.subject-on-its-site", minus(like, j.sites.means(like, off, siteDoubt)))
	j.addUnread(f, "text.subject-unread", contrast)
	j.addLikeInMeaning(f, "meaning.subject", on, off)
	const byChance = 0.02 // names are short, and a cosine under this is one common word
	f.add("text.subject-name", minus(logs(plus(j.names.likeness(on), byChance)), logs(plus(j.names.likeness(near), byChance))))

	form := minus(logs(j.form.likeness(on)), logs(j.form.likeness(near)))
	j.addTrusted(f, "form.subject", minus(form, j.sites.means(form, j.counts, 1)), told)

	gap := (num.Sum(times(off, plus(scaled(like, -1), usual))) + clearGap) / (num.Sum(off) + 1)
	f.addToAll("level.only-outskirts", max(clearGap-gap, 0))
}

// If the rest lie less than clearGap under the typical likeness, they are only the subject's own outskirts.
const clearGap = 0.5

const (
	// A guessed page defines the subject by at most guessPull, those of one site by sitePull, and all by allGuessesPull.
	guessPull      = 0.3
	sitePull       = 6
	allGuessesPull = 10
	// A page that the user refused counts for this many of the rest.
	refusedPull = 3
)

// pulls gives each page's weight among the pages on the subject, and among those off it.
func (j *judging) pulls(told []float32) (on, off []float32) {
	guessed := mapped(told, func(i int, p float32) float32 {
		return num.One(j.Given[i].Trust == 0) * j.counts[i] * guessPull * p * p
	})
	guessed = j.sites.evened(guessed, sitePull)
	on = scaled(guessed, allGuessesPull/(allGuessesPull+num.Sum(guessed)))
	off = make([]float32, len(told))
	for i, p := range told {
		switch given := j.Given[i]; {
		case given.Aside:
			on[i] = 0
		case given.Trust > 0:
			on[i], off[i] = p*p, (1-p)*(1-p)*refusedPull*j.counts[i]
		default:
			off[i] = (1 - p) * (1 - p) * j.counts[i]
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
