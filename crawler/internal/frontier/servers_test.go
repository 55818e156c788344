package frontier_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/store"
)

func names(pattern string, from, to int) (hosts []string) {
	for i := from; i < to; i++ {
		hosts = append(hosts, fmt.Sprintf(pattern, i))
	}
	return hosts
}

func busyWorld(delay time.Duration, hosts ...string) *world {
	w := newWorld(frontier.Options{Delay: delay, PerHost: 1, Window: 10_000, ByAddress: true}, hosts...)
	for _, host := range hosts {
		w.add(host, slices.Repeat([]float32{0.5}, 50)...)
	}
	return w
}

// run makes every request that may begin, for a time, and counts them. Each host is at the one address, if that is valid.
func (w *world) run(span time.Duration, address netip.Addr) (requests int) {
	w.next(frontier.Demand{Floor: 1}) // It only fills the window.
	for end := w.now.Add(span); w.now.Before(end); w.now = w.now.Add(10 * time.Millisecond) {
		w.ReleaseEmpty(w.now)
		for task := w.Next(w.now, frontier.Demand{}); task != nil; task = w.Next(w.now, frontier.Demand{}) {
			if w.Unlocated(task) {
				w.BeginLookup(task)
				w.Locate(task, address)
				w.PutBack(task)
				continue
			}
			w.Begin(task, w.now, false)
			w.finish(task, frontier.Answer{})
			requests++
		}
	}
	return requests
}

func TestServersShareAPace(t *testing.T) {
	var apart netip.Addr
	together := netip.MustParseAddr("192.0.2.1")
	for _, c := range []struct {
		name    string
		hosts   []string
		address netip.Addr
		delay   time.Duration
		want    int // in ten seconds
	}{
		{"www. and its host", []string{"a.test", "www.a.test"}, apart, time.Second, 10},
		{"one domain", names("u%d.a.test", 0, 30), apart, time.Second, 40},
		{"one domain at a longer delay", names("u%d.a.test", 0, 30), apart, 2 * time.Second, 20},
		{"one address", names("s%d.test", 0, 30), together, time.Second, 40},
		{"one host is not slowed", []string{"a.test"}, together, time.Second, 10},
		{"nor are strangers", names("s%d.test", 0, 30), apart, time.Second, 300},
		{"nor is a crawl with no delay", names("u%d.a.test", 0, 30), together, 0, 1500},
	} {
		if got := busyWorld(c.delay, c.hosts...).run(10*time.Second, c.address); got != c.want {
			t.Errorf("%s: %d requests, want %d", c.name, got, c.want)
		}
	}
}

func TestWorkersDivideAServersPace(t *testing.T) {
	for _, c := range []struct {
		ours, theirs []string
		want         int // of ours, in ten seconds
	}{
		{names("u%d.a.test", 0, 10), names("u%d.a.test", 10, 20), 20},
		{[]string{"a.test"}, []string{"www.a.test"}, 5},
		{names("u%d.a.test", 0, 10), names("u%d.b.test", 0, 10), 40},
	} {
		ours, theirs := busyWorld(time.Second, c.ours...), busyWorld(time.Second, c.theirs...)
		theirs.run(time.Second, netip.Addr{})
		ours.ShareServers([][]byte{theirs.Servers()})
		if got := ours.run(10*time.Second, netip.Addr{}); got != c.want {
			t.Errorf("%s beside %s: %d requests, want %d", c.ours[0], c.theirs[0], got, c.want)
		}
	}
}

func TestTwinsTakeTurnsAndShareRetryAfterButNoBackOff(t *testing.T) {
	for _, c := range []struct {
		answer frontier.Answer
		want   time.Duration
	}{
		{frontier.Answer{Health: frontier.Busy, RetryAfter: time.Minute}, time.Minute},
		{frontier.Answer{Health: frontier.Silent}, 0},
	} {
		w := newWorld(frontier.Options{PerHost: 1, Window: 100}, "a.test")
		w.add("a.test", 0.5)
		first := w.next(frontier.Demand{})
		w.Hold(store.Host{Pace: store.Pace{Host: "www.a.test"}}, w.now)
		w.add("www.a.test", 0.9)
		if w.next(frontier.Demand{}) != nil {
			t.Fatal("both names are asked at once")
		}
		w.finish(first, c.answer)
		start := w.now
		for w.next(frontier.Demand{}) == nil {
			w.now = w.now.Add(time.Second)
		}
		if got := w.now.Sub(start); got != c.want {
			t.Errorf("after %+v the twin waited %s", c.answer, got)
		}
	}
}

func TestASlowDomainHasFewRequestsUnderWay(t *testing.T) {
	w := busyWorld(time.Second, names("u%d.a.test", 0, 30)...)
	underWay := 0
	for range 30 {
		if w.next(frontier.Demand{}) != nil {
			underWay++
		}
		w.now = w.now.Add(time.Second)
	}
	if underWay != 8 {
		t.Errorf("%d requests are under way", underWay)
	}
}
