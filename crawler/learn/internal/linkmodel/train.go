package linkmodel

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/logistic"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/store"
)

// Learn makes a model from a prior one and a sample whose pages have been judged. Topic is the user's words, if any.
func Learn(prior Model, s *sample.Sample, topic string, setting Setting) Model {
	m := &prior
	e := &examiner{Setting: setting, model: m}
	yields := m.yields(s.Pages)
	crawled := s.Crawled()
	crawledYields := yields[len(yields)-len(crawled):]
	e.tally(crawled, crawledYields)
	e.tallySources(crawled, crawledYields)
	m.tallySites(crawled, crawledYields)
	m.Beside = besides(crawled, crawledYields)
	e.usage = usageOf(s, yields, m.Base)
	m.Lexicon = e.usage.lexicon()
	if setting.Vectors != nil && setting.Vectors.Knows(m.Language) {
		m.Directions = directionsOf(setting.Vectors, topic, s.Pages, yields, m.Base)
	}
	wanted, leads := e.cases(s, yields)
	m.Wanted, m.Leads = m.solve(&wanted, aimWanted, traitSpread), m.solve(&leads, aimLeads, leadsTraitSpread)
	return prior
}

// bestYield is the yield of the most relevant page, while that is less.
const bestYield = 0.7

// yields sets Scale, and gives each page's yield.
func (m *Model) yields(pages []*sample.Page) []float32 {
	var best float32
	for _, p := range pages {
		best = max(best, p.Relevance)
	}
	m.Scale = num.Clamp(best/bestYield, 0.05, 1)
	yields := make([]float32, len(pages))
	for i, p := range pages {
		yields[i] = p.Relevance / m.Scale
	}
	return yields
}

// tally counts each page toward every group that it is in.
func (e *examiner) tally(pages []*sample.Page, yields []float32) {
	var all table.Tally
	for i, p := range pages {
		count := func(key uint32) { e.model.Outcomes.Add(key, yields[i], 1) }
		all.Add(yields[i], 1)
		shape := shapeKey(p.Host, p.URL)
		count(shape)
		e.model.Listings.Add(shape, p.Features.Listing, 1)
		count(sample.FolderKey(p.URL))
		words := e.urlWords(p.URL)
		slices.Sort(words)
		for _, word := range slices.Compact(words) {
			count(urlWordKey(p.Host, word))
		}
		for j := range p.Link.Referrals {
			r := &p.Link.Referrals[j]
			count(hubKey(r))
			count(listKey(r))
			count(paragraphKey(r))
		}
	}
	e.model.Found = all.Wanted
	e.model.Base, e.model.Prose = all.Rate(e.model.Base, 10), sample.ProseShare(pages, e.model.Prose)
}

// usualNews is the News of a page that is not known.
const usualNews = 1.5

// tallySources notes what each page is worth as a source of links.
func (e *examiner) tallySources(pages []*sample.Page, yields []float32) {
	m := e.model
	var heard table.Index
	for i, p := range pages {
		before := len(heard.Keys)
		for _, id := range p.Out {
			heard.Add(id)
		}
		news := num.Log(1 + float32(len(heard.Keys)-before))
		if !p.Link.Seed { // all its links are new, whatever its shape
			m.News.Add(shapeKey(p.Host, p.URL), news, 1)
		}
		if int(m.Pages.Add(uint32(p.ID))) < len(m.Sources) {
			continue
		}
		m.Sources = append(m.Sources, source{
			Yield: yields[i], Lists: p.Features.Listing * min(p.OnSubject/m.Scale, 1), Class: table.Hash(p.Class),
			Links: float32(len(p.Out)), Cue: e.cueIn(p.Title), Mentions: p.Mentions, News: news,
		})
	}
}

const (
	// A page that has led nowhere teaches little, because most of its links are untried.
	deadEndWeight = 0.05
	wayInWeight   = 0.3
	// A page that has led to this many wanted ones is half way to a sure way in.
	halfWayIn = 2
)

// WayIn is how good a way in a page is that leads to so many wanted ones, from 0 to 1.
func WayIn(wanted float32) float32 { return wanted * wanted / (wanted*wanted + halfWayIn*halfWayIn) }

// cases are the links to the sample's pages, each seen as if its page were still to come.
func (e *examiner) cases(s *sample.Sample, yields []float32) (wanted, leads logistic.Cases) {
	led := ledTo(s, yields)
	for i, p := range s.Pages {
		if p.Link.Seed {
			continue
		}
		e.usage.count(p, yields[i], -1)
		if p.Seq == 0 {
			e.examine(e.imaginedLink(p))
			wanted.Add(make([]float32, numMeasures), e.traits, yields[i], 1) // it has no place in the crawl, so only its traits teach
		} else {
			e.own, e.ownPage = table.Tally{Wanted: yields[i], Pages: 1}, p
			e.examine(&p.Link)
			wanted.Add(e.measures[:], e.traits, sure(yields[i]), 1)
			wayIn := WayIn(led[p.ID])
			leads.Add(e.measures[:], e.traits, wayIn, (1-yields[i])*(deadEndWeight+wayInWeight*wayIn))
		}
		e.usage.count(p, yields[i], 1)
	}
	return wanted, leads
}

// imaginedLink is the link that would lead to an example: its URL, with its title as the anchor.
func (e *examiner) imaginedLink(p *sample.Page) *store.Link {
	words := e.Analyzer.Words(nil, p.Title, p.Language)
	context := appendWords(nil, words[:min(len(words), anchorWords)], sample.InAnchor)
	return &store.Link{URL: p.URL, Referrals: []store.Referral{{Context: context}}}
}

// ledTo counts the wanted pages that each page has led to. A wanted page's credit is split among all that link to it,
// so an index earns much, and a page that only mentions well-known ones earns little.
func ledTo(s *sample.Sample, yields []float32) map[store.ID]float32 {
	led := map[store.ID]float32{}
	for i, p := range s.Pages {
		for j := range p.Link.Referrals {
			if from := s.Page(p.Link.Referrals[j].From); from != nil && from.Seq < p.Seq && !p.Link.Seed {
				led[from.ID] += yields[i] / float32(len(p.Link.Referrals))
			}
		}
	}
	return led
}

// How far a crawl is expected to move a weight from the fitted one, as a standard deviation.
const (
	biasSpread       = 0.7
	measureSpread    = 0.4
	traitSpread      = 0.4
	leadsTraitSpread = 1
)

func (m *Model) solve(cases *logistic.Cases, aim string, traitSpread float32) logistic.Weights {
	fitted := m.fitted(aim)
	prior := logistic.Prior{Means: fitted[:numMeasures], Spreads: slices.Repeat([]float32{measureSpread}, int(numMeasures)), SparseSpread: traitSpread}
	prior.Spreads[anyLink] = biasSpread
	w := cases.Solve(prior)
	for i, mean := range prior.Means {
		w.Dense[i] = mean + trust(fitted[trustMeasures])*(w.Dense[i]-mean)
	}
	for i := range w.Sparse {
		w.Sparse[i] *= trust(fitted[trustTraits])
	}
	return w
}
