package crawler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/store"
)

// A list of unknown length may reach 50 MiB, so two fill the room, and the others need them to give it back.
func TestLargeBodiesTakeTurns(t *testing.T) {
	const hosts = 5
	sites, seeds := routes{}, []string{}
	for i := range hosts {
		seed := fmt.Sprintf("h%d.test/map.xml", i)
		seeds = append(seeds, seed)
		sites[seed] = text("<urlset>" + strings.Repeat(" ", 3<<20) + "</urlset>")
	}
	onWeb(t, sites, func(w *web) {
		w.expectStop(w.crawl(hurried, seeds...), crawler.StopExhausted, 0)
		for _, seed := range seeds {
			w.expect(seed, store.Read, store.ReasonList)
		}
	})
}
