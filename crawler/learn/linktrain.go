package learn

import "github.com/forage/forage/store"

const (
	// bestYield is the yield of the most relevant page, while that is less.
	bestYield = 0.7
	// exampleWeight is what an example's URL and title count for as a link, beside 1 for a link that was followed.
	exampleWeight = 1
	// A page that has led nowhere teaches little, because most of its links are untried.
	deadEndWeight = 0.05
	wayInWeight   = 0.3
	// A page that has led to this many wanted ones is half way to a sure way in.
	halfWayIn = 2
)

// learnLinks makes the next link model from a sample whose pages have been judged.
func (m *Model) learnLinks(s *sample) linkModel {
	lm := m.priorLinks()
	lm.count(s)
	w := m.witness(&lm)
	w.usage = usageOf(s, lm.Base)
	lm.Lexicon = w.usage.lexicon()
	for _, p := range s.crawled() {
		if int(lm.Pages.add(uint32(p.id))) == len(lm.Sources) {
			lm.Sources = append(lm.Sources, w.newSource(p.yield, p.class, p.title))
		}
	}

	var wanted, leads regression
	led := ledTo(s)
	for _, p := range s.pages {
		w.usage.count(p, -1)
		switch {
		case p.seq == 0:
			w.examine(m.imaginedLink(p))
			w.signals = [numSignals]float32{} // it has no place in the crawl, so only its traits teach
			wanted.add(&w.evidence, p.yield, exampleWeight)
		case !p.link.Seed:
			w.own = tally{p.yield, 1}
			w.examine(&p.link)
			wanted.add(&w.evidence, p.yield, 1)
			n := led[p.id]
			wayIn := n * n / (n*n + halfWayIn*halfWayIn)
			leads.add(&w.evidence, wayIn, (1-p.yield)*(deadEndWeight+wayInWeight*wayIn))
		}
		w.usage.count(p, 1)
	}
	wanted.solve(&lm.Wanted, traitSpread)
	leads.solve(&lm.Leads, leadsTraitSpread)
	return lm
}

// count sets each page's yield, and counts the crawled ones toward every group that they are in.
func (lm *linkModel) count(s *sample) {
	var best float32
	for _, p := range s.pages {
		best = max(best, p.relevance)
	}
	lm.Scale = min(max(best/bestYield, 0.05), 1)
	for _, p := range s.pages {
		p.yield = p.relevance / lm.Scale
	}
	var all tally
	for _, p := range s.crawled() {
		all = tally{all.Wanted + p.yield, all.Pages + 1}
		lm.Outcomes.add(p.host, p.yield)
		lm.Outcomes.add(folderKey(p.url), p.yield)
		for i := range p.link.Referrals {
			r := &p.link.Referrals[i]
			lm.Outcomes.add(hubKey(r), p.yield)
			lm.Outcomes.add(listKey(r), p.yield)
			lm.Outcomes.add(segmentKey(r), p.yield)
		}
	}
	lm.Base = all.rate(lm.Base, 10)
}

// imaginedLink is the link that would lead to an example: its URL, with its title as the anchor.
func (m *Model) imaginedLink(p *page) *store.Link {
	words := m.analyzer.Words(nil, p.title, p.language)
	context := appendWords(nil, words[:min(len(words), anchorWords)], inAnchor)
	return &store.Link{URL: p.url, Referrals: []store.Referral{{Context: context}}}
}

// ledTo counts the wanted pages that each page has led to. A wanted page's credit is split among all that link to it,
// so an index earns much, and a page that only mentions well-known ones earns little.
func ledTo(s *sample) map[store.ID]float32 {
	led := map[store.ID]float32{}
	for _, p := range s.crawled() {
		for i := range p.link.Referrals {
			if from := s.byID[p.link.Referrals[i].From]; from != nil && from.seq < p.seq && !p.link.Seed {
				led[from.id] += p.yield / float32(len(p.link.Referrals))
			}
		}
	}
	return led
}
