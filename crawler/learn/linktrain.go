package learn

import (
	"github.com/forage/forage/store"
)

// tunnelDiscount is the most that a page can be worth for what it leads to, beside 1 for being wanted itself.
const tunnelDiscount = 0.5

// learnLinks makes the next link model from a sample whose pages have been judged.
func (m *Model) learnLinks(s *sample) linkModel {
	lm := newLinkModel(m.cues())
	lm.tally(s)
	lm.Lexicon = learnLexicon(s)

	w := m.witness()
	w.linkModel, w.ownWords = &lm, make([]float32, len(lm.Lexicon.Words.Of))
	var fit regression
	worth := worths(s)
	for _, p := range s.pages {
		w.holdOut(p, s, emphasis(p.words))
		if p.seq == 0 {
			w.own.Pages = 0
			w.examine(m.imaginedLink(p))
			w.signals = [numSignals]float32{}
			fit.add(&w.evidence, p.relevance, 0.5)
		} else if !p.link.Seed {
			w.examine(&p.link)
			fit.add(&w.evidence, worth[p.id], 1)
		}
		w.holdOut(p, s, 0)
	}
	lm.Traits, lm.TraitWeights = fit.solve(&lm.Weights)
	return lm
}

// tally records the relevance of each crawled page, and counts it toward every group that it is in.
func (lm *linkModel) tally(s *sample) {
	var all tally
	for _, p := range s.crawled() {
		if int(lm.Pages.add(uint32(p.id))) == len(lm.Sources) {
			lm.Sources = append(lm.Sources, source{p.relevance, hash(p.class)})
		}
		all = tally{all.Wanted + p.relevance, all.Pages + 1}
		lm.Outcomes.add(p.host, p.relevance)
		lm.Outcomes.add(folderKey(p.url), p.relevance)
		for i := range p.link.Referrals {
			r := &p.link.Referrals[i]
			lm.Outcomes.add(hubKey(r), p.relevance)
			lm.Outcomes.add(listKey(r), p.relevance)
		}
	}
	lm.Base = all.rate(lm.Base, 10)
}

// holdOut has the witness forget a page whose bag was counted at a scale.
func (w *witness) holdOut(p *page, s *sample, scale float32) {
	w.own = tally{p.relevance, 1}
	for i, word := range p.words.words {
		if at := w.Lexicon.Words.Index.find(s.vocabulary.Keys[word]); at >= 0 {
			w.ownWords[at] = scale * p.words.weights[i]
		}
	}
}

// imaginedLink is the link that would lead to an example: its URL, with its title as the anchor.
func (m *Model) imaginedLink(p *page) *store.Link {
	words := m.analyzer.Words(nil, p.title, p.language)
	return &store.Link{URL: p.url, Referrals: []store.Referral{{Context: appendWords(nil, words[:min(len(words), anchorWords)], inAnchor)}}}
}

// worths gives what each page's fetch was worth: its own relevance, and a share of that of the pages it led to.
// A wanted page's credit is split among all that link to it, so an index earns much, and a page that merely mentions
// well-known ones earns little.
func worths(s *sample) map[store.ID]float32 {
	credit := make(map[store.ID]float32, len(s.pages))
	for _, p := range s.crawled() {
		for i := range p.link.Referrals {
			if from := s.byID[p.link.Referrals[i].From]; from != nil && from.seq < p.seq && !p.link.Seed {
				credit[from.id] += p.relevance / float32(len(p.link.Referrals))
			}
		}
	}
	for _, p := range s.crawled() {
		led := credit[p.id]
		credit[p.id] = p.relevance + (1-p.relevance)*tunnelDiscount*led/(led+2)
	}
	return credit
}
