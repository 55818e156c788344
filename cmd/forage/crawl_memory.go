package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets the heap grow to twice what is live. Past leanFrom bytes, a crawl's heap is mostly Badger's
// buffers, which hold no pointers and cost little to collect, so leanSpare percent is room enough.
const (
	leanFrom  = 128 << 20
	leanSpare = 25
)

// leanHeap returns a function to call now and then. It has the collector keep less spare memory once the heap is large,
// unless the user has set GOGC.
func leanHeap() func() {
	settled := os.Getenv("GOGC") != ""
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	return func() {
		if settled {
			return
		}
		metrics.Read(live)
		if settled = live[0].Value.Uint64() >= leanFrom; settled {
			debug.SetGCPercent(leanSpare)
		}
	}
}
