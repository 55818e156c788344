package main

import (
	"os"
	"runtime/debug"
	"sync"
)

// leanFrom is about how many pages it takes for a crawl's bounded caches to fill.
const leanFrom = 20_000

// leanHeap returns a function to call with the crawl's page count. Once the caches are full, it has the collector keep
// half as much spare memory as Go's default does, unless the user has set GOGC.
func leanHeap() func(pages int) {
	lean := sync.OnceFunc(func() {
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(50)
		}
	})
	return func(pages int) {
		if pages >= leanFrom {
			lean()
		}
	}
}
