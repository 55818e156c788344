package linkmodel

import (
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
)

// site is how a host's pages turned out. Among ordinary sites, a subject is common on a few and absent from the rest,
// so its hints count as a ratio, which can both hold a crawl on a host and take it off one.
type site struct {
	Hints   table.Tally // all its pages, by how near the subject each comes: a listing is a sample of the posts
	Lately  table.Tally // the same, with each page counting for less than the next
	Foreign table.Tally // all its pages, by whether each is in another language than most
	Fed     table.Tally // its posts, by whether a feed lists each
	Mapped  table.Tally // the same for any catalogue
}

// count adds a page, or with a sign of -1 takes it out again.
func (s *site) count(m *Model, p *sample.Page, yield, sign float32) {
	post := postShare(p, yield)
	fed, mapped := catalogued(&p.Link)
	s.Hints.Add(m.hint(p), sign)
	s.Foreign.Add(num.One(p.Language != "" && p.Language != m.Language), sign)
	s.Fed.Add(num.One(fed), sign*post)
	s.Mapped.Add(num.One(mapped), sign*post)
}

// postShare is how far a page is one that could be wanted, and no mere listing.
func postShare(p *sample.Page, yield float32) float32 { return max(1-p.Features.Listing, yield) }

// hint is how near the subject a page comes, listing or not.
func (m *Model) hint(p *sample.Page) float32 {
	return max(p.Mentions, sure(min(p.OnSubject/m.Scale, 1)))
}

// sure takes the softness out of a yield, which is about 0.1 for a page that is plainly unwanted.
func sure(yield float32) float32 { return yield * yield }

// What a crawl is taken to be like until it has more than a few pages.
const (
	usualShare = 0.1
	crawlDoubt = 5
	usualPages = 50
)

// fading is what a page counts for in Lately, beside its host's next.
const fading = 0.93

func (m *Model) tallySites(pages []*sample.Page, yields []float32) {
	var posts, hints table.Tally
	for i, p := range pages {
		at := m.Hosts.Add(p.Host)
		if int(at) == len(m.Sites) {
			m.Sites = append(m.Sites, site{})
		}
		s := &m.Sites[at]
		s.count(m, p, yields[i], 1)
		s.Lately = table.Tally{Wanted: fading*s.Lately.Wanted + m.hint(p), Pages: fading*s.Lately.Pages + 1}
		posts.Wanted += sure(yields[i])
		posts.Pages += postShare(p, yields[i])
		hints.Add(m.hint(p), 1)
	}
	m.HintShare = hints.Rate(usualShare, crawlDoubt)
	m.Harvest = boundedOdds(min(posts.Rate(usualShare, crawlDoubt), mostBase)) - boundedOdds(usualShare)
	m.Age = num.Log(float32(len(pages)+1) / usualPages)
}

// boundedOdds are the log-odds of a share, within what a sample can show.
func boundedOdds(share float32) float32 { return num.Odds(num.Clamp(share, 0.002, 0.9)) }

func (e *examiner) site(host uint32) (s site) {
	if i := e.model.Hosts.Find(host); i >= 0 {
		s = e.model.Sites[i]
	}
	if e.ownPage != nil {
		s.count(e.model, e.ownPage, e.own.Wanted, -1)
	}
	return s
}

func (e *examiner) examineSite(s *site) {
	const leastHint = 0.01
	m, model := &e.measures, e.model
	rate := s.Hints.Rate(model.HintShare, 1)
	m[hostHints] = num.Log((rate + leastHint) / (model.HintShare + leastHint))
	if e.ownPage == nil { // what came after a page says nothing of the choice to fetch it
		m[hostLately] = num.Log((s.Lately.Rate(rate, 1) + leastHint) / (rate + leastHint))
	}
	m[untriedHost] = novelty(s.Hints, 3)
	m[foreignHost] = s.Foreign.Rate(0, 0.5)
}
