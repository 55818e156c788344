package main

import (
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// By default Go lets the heap grow to twice what is live. A polite crawl makes garbage so slowly that far less room
// costs it nothing, and a young crawl of a fast network would spend its time on collecting. So the heap gets room for
// what the crawl allocates in collectEvery, as long as it stays under roomyHeap bytes, and between leastSpare and
// mostSpare percent of what is live.
const (
	collectEvery = 300 * time.Millisecond
	roomyHeap    = 180 << 20
	leastSpare   = 20
	mostSpare    = 200
)

// fitHeap returns a function to call now and then. It fits the collector's spare memory to the crawl, unless the user has
// set GOGC.
func fitHeap() func() {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	percent, last := 100, time.Now()
	var allocated, perSecond float64
	return func() {
		metrics.Read(samples)
		live, total := float64(samples[0].Value.Uint64()), float64(samples[1].Value.Uint64())
		// An exponential average over a second.
		perSecond = perSecond*math.Exp(-time.Since(last).Seconds()) + total - allocated
		allocated, last = total, time.Now()
		if next := sparePercent(live, perSecond); next != percent {
			percent = next
			debug.SetGCPercent(percent)
		}
	}
}

// sparePercent is the GOGC for so many live bytes, and so many allocated in a second.
func sparePercent(live, perSecond float64) int {
	spare := min(perSecond*collectEvery.Seconds(), roomyHeap-live)
	return int(min(max(100*spare/(live+1), leastSpare), mostSpare))
}
