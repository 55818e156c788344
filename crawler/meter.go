package crawler

import (
	"context"
	"time"

	"github.com/forage/forage/store"
)

const (
	recentPages = 100
	rateWindow  = 10 * time.Second
)

// meter keeps the figures of this run.
type meter struct {
	pages, shells, lostSeeds int

	recent       [recentPages]bool // whether each of the last labelled pages was wanted, as a ring
	labelled     int
	recentWanted int

	samples []rateSample // of the crawl's page count, over the rate's window
}

type rateSample struct {
	at    time.Time
	pages int
}

func (m *meter) count(j *job) {
	m.pages++
	if j.visit.Response.Rendered == nil && j.doc.IsShell() {
		m.shells++
	}
	if j.mayAddPage() {
		m.note(j.visit.Page)
	}
}

// resume takes up the recent pages of earlier runs, so that a crawl which stopped for them stays stopped.
// New seeds give it a fresh start.
func (m *meter) resume(ctx context.Context, crawl store.Records) error {
	counts, err := crawl.Counts(ctx)
	if err != nil || counts.Pending > 0 {
		return err
	}
	records, err := crawl.ScanPages(ctx, uint64(max(counts.Pages-recentPages, 0)), recentPages, 0)
	for i := range records {
		m.note(&records[i].Page)
	}
	return err
}

func (m *meter) note(page *store.Page) {
	if page.Verdict.Label == "" {
		return
	}
	slot := &m.recent[m.labelled%recentPages]
	if *slot {
		m.recentWanted--
	}
	if *slot = page.Verdict.Wanted && page.Repeat != store.ExactDuplicate; *slot {
		m.recentWanted++
	}
	m.labelled++
}

// recentShare is the share of wanted pages among the last ones, and whether there have been enough to go by.
func (m *meter) recentShare() (share float64, full bool) {
	return float64(m.recentWanted) / float64(min(max(m.labelled, 1), recentPages)), m.labelled >= recentPages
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
func (e *engine) report(now time.Time) {
	if now.Sub(e.leases.reported) < tick {
		return
	}
	e.leases.reported = now
	if e.options.OnProgress == nil {
		return
	}
	progress := Progress{Totals: e.totals, Rate: e.meter.rate(now, e.totals.Pages), Elapsed: now.Sub(e.began)}
	progress.Recent, _ = e.meter.recentShare()
	switch {
	case e.paused:
		progress.Waiting = "paused"
	case e.network.down():
		progress.Waiting = "waiting for the network"
	case !e.stuck.IsZero() && now.Sub(e.stuck) > 2*tick:
		progress.Waiting = "retrying hosts that fail"
	case !e.trainer.waiting.IsZero() && now.Sub(e.trainer.waiting) > time.Second:
		progress.Waiting = "training"
	}
	e.options.OnProgress(progress)
}
