package learn

import (
	"context"

	"github.com/forage/forage/crawler/learn/internal/logistic"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/params"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/store"
)

// The states of an Outlook.
const (
	Finding  = "finding"
	Thinning = "thinning" // wanted pages come at under half of the rate so far
	Dry      = "dry"      // they have all but stopped coming, and little is thought to be left
	Nothing  = "nothing"  // no page is wanted
)

// Outlook is how far a crawl has come.
type Outlook struct {
	State string `json:"state"`

	// Coverage is the estimated share of the wanted pages in reach that have been fetched. The true share lies from Low
	// to High about four times in five.
	Coverage float64 `json:"coverage"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`

	// Of the last Recent pages, so many were wanted.
	Recent       int `json:"recent"`
	RecentWanted int `json:"recent_wanted"`
}

// Outlook is as of the model's training. Its State is empty if nothing has been learned.
func (m *Model) Outlook() Outlook { return m.learned.Outlook }

// prospects are what an outlook is estimated from.
type prospects struct {
	pages, wanted float32
	queued        float32     // links on hosts that have given a page
	promised      float32     // the sum of their chances of being wanted
	likely        float32     // the same, with each chance squared: many faint chances come to less than they promise
	recent, last  table.Tally // how the newest pages turned out, in a long window and in a short one
}

const (
	outlookLinks = 700 // are read, however many there are

	// Few crawls of the fit are larger than this, so a larger one is judged as one of this size with the same shares.
	fittedPages = 1000

	// The long window is this share of the pages, within these bounds.
	recentShare             = 0.4
	leastRecent, mostRecent = 20, 200
)

var coverageRegression = params.Regression{Name: "coverage", Features: []string{"bias", "wanted", "promised", "likely", "queued", "recent", "last", "pages"}}

// features are in the order of coverageRegression.
func (p *prospects) features() []float32 {
	scale := min(fittedPages/max(p.pages, 1), 1)
	log := func(count float32) float32 { return num.Log(scale*count + 0.5) }
	rate := func(t table.Tally) float32 { return num.Log(t.Rate(0.1, 5)) }
	return []float32{1, log(p.wanted), log(p.promised), log(p.likely), log(p.queued), rate(p.recent), rate(p.last), log(p.pages)}
}

// survey looks at the newest pages, and at an even sample of the links: they come in the order of their ids, which are hashes.
func (l *Learner) survey(ctx context.Context, m *Model, counts store.Counts) (prospects, error) {
	pages := l.sample.Crawled()
	p := prospects{pages: float32(counts.Pages)}
	window := int(num.Clamp(recentShare*p.pages, leastRecent, mostRecent))
	hosts := map[uint32]bool{}
	for i, page := range pages {
		hosts[page.Host] = true
		wanted := num.One(page.Relevance > 0.5)
		p.wanted += wanted
		if age := len(pages) - i; age <= window {
			p.recent.Add(wanted, 1)
			p.last.Add(wanted, num.One(age <= window/3))
		}
	}
	if len(pages) < counts.Pages {
		p.wanted = max(p.wanted, float32(counts.Wanted))
	}

	links, _, err := l.records.ScanLinks(ctx, store.LinkScan{Limit: outlookLinks})
	var queued float32
	var answered table.Tally // of the links that were tried, those that brought a page
	for i := range links {
		link := &links[i]
		queued += num.One(link.State == store.Queued)
		switch {
		case !hosts[sample.HostKey(link.URL)] || link.Sitemap:
		case link.State == store.Queued:
			chance := m.Steering.Chance(link, m.setting())
			p.queued++
			p.promised += chance
			p.likely += chance * chance
		case link.State == store.Stored, link.State == store.Failed:
			answered.Add(num.One(link.State == store.Stored), 1)
		}
	}
	scale := answered.Rate(1, 5) * float32(counts.Queued) / max(queued, 1)
	p.queued, p.promised, p.likely = scale*p.queued, scale*p.promised, scale*p.likely
	return p, err
}

// A crawl is dry when a full window has brought under dryRate of wanted pages, and its coverage is over dryCoverage.
const (
	dryPages    = 150
	dryRate     = 0.02
	dryCoverage = 0.9
)

func (p *prospects) outlook() Outlook {
	weights := logistic.Weights{Dense: coverageRegression.Weights()}
	odds, interval := weights.Odds(p.features(), nil), params.Fitted["coverage.interval"]
	o := Outlook{
		Coverage: float64(num.Chance(odds)), Low: float64(num.Chance(odds + interval["low"])), High: float64(num.Chance(odds + interval["high"])),
		Recent: int(p.recent.Pages), RecentWanted: int(p.recent.Wanted),
	}
	switch rate := p.recent.Rate(0, 1); {
	case p.wanted == 0:
		return Outlook{State: Nothing, High: 1, Recent: o.Recent}
	case p.pages >= dryPages && rate < dryRate && o.Coverage > dryCoverage:
		o.State = Dry
	case rate < p.wanted/p.pages/2:
		o.State = Thinning
	default:
		o.State = Finding
	}
	return o
}
