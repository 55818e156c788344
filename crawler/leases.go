package crawler

import (
	"context"
	"math"
	"time"

	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	maxHosts     = 4096 // held at once; past that, the worst make room for better ones
	hostsPerBeat = 256
	// An engine with idle workers asks for the hosts that it has just found links on, but no more often than this.
	eagerBeat = 2 * time.Millisecond
)

// leases is what the engine knows from its heartbeats.
type leases struct {
	store.Grant           // the last
	at          time.Time // when it was asked for
	unheld      float32   // the best link committed since then on a host that is not held
	idle        bool      // a worker found nothing to do
	reported    time.Time
}

func (e *engine) nextHeartbeat() time.Time {
	if e.leases.idle && (e.leases.unheld > 0 || len(e.leases.Hosts) == hostsPerBeat) {
		return e.leases.at.Add(eagerBeat)
	}
	return e.leases.at.Add(tick)
}

// keepUp renews the leases when that is due, and follows what has changed in the store.
func (e *engine) keepUp(ctx context.Context) error {
	now := time.Now()
	if now.Before(e.nextHeartbeat()) {
		return nil
	}
	last := e.leases.Grant
	if err := e.heartbeat(ctx, now); err != nil {
		return err
	}
	if e.totals.Noted != last.Totals.Noted {
		if err := e.readNotes(ctx); err != nil {
			return err
		}
	}
	if e.totals.Labelled != last.Totals.Labelled && last.Workers > 0 {
		if err := e.queueExamples(ctx, false); err != nil {
			return err
		}
	}
	if e.totals.Model > e.judge.model.Version() && !e.trainer.busy {
		model, err := learn.Load(ctx, e.store)
		if err != nil {
			return err
		}
		e.adopt(model.WithVectors(e.options.Goal.Vectors))
	}
	for j := range e.underWay {
		e.frontier.Watch(j.task, now)
	}
	e.report(now)
	return e.sweep(ctx)
}

func (e *engine) heartbeat(ctx context.Context, now time.Time) error {
	beat := store.Heartbeat{Worker: e.name, Release: e.spareHosts(now), Best: e.frontier.Best()}
	beat.Want = min(maxHosts-e.frontier.Hosts(), hostsPerBeat)
	grant, err := e.store.Heartbeat(ctx, beat)
	if err != nil {
		return err
	}
	if grant.Expired {
		e.frontier.ReleaseAll()
	}
	for _, host := range grant.Hosts {
		e.frontier.Hold(host, time.Now())
		e.countSite(extract.Site(host.Host), host.SitePages)
	}
	for _, host := range grant.Changed {
		e.frontier.Changed(host)
	}
	e.leases.Grant, e.leases.at, e.leases.unheld = grant, now, 0
	e.totals = grant.Totals
	return nil
}

// spareHosts gives up hosts with nothing to fetch, those beyond this worker's share, and the worst if better ones wait.
func (e *engine) spareHosts(now time.Time) []store.Release {
	if now.Sub(e.leases.reported) < tick {
		return nil
	}
	spare := e.frontier.ReleaseEmpty(now)
	switch surplus := e.frontier.HostsWithLinks() - e.leases.Share; {
	case e.leases.Workers > 1 && surplus > e.leases.Share/8:
		return append(spare, e.frontier.ReleaseEvenly(surplus)...)
	case e.frontier.Hosts() >= maxHosts && e.leases.Free > 0:
		return append(spare, e.frontier.ReleaseWorst(min(e.leases.Free, hostsPerBeat/4), e.leases.Best*betterByFar)...)
	}
	return spare
}

// betterByFar keeps hosts of about the same worth from changing places for ever.
const betterByFar = 0.9

// leave gives back every host with its pace, and records why the crawl stopped.
func (e *engine) leave(ctx context.Context, stop ending) error {
	grant, err := e.store.Heartbeat(ctx, store.Heartbeat{Worker: e.name, Release: e.frontier.ReleaseAll(), Leave: true})
	if err != nil {
		return err
	}
	e.totals = grant.Totals
	if others, err := e.store.Workers(ctx); err != nil || len(others) > 0 && stop.personal() {
		return err
	}
	return e.store.PutNote(ctx, store.NoteStop, []byte(stop.reason))
}

// pagesLeft is how many more pages this worker may have under way. Workers share what is left of the budget evenly.
func (e *engine) pagesLeft() int {
	left := math.MaxInt32
	if limit := e.options.MaxPages; limit > 0 {
		left = limit - e.totals.Pages
	}
	if limit := e.options.MaxRelevant; limit > 0 {
		left = min(left, limit-e.totals.Wanted)
	}
	workers := max(e.leases.Workers, 1)
	return (max(left, 0) + workers - 1) / workers
}
