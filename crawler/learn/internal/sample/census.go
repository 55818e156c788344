package sample

import (
	"context"
	"slices"

	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// censusLinks is how many links a census reads. They come in the order of their ids, which are hashes, so the first
// are an even sample.
const censusLinks = 1000

// Census counts the words in the URLs and anchors of the links that a crawl knows. Steering fills the stored pages with
// the wanted words, so that they look common there. It biases the links far less.
type Census struct {
	links float32
	words table.Tallies
	pages int // stored when it was taken
}

// Holders is how many of the links counted have a word, and how many were counted.
func (c *Census) Holders(word uint32) (some, all float32) { return c.words.Get(word).Pages, c.links }

// TakeCensus counts again if the crawl has grown by a quarter.
func (s *Sample) TakeCensus(ctx context.Context, analyzer *extract.Analyzer, stored int) error {
	if s.Census.links > 0 && stored < s.Census.pages+s.Census.pages/4 {
		return nil
	}
	links, _, err := s.records.ScanLinks(ctx, store.LinkScan{Limit: censusLinks})
	if err != nil {
		return err
	}
	s.Census = Census{links: float32(len(links)), pages: stored}
	language := s.Languages()[0]
	var words []extract.Term
	for i := range links {
		words = analyzer.Words(words[:0], PathText(links[i].URL), language)
		for j := range links[i].Referrals {
			anchor, _ := SplitContext(links[i].Referrals[j].Context)
			for _, word := range anchor {
				words = append(words, Unmarked(word))
			}
		}
		slices.Sort(words)
		for _, word := range slices.Compact(words) {
			s.Census.words.Add(uint32(word), 0, 1)
		}
	}
	return nil
}
