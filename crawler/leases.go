package crawler

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/store"
)

const (
	maxHosts     = 4096 // held at once; past that, the worst make room for better ones
	hostsPerBeat = 256
	// With idle workers, the hosts that links were just found on are asked for at once, but no more often than this.
	eagerBeat = 2 * time.Millisecond
	// Workers tell each other this often which servers they ask, and so keep one pace with each.
	shareEvery = 500 * time.Millisecond
	// A store is far away if even its quickest heartbeat took this long.
	farStore = 10 * time.Millisecond
	// betterByFar keeps hosts of about the same worth from changing places for ever.
	betterByFar = 0.9
)

// leaser keeps this worker's hosts, by heartbeats that wait for no other stage.
type leaser struct {
	background[beat]
	store store.Store
	name  string

	store.Grant               // the last
	at          time.Time     // when it was asked for
	spared      time.Time     // when hosts were last given back
	quickest    time.Duration // of the heartbeats
	beats       int
	told        time.Time // when the other workers were last told which servers this one asks

	idle  bool    // a worker found nothing to do
	found float32 // the best link committed on a host that is not held, since the last heartbeat began
	asked float32 // likewise before that, while the heartbeat is under way

	overtaken bool // a commit has ended during the heartbeat under way, and its totals may be the newer
	owed      int  // heartbeats that must end before the totals are known to be up to date
}

// beat is a heartbeat's answer.
type beat struct {
	store.Grant
	at     time.Time
	took   time.Duration
	others [][]byte // the servers that each other worker asks; nil if they were not read
}

func newLeaser(crawl store.Store) *leaser {
	machine, _ := os.Hostname() // only for people to read
	return &leaser{store: crawl, name: fmt.Sprintf("%s/%d/%.4s", machine, os.Getpid(), rand.Text()), owed: 1}
}

// beat starts a heartbeat if one is due, and says when to call again.
func (l *leaser) beat(ctx context.Context, hosts *frontier.Frontier, now time.Time) time.Time {
	if l.busy() {
		return now.Add(tick)
	}
	due := l.at.Add(tick)
	if l.owed > 0 || l.idle && (l.found > 0 || len(l.Hosts) == hostsPerBeat) {
		due = l.at.Add(eagerBeat)
	}
	if now.Before(due) {
		return due
	}
	request := store.Heartbeat{Worker: l.name, Release: l.spareHosts(hosts, now), Best: hosts.Best()}
	request.Want = min(maxHosts-hosts.Hosts(), hostsPerBeat)
	l.asked, l.found = l.found, 0
	l.overtaken = false
	if l.Workers > 1 && now.Sub(l.told) >= shareEvery {
		l.told = now
		request.Servers = hosts.Servers()
	}
	// It keeps to the outer context: a heartbeat that was abandoned might take hosts after the worker has left.
	l.start(ctx, func(context.Context) (b beat, err error) {
		b.at = now
		b.Grant, err = l.store.Heartbeat(ctx, request)
		b.took = time.Since(now)
		if err == nil && request.Servers != nil {
			b.others, err = l.othersServers(ctx)
		}
		return b, err
	})
	return now.Add(tick)
}

func (l *leaser) othersServers(ctx context.Context) ([][]byte, error) {
	workers, err := l.store.Workers(ctx)
	lists := [][]byte{}
	for _, w := range workers {
		if w.Name != l.name {
			lists = append(lists, w.Servers)
		}
	}
	return lists, err
}

// spareHosts gives up hosts with nothing to fetch, those beyond this worker's share, and the worst if better ones wait.
func (l *leaser) spareHosts(hosts *frontier.Frontier, now time.Time) []store.Release {
	if now.Sub(l.spared) < tick {
		return nil
	}
	l.spared = now
	spare := hosts.ReleaseEmpty(now)
	switch surplus := hosts.HostsWithLinks() - l.Share; {
	case l.Workers > 1 && surplus > l.Share/8:
		return append(spare, hosts.ReleaseEvenly(surplus)...)
	case hosts.Hosts() >= maxHosts && l.Free > 0:
		return append(spare, hosts.ReleaseWorst(min(l.Free, hostsPerBeat/4), l.Best*betterByFar)...)
	}
	return spare
}

// granted gives the frontier its hosts, and reports whether the beat's totals are the newest known.
func (l *leaser) granted(b beat, hosts *frontier.Frontier) (fresh bool) {
	if b.Expired {
		hosts.ReleaseAll()
	}
	if b.others != nil || b.Workers == 1 {
		hosts.ShareServers(b.others)
	}
	for _, host := range b.Hosts {
		hosts.Hold(host, time.Now())
	}
	for _, host := range b.Changed {
		hosts.Changed(host)
	}
	for _, twin := range b.Twins {
		hosts.HeedTwin(twin, time.Now())
	}
	if l.beats == 0 || b.took < l.quickest {
		l.quickest = b.took
	}
	l.beats++
	l.Grant = b.Grant
	l.at = b.at
	l.asked = 0
	if !l.overtaken {
		l.owed = max(l.owed-1, 0)
	}
	return !l.overtaken
}

// outdate notes that the store has just changed in a way that only a new heartbeat will show.
func (l *leaser) outdate() {
	l.owed = 1
	if l.busy() {
		l.owed++
	}
}

// overtake notes that a commit has brought newer totals than the heartbeat under way may.
func (l *leaser) overtake() { l.overtaken = true }

// noteUnheld notes the score of a link that was queued on a host which this worker does not hold.
func (l *leaser) noteUnheld(score float32) { l.found = max(l.found, score) }

// noteIdle says whether a worker has found nothing to do, and so more hosts are wanted at once.
func (l *leaser) noteIdle(idle bool) { l.idle = idle }

func (l *leaser) outdated() bool { return l.owed > 0 }

// valid reports whether the leases surely hold. If the process was held up, its hosts may be another's by now.
func (l *leaser) valid(now time.Time) bool { return now.Sub(l.at) <= store.LeaseTerm/2 }

// far goes by several heartbeats, since the first ones set up connections.
func (l *leaser) far() bool { return l.beats >= 5 && l.quickest >= farStore }

func (l *leaser) workers() int { return max(l.Workers, 1) }

// unleased is the best link that this worker has found on a host that it has yet to ask for.
func (l *leaser) unleased() float32 { return max(l.found, l.asked) }

// elsewhere is the best link on any host that this worker does not hold.
func (l *leaser) elsewhere() float32 { return max(l.Best, l.unleased()) }

// takeMail reports, once, whether other workers have found links for this one to merge.
func (l *leaser) takeMail() bool {
	mail := l.Mail
	l.Mail = false
	return mail
}

// leave gives back every host with its pace, and records why the crawl stopped.
func (l *leaser) leave(ctx context.Context, hosts *frontier.Frontier, p *policy.Policy, stop ending) (store.Totals, error) {
	grant, err := l.store.Heartbeat(ctx, store.Heartbeat{Worker: l.name, Release: hosts.ReleaseAll(), Leave: true})
	if err != nil {
		return store.Totals{}, err
	}
	totals := grant.Totals
	if totals.Unmerged > 0 && p != nil {
		receipt, err := l.store.Commit(ctx, store.Batch{Worker: l.name}, p.Ranker(nil))
		if err != nil {
			return totals, err
		}
		totals = receipt.Totals
	}
	others, err := l.store.Workers(ctx)
	if err != nil || len(others) > 0 && stop.personal() {
		return totals, err
	}
	return totals, l.store.PutNote(ctx, store.NoteStop, []byte(stop.reason))
}
