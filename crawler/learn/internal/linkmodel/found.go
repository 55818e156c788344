package linkmodel

import (
	"math"

	"github.com/forage/forage/crawler/learn/internal/num"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// A referral keeps some words of its anchor. If that has none, as "here" or a picture has not, those before it stand in.
const (
	anchorWords = 8
	sideWords   = 4
	sideBytes   = 56 // as far as those words are looked for
	proseBytes  = 80 // of other text in a link's paragraph make it running text
)

// Found lists the links on a page, each once, with the evidence that the page gives for them.
func Found(doc *extract.Doc, analyzer *extract.Analyzer, relevance float32) []store.Found {
	links, ids := bestLinks(doc)
	found := make([]store.Found, len(links))
	var lists table.Tallies
	for _, link := range links {
		lists.Add(link.Path, 0, 1)
	}
	var words []extract.Term
	for i, link := range links {
		r := store.Referral{
			Source:    extract.InLink{URL: doc.URL, Title: doc.Title, Anchor: link.Anchor},
			Relevance: relevance,
			Path:      link.Path,
			Region:    link.Region,
			Siblings:  uint16(min(lists.Get(link.Path).Pages, math.MaxUint16)),
			NoFollow:  link.NoFollow || doc.NoFollow,
		}
		var marks uint32 = sample.InAnchor
		if link.Segment >= 0 {
			segment := &doc.Segments[link.Segment]
			if r.Segment = segment.Hash; segment.End-segment.Start >= link.End-link.Start+proseBytes {
				marks |= sample.InProse
			}
		}
		words = analyzer.Words(words[:0], link.Anchor, doc.Language)
		kept := words[:min(len(words), anchorWords)]
		if len(words) == 0 {
			words = analyzer.Words(words, textBefore(doc.Text, link), doc.Language)
			kept = words[max(len(words)-sideWords, 0):]
		}
		r.Context = appendWords(make([]uint32, 0, len(kept)), kept, marks)
		found[i] = store.Found{ID: ids[i], URL: link.URL, Referral: r}
	}
	return found
}

// bestLinks picks one link for each URL on a page: the first of those that say the most.
func bestLinks(doc *extract.Doc) (links []*extract.Link, ids []store.ID) {
	places := make(map[store.ID]int, len(doc.Links))
	self := store.IDOf(doc.URL)
	for i := range doc.Links {
		link := &doc.Links[i]
		id := store.IDOf(link.URL)
		switch at, seen := places[id]; {
		case id == self:
		case !seen:
			places[id], links, ids = len(links), append(links, link), append(ids, id)
		case merit(link) > merit(links[at]):
			links[at] = link
		}
	}
	return links, ids
}

func merit(link *extract.Link) float32 {
	return 4*num.One(!link.NoFollow) + 2*num.One(link.Region.IsContent()) + num.One(link.Anchor != "")
}

// textBefore gives the text that leads up to a link, cut between words.
func textBefore(text string, link *extract.Link) string {
	from := max(link.Start-sideBytes, 0)
	for from > 0 && from < link.Start && text[from-1] > ' ' && text[from-1] < 0xc0 && text[from] < 0xc0 {
		from++
	}
	return text[from:link.Start]
}

func appendWords(context []uint32, words []extract.Term, mark uint32) []uint32 {
	for _, word := range words {
		context = append(context, uint32(word)|mark)
	}
	return context
}
