package crawler

import (
	"context"
	"time"

	"github.com/forage/forage/store"
)

const (
	recentPages = 100
	rateWindow  = 10 * time.Second

	// A request has stalled once it has taken this many times as long as usual, within these bounds.
	usualTimes  = 3
	minPatience = 200 * time.Millisecond
	maxPatience = 2 * time.Second
)

// meter keeps the figures of this run.
type meter struct {
	pages, shells int
	reserved      int           // of those pages, the ones that are reserved against some use
	usual         time.Duration // that a request takes
	reported      time.Time

	began    time.Time // moved on by each pause
	pausedAt time.Time // zero while the crawl is not paused

	labelled int
	recent   []bool // whether each of the last labelled pages was wanted; at most recentPages

	samples []rateSample // of the crawl's page count, over the rate's window
}

type rateSample struct {
	at    time.Time
	pages int
}

func (m *meter) count(f *flight, page *store.Page) {
	m.pages++
	if f.visit.Response.Rendered == nil && f.outcome.Doc.IsShell() {
		m.shells++
	}
	if page.Reserved != 0 {
		m.reserved++
	}
	if f.job.MayAddPage() {
		m.note(page)
	}
}

func (m *meter) paused() bool { return !m.pausedAt.IsZero() }

func (m *meter) pause(paused bool) {
	switch {
	case paused && !m.paused():
		m.pausedAt = time.Now()
	case !paused && m.paused():
		m.began = m.began.Add(time.Since(m.pausedAt))
		m.pausedAt = time.Time{}
	}
}

// elapsed is how long the run has lasted, without its pauses.
func (m *meter) elapsed() time.Duration {
	if m.paused() {
		return m.pausedAt.Sub(m.began)
	}
	return time.Since(m.began)
}

// timeRequest moves the usual time a step toward that of a request, which makes it about their median.
func (m *meter) timeRequest(took time.Duration) {
	switch {
	case m.usual == 0:
		m.usual = max(took, time.Millisecond)
	case took > m.usual:
		m.usual += m.usual / 8
	case m.usual > time.Millisecond:
		m.usual -= m.usual / 9
	}
}

// patience is how long a request may take before others stop waiting for it.
func (m *meter) patience() time.Duration {
	if m.usual == 0 {
		return maxPatience
	}
	return min(max(usualTimes*m.usual, minPatience), maxPatience)
}

// resume takes up the recent pages of earlier runs, so that a crawl which stopped for them stays stopped.
// New seeds give it a fresh start.
func (m *meter) resume(ctx context.Context, crawl store.Records) error {
	counts, err := crawl.Counts(ctx)
	if err != nil || counts.Pending > 0 {
		return err
	}
	records, err := crawl.ScanPages(ctx, uint64(max(counts.LastPage-recentPages, 0)), recentPages, 0)
	for i := range records {
		m.note(&records[i].Page)
	}
	return err
}

func (m *meter) note(page *store.Page) {
	if page.Verdict.Label == "" {
		return
	}
	m.labelled++
	m.recent = append(m.last(recentPages-1), page.Verdict.Wanted && page.Repeat != store.ExactDuplicate)
}

func (m *meter) last(n int) []bool { return m.recent[max(len(m.recent)-n, 0):] }

// shareOfLast is the share of wanted pages among the last n, or among all if there are fewer.
func (m *meter) shareOfLast(n int) float64 {
	pages, wanted := m.last(n), 0
	for _, isWanted := range pages {
		if isWanted {
			wanted++
		}
	}
	return float64(wanted) / float64(max(len(pages), 1))
}

func (m *meter) rate(now time.Time, pages int) float64 {
	m.samples = append(m.samples, rateSample{now, pages})
	for len(m.samples) > 2 && now.Sub(m.samples[0].at) > rateWindow {
		m.samples = m.samples[1:]
	}
	first := m.samples[0]
	return float64(pages-first.pages) / max(now.Sub(first.at), tick).Seconds()
}

// report calls OnProgress, at most once a tick.
func (s *scheduler) report(now time.Time) {
	if now.Sub(s.meter.reported) < tick {
		return
	}
	s.meter.reported = now
	if s.options.OnProgress == nil {
		return
	}
	progress := Progress{Totals: s.totals, Rate: s.meter.rate(now, s.totals.Pages), Elapsed: s.meter.elapsed()}
	progress.Recent = s.meter.shareOfLast(recentPages)
	switch {
	case s.meter.paused():
		progress.Waiting = "paused"
	case s.network.Down:
		progress.Waiting = "waiting for the network"
	case !s.stuck.IsZero() && now.Sub(s.stuck) > 2*tick:
		progress.Waiting = "retrying hosts that fail"
	case !s.trainer.waiting.IsZero() && now.Sub(s.trainer.waiting) > time.Second:
		progress.Waiting = "training"
	}
	s.reporter.progress(progress)
}
