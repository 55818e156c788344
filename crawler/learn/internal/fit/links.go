package main

import (
	"slices"

	"github.com/forage/forage/crawler/learn/internal/linkmodel"
	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/store"
)

// At each training, the best links of the queue are noted, and some of the wanted and of the unwanted among the rest.
const (
	bestLinks  = 25
	someLinks  = 15
	restWeight = 0.3 // of a link that is not among the best
)

// noteLinks keeps the features of some queued links, with what fetching each would bring.
func (c *crawl) noteLinks(worth float32) {
	slices.SortFunc(c.queue, byScore)
	links := c.queue
	best := min(len(links), bestLinks)
	if c.model.Version()%2 == 0 && len(c.Steps) > 100 {
		return
	}
	weight := worth * float32(min(len(c.Steps)/16+3, 12))
	c.note(links[:best], weight)
	for _, wanted := range []bool{true, false} {
		rest := slices.DeleteFunc(slices.Clone(links[best:]), func(link *store.Link) bool { return c.wanted[link.ID] != wanted })
		c.dice.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		if some := min(len(rest), someLinks); some > 0 {
			c.note(rest[:some], restWeight*weight*float32(len(rest))/float32(some))
		}
	}
}

func (c *crawl) note(links []*store.Link, weight float32) {
	wanted, leads := c.model.LinkLessons(links)
	for i, link := range links {
		if !c.ignored[link.ID] {
			c.Cases.add(wanted, i, len(c.Steps), num.One(c.wanted[link.ID]), weight)
		}
		if !c.wanted[link.ID] {
			c.Cases.add(leads, i, len(c.Steps), c.wayIn(link.ID, 1), weight)
		}
	}
}

// furtherWorth is what a way in is worth from one link further back.
const furtherWorth = 0.4

// wayIn is how good a way a page is to wanted pages, directly or through so many others. It either brings news of them,
// or points them out among links that the crawl knows.
func (c *crawl) wayIn(id store.ID, through int) float32 {
	var unheard, further float32
	var open table.Tally
	for _, to := range c.web.Pages[id].Record.Features.Out {
		link := c.records.links[to]
		if c.web.Pages[to] == nil || c.hidden[to] || link != nil && link.State != store.Queued {
			continue
		}
		switch open.Add(num.One(c.wanted[to]), 1); {
		case link != nil:
		case c.wanted[to]:
			unheard++
		case through > 0:
			further = max(further, furtherWorth*c.wayIn(to, through-1))
		}
	}
	return max(linkmodel.WayIn(unheard), further, open.Rate(0, 2)*linkmodel.WayIn(open.Wanted/2))
}
