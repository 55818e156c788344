package failure

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/store"
)

func TestWeigh(t *testing.T) {
	const untouched = store.Unknown
	earlier, later := time.Unix(100, 0), time.Unix(200, 0)
	answer := func(status int, state store.State) visit.Outcome {
		return visit.Outcome{Response: fetch.Response{Status: status}, Visit: store.Visit{State: state}}
	}
	fail := func(e fetch.Error) visit.Outcome {
		e.Err = errors.New("it failed")
		return visit.Outcome{Err: &e, Visit: store.Visit{State: store.Queued}}
	}
	refused := fail(fetch.Error{Kind: fetch.KindConnect, Blame: fetch.BlameHost, Connect: true, Passing: true})
	noSuchHost := fail(fetch.Error{Blame: fetch.BlameHost, Connect: true})
	forbidden := answer(403, store.Failed)
	forbidden.Refusal.Kind = "shut out"
	up := Network{LastAnswer: later}

	for _, tc := range []struct {
		name    string
		robots  bool
		tries   int
		outcome visit.Outcome
		host    frontier.Record
		network Network
		pages   int

		state  store.State
		health frontier.Health
		down   bool
	}{
		{name: "a page", outcome: answer(200, store.Stored), state: store.Stored},
		{name: "an answer ends an outage", outcome: answer(404, store.Failed), network: Network{Down: true}, state: store.Failed},
		{name: "a first 500", outcome: answer(500, store.Queued), state: store.Queued, health: frontier.Failing},
		{name: "a second 500", tries: 1, outcome: answer(500, store.Queued), state: store.Queued, health: frontier.PageAgain},
		{name: "a last 500", tries: 3, outcome: answer(500, store.Queued), state: store.Failed},
		{name: "a last 500 on a failing host", tries: 3, outcome: answer(500, store.Queued), host: frontier.Record{Failures: 3}, state: store.Queued, health: frontier.Failing},
		{name: "a rate limit", tries: 9, outcome: answer(429, store.Queued), state: store.Queued, health: frontier.Busy},
		{name: "a page that alone is always busy", tries: 4, outcome: answer(503, store.Queued), host: frontier.Record{Failures: 1}, state: store.Failed, health: frontier.PageBusy},
		{name: "robots.txt fails", robots: true, tries: 3, outcome: answer(500, store.Queued), state: untouched, health: frontier.Failing},
		{name: "one refusal", outcome: forbidden, state: store.Failed},
		{name: "a host that refuses all", outcome: forbidden, host: frontier.Record{Refusal: "shut out", ShutOut: true}, state: store.Queued, health: frontier.Failing},
		{name: "given up at a stop", outcome: visit.Outcome{Err: context.Canceled}, state: untouched, health: frontier.Unknown},
		{name: "a private address", outcome: fail(fetch.Error{Kind: fetch.KindPrivate}), state: store.Outside, health: frontier.Gone},
		{name: "a bad page", outcome: fail(fetch.Error{Blame: fetch.BlamePage}), state: store.Failed},
		{name: "a mistyped seed", outcome: noSuchHost, state: store.Failed, health: frontier.Gone},
		{name: "resumed offline", outcome: noSuchHost, pages: 10, state: untouched, health: frontier.Silent},
		{name: "no such host, the first time", outcome: noSuchHost, network: up, state: untouched, health: frontier.Silent},
		{name: "no such host, while others answer", outcome: noSuchHost, host: frontier.Record{SilentSince: earlier}, network: up, state: store.Failed, health: frontier.Gone},
		{name: "one host stops connecting", outcome: refused, host: frontier.Record{Name: "a", Answered: true}, network: up, state: untouched, health: frontier.Silent},
		{name: "a second host does", outcome: refused, host: frontier.Record{Name: "b", Answered: true}, network: Network{LastAnswer: later, Lost: "a"}, state: untouched, health: frontier.Silent, down: true},
		{name: "the proxy is lost", outcome: fail(fetch.Error{Blame: fetch.BlameNetwork}), host: frontier.Record{Answered: true}, network: up, state: untouched, health: frontier.Silent, down: true},
	} {
		job := &visit.Job{Kind: visit.Page, Link: &store.Link{Tries: tc.tries}}
		if tc.robots {
			job.Kind = visit.Robots
		}
		r := Weigh(Case{Job: job, Outcome: &tc.outcome, Host: tc.host, Network: tc.network, Pages: tc.pages})
		if r.Untouched {
			r.State = untouched
		}
		got, want := [...]any{r.State, r.Answer.Health, r.Network.Down}, [...]any{tc.state, tc.health, tc.down}
		if got != want {
			t.Errorf("%s: the state, the health and the outage are %v, want %v", tc.name, got, want)
		}
	}
}
