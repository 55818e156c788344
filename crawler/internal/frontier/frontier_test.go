package frontier_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// world is a frontier with a queue behind it and a clock.
type world struct {
	*frontier.Frontier
	queue map[store.ID]store.Link
	now   time.Time
	made  store.ID
}

func newWorld(options frontier.Options, hosts ...string) *world {
	w := &world{Frontier: frontier.New(options), queue: map[store.ID]store.Link{}, now: time.Unix(1e9, 0)}
	for _, host := range hosts {
		w.Hold(store.Host{Pace: store.Pace{Host: host}}, w.now)
	}
	return w
}

func (w *world) add(host string, scores ...float32) {
	for _, score := range scores {
		w.made++
		link := store.Link{ID: w.made, URL: fmt.Sprintf("http://%s/%d", host, w.made), Score: score}
		w.queue[link.ID] = link
		w.Offer(&link)
	}
}

func (w *world) next(demand frontier.Demand) *frontier.Task {
	for want := w.Want(); len(want.Hosts) > 0; want = w.Want() {
		var queues [][]store.Link
		for _, host := range want.Hosts {
			links := slices.DeleteFunc(slices.Collect(maps.Values(w.queue)), func(l store.Link) bool { return extract.Host(l.URL) != host })
			slices.SortFunc(links, func(a, b store.Link) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID, b.ID)) })
			queues = append(queues, links[:min(want.Limit, len(links))])
		}
		w.Fill(want, queues)
	}
	task := w.Next(w.now, demand)
	if task != nil {
		w.Begin(task, w.now, false)
	}
	return task
}

func (w *world) finish(task *frontier.Task, answer frontier.Answer) store.Pace {
	answer.At = w.now
	pace := w.End(task, answer)
	if answer.Health == frontier.Well {
		delete(w.queue, task.Link.ID)
		w.Done(task)
	} else {
		w.PutBack(task)
	}
	return pace
}

// Whatever happens in whatever order, hosts are paced, no link is out twice, and every link is fetched in the end.
func TestPoliteAndComplete(t *testing.T) {
	hosts := []string{"a.test", "www.a.test", "x.a.test", "c.test"}
	rapid.Check(t, func(t *rapid.T) {
		options := frontier.Options{
			Delay:   rapid.SampledFrom([]time.Duration{0, time.Second}).Draw(t, "delay"),
			PerHost: rapid.IntRange(1, 3).Draw(t, "per host"),
			Window:  rapid.IntRange(1, 60).Draw(t, "window"),
		}
		w, demand := newWorld(options, hosts...), frontier.Demand{Choosy: rapid.Bool().Draw(t, "choosy")}
		var out []*frontier.Task
		allowed := map[string]time.Time{}
		begin := func() bool {
			task := w.next(demand)
			if task == nil {
				return false
			}
			if _, queued := w.queue[task.Link.ID]; !queued || w.now.Before(allowed[task.Host]) {
				t.Fatalf("%s began, queued: %v, %s early", task.Link.URL, queued, allowed[task.Host].Sub(w.now))
			}
			same := slices.DeleteFunc(slices.Clone(out), func(o *frontier.Task) bool { return o.Host != task.Host })
			if len(same) >= options.PerHost || slices.ContainsFunc(same, func(o *frontier.Task) bool { return o.Link.ID == task.Link.ID }) {
				t.Fatalf("%s began beside %d others", task.Link.URL, len(same))
			}
			out = append(out, task)
			return true
		}
		finish := func(i int, answer frontier.Answer) {
			if until := w.now.Add(max(options.Delay, answer.RetryAfter)); until.After(allowed[out[i].Host]) {
				allowed[out[i].Host] = until
			}
			w.finish(out[i], answer)
			out = slices.Delete(out, i, i+1)
		}
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				w.add(rapid.SampledFrom(hosts).Draw(t, "host"), rapid.SliceOfN(rapid.Float32Range(0.01, 1), 1, 40).Draw(t, "scores")...)
			},
			"begin": func(*rapid.T) { begin() },
			"finish": func(t *rapid.T) {
				if len(out) > 0 {
					answers := []frontier.Answer{{}, {}, {Health: frontier.Failing}, {Health: frontier.Busy, RetryAfter: 7 * time.Second}}
					finish(rapid.IntRange(0, len(out)-1).Draw(t, "task"), rapid.SampledFrom(answers).Draw(t, "answer"))
				}
			},
			"wait": func(t *rapid.T) {
				w.now = w.now.Add(time.Duration(rapid.IntRange(1, 3000).Draw(t, "ms")) * time.Millisecond)
			},
			"rescore": func(*rapid.T) { w.Rescore(subtractFrom(1.01)) },
			"move a host": func(*rapid.T) {
				for _, released := range w.ReleaseEvenly(1) {
					w.Hold(store.Host{Pace: released.Pace}, w.now)
				}
			},
		})
		for len(w.queue) > 0 {
			w.now = w.now.Add(2 * time.Hour)
			if !begin() && len(out) == 0 {
				t.Fatalf("%d links are queued, and none comes next", len(w.queue))
			}
			finish(0, frontier.Answer{})
		}
	})
}

func TestBestFirstThroughASmallWindow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(frontier.Options{PerHost: 1, Window: 10}, "a.test", "b.test")
		w.add("a.test", rapid.SliceOf(rapid.Float32Range(0.01, 1)).Draw(t, "a")...)
		w.add("b.test", rapid.SliceOf(rapid.Float32Range(0.01, 1)).Draw(t, "b")...)
		last := float32(1)
		for task := w.next(frontier.Demand{}); task != nil; task = w.next(frontier.Demand{}) {
			if task.Link.Score > last {
				t.Fatalf("%v came after %v", task.Link.Score, last)
			}
			last = task.Link.Score
			w.finish(task, frontier.Answer{})
		}
	})
}

func TestRescoreLiftsABuriedLink(t *testing.T) {
	w := newWorld(frontier.Options{PerHost: 1, Window: 100}, "a.test", "b.test")
	w.add("a.test", 0.9, 0.8)
	w.add("b.test", 0.7, 0.1)
	w.Rescore(subtractFrom(1))
	if task := w.Next(w.now, frontier.Demand{}); task.Link.ID != 4 {
		t.Errorf("%s came first", task.Link.URL)
	}
}

func TestADelayDoesNotPushTheBudgetOntoPoorLinks(t *testing.T) {
	fetched := func(demand frontier.Demand) map[string]int {
		w := newWorld(frontier.Options{Delay: time.Second, PerHost: 1, Window: 1000}, "good.test", "poor.test", "new.test")
		w.add("good.test", slices.Repeat([]float32{0.9}, 200)...)
		w.add("poor.test", slices.Repeat([]float32{0.2}, 200)...)
		w.add("new.test", slices.Repeat([]float32{0.1}, 200)...)
		counts := map[string]int{}
		for total := 0; total < 200; w.now = w.now.Add(100 * time.Millisecond) {
			if task := w.next(demand); task != nil {
				counts[task.Host]++
				total++
				w.finish(task, frontier.Answer{})
			}
		}
		return counts
	}
	choosy := fetched(frontier.Demand{Choosy: true})
	if choosy["good.test"] < 185 {
		t.Errorf("a choosy crawl should stay with the good host: %v", choosy)
	}
	if len(choosy) != 3 {
		t.Errorf("a choosy crawl should try every host: %v", choosy)
	}
	if counts := fetched(frontier.Demand{}); counts["good.test"] > 70 {
		t.Errorf("with no budget every host should be kept busy: %v", counts)
	}
}

func TestNoOneWaitsForASlowHost(t *testing.T) {
	choosy := frontier.Demand{Choosy: true}
	w := newWorld(frontier.Options{Delay: time.Second, PerHost: 1, Window: 100}, "good.test", "poor.test")
	w.add("good.test", 0.9, 0.9)
	w.add("poor.test", 0.2)
	stalled := w.next(choosy)
	if task := w.next(choosy); task != nil {
		t.Fatalf("%s went ahead of a far better link", task.Link.URL)
	}
	w.now = w.now.Add(3 * time.Second)
	if w.StopWaiting(stalled); w.next(choosy) == nil {
		t.Error("a stalled host holds up the rest")
	}
}

func TestPauses(t *testing.T) {
	failing := frontier.Answer{Health: frontier.Failing}
	for _, c := range []struct {
		name              string
		delay, crawlDelay time.Duration
		answers           []frontier.Answer
		want              time.Duration
	}{
		{"the delay", time.Second, 0, []frontier.Answer{{Elapsed: time.Millisecond}}, time.Second},
		{"a slow host", time.Second, 0, []frontier.Answer{{Elapsed: 4 * time.Second}}, 4 * time.Second},
		{"a slow host with no delay", 0, 0, []frontier.Answer{{Elapsed: 4 * time.Second}}, 0},
		{"Crawl-delay", 0, 9 * time.Second, []frontier.Answer{{}}, 9 * time.Second},
		{"Retry-After", 0, 0, []frontier.Answer{{Health: frontier.Busy, RetryAfter: 48 * time.Hour, MaxBackoff: time.Second}}, 48 * time.Hour},
		{"back-off", 0, 0, []frontier.Answer{failing, failing, failing}, 4 * time.Second},
		{"the longest back-off", 0, 0, slices.Repeat([]frontier.Answer{failing}, 80), time.Hour},
		{"a recovery", 0, 0, []frontier.Answer{failing, failing, {}}, 0},
		{"care after a busy answer", 0, 0, []frontier.Answer{{Health: frontier.Busy}, {}}, 250 * time.Millisecond},
	} {
		w := newWorld(frontier.Options{Delay: c.delay, PerHost: 1, Window: 100}, "a.test")
		w.add("a.test", 0.5)
		var pace store.Pace
		for _, answer := range c.answers {
			w.now = w.now.Add(100 * time.Hour)
			task := w.next(frontier.Demand{})
			w.SetDelay(task, c.crawlDelay)
			pace = w.finish(task, answer)
		}
		if got := pace.ReadyAt.Sub(w.now); got != c.want {
			t.Errorf("%s: a pause of %s, want %s", c.name, got, c.want)
		}
	}
}

func TestAnAbandonedHostIsGivenItsDelay(t *testing.T) {
	w := newWorld(frontier.Options{Delay: time.Second, PerHost: 1, Window: 100})
	w.Hold(store.Host{Pace: store.Pace{Host: "a.test", Delay: 3 * time.Second}, Abandoned: true}, w.now)
	w.add("a.test", 0.5)
	if at := w.NextReady(); at.Sub(w.now) != 3*time.Second {
		t.Errorf("it is asked after %s", at.Sub(w.now))
	}
}

func BenchmarkOfferAndTake(b *testing.B) {
	f, now := frontier.New(frontier.Options{PerHost: 1, Window: 50_000}), time.Now()
	urls := make([]string, 2000)
	for i := range urls {
		urls[i] = fmt.Sprintf("http://s%d.test/", i)
		f.Hold(store.Host{Pace: store.Pace{Host: extract.Host(urls[i])}}, now)
	}
	var id store.ID
	for b.Loop() {
		for range 20 {
			id++
			f.Offer(&store.Link{ID: id, URL: urls[id*7919%2000], Score: float32(id*104729%1000) / 1000})
		}
		f.Done(f.Next(now, frontier.Demand{}))
	}
}

// subtractFrom reverses the order of links.
func subtractFrom(top float32) func([]*store.Link) {
	return func(links []*store.Link) {
		for _, l := range links {
			l.Score = top - l.Score
		}
	}
}

func TestExploringGoesRoundTheSitesThatAreNearlyAsGood(t *testing.T) {
	scores := map[string]float32{"lead.test": 0.9, "second.test": 0.2, "third.test": 0.15, "hopeless.test": 0.01}
	w := newWorld(frontier.Options{PerHost: 1, Window: 100}, slices.Sorted(maps.Keys(scores))...)
	for _, host := range slices.Sorted(maps.Keys(scores)) {
		w.add(host, slices.Repeat([]float32{scores[host]}, 600)...)
	}
	counts := map[string]int{}
	for range 600 {
		task := w.next(frontier.Demand{Choosy: true})
		counts[task.Host]++
		w.finish(task, frontier.Answer{})
	}
	if counts["lead.test"] < 570 || counts["second.test"] <= counts["third.test"] || counts["third.test"] < 6 || counts["hopeless.test"] != 3 {
		t.Errorf("requests by host: %v", counts)
	}
}
