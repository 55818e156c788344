package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
)

// By default Go lets the heap grow to twice what is live. A young crawl has little that is live and makes garbage
// quickly, so its heap may grow to roomyHeap bytes. An older one's heap is mostly Badger's buffers, which hold no
// pointers and cost little to collect, so leastSpare percent is room enough.
const (
	roomyHeap  = 220 << 20
	leastSpare = 25
	mostSpare  = 200
)

// fitHeap returns a function to call now and then. It fits the collector's spare memory to the heap, unless the user has
// set GOGC.
func fitHeap() func() {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	live, spare := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 100
	return func() {
		metrics.Read(live)
		next := min(max(int(100*roomyHeap/(live[0].Value.Uint64()+1))-100, leastSpare), mostSpare)
		if next != spare {
			spare = next
			debug.SetGCPercent(spare)
		}
	}
}
