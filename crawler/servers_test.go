package crawler_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
)

func TestWorkersKeepOneCeilingForADomain(t *testing.T) {
	r := routes{}
	var seeds []string
	for i := range 30 {
		r[fmt.Sprintf("u%d.a.test/*", i)] = endless
		seeds = append(seeds, fmt.Sprintf("u%d.a.test/", i))
	}
	onWeb(t, r, func(w *web) {
		settled := time.Now().Add(10 * time.Second)
		var workers sync.WaitGroup
		for range 3 {
			workers.Go(func() { w.crawl(crawler.Options{MaxTime: 30 * time.Second, Goal: everything}, seeds...) })
		}
		workers.Wait()
		hits := slices.DeleteFunc(w.asked("u"), func(h hit) bool { return h.began.Before(settled) })
		if rate := float64(len(hits)) / 20; rate < 3 || rate > 4.2 {
			t.Errorf("%.1f requests a second", rate)
		}
	})
}
