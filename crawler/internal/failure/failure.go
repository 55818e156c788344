// Package failure says what the outcome of a request means for its link, its host and the network.
//
// Weigh is a pure function. Its rule is that a link is given up only for a fault of its own: while the host or the
// network may be to blame, the link stays queued and the host backs off.
package failure

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/store"
)

const (
	maxTries = 4 // for one page on a host that otherwise works
	// Once this many requests in a row have failed, the host is at fault and none of its links is given up.
	hostAtFault = 3
)

// Case is a request, and all that was known when it ended.
type Case struct {
	Job      *visit.Job
	Outcome  *visit.Outcome
	Host     frontier.Record // before the request
	Network  Network
	Pages    int // stored in the crawl
	LoggedIn bool
}

// Network tells a dead host from a dead network, to which every host looks dead.
type Network struct {
	LastAnswer time.Time
	Lost       string // the first host to stop connecting since then, of those that had answered before
	Down       bool   // a second one has, or the way out itself has failed
}

// Ruling is what a Case means.
type Ruling struct {
	Untouched bool // the link is as it was, and there is no visit to commit
	State     store.State
	Reason    store.Reason
	Gone      bool // the page that the link has is withdrawn
	Plain     bool // by an answer that sites seldom give by mistake

	Answer  frontier.Answer // for the host's pace
	Network Network
}

// Weigh rules on a case.
func Weigh(c Case) Ruling {
	out := c.Outcome
	r := Ruling{State: out.Visit.State, Reason: out.Visit.Reason, Network: c.Network}
	r.Answer = frontier.Answer{At: out.EndedAt, Elapsed: out.Response.Elapsed, Refusal: out.Refusal.Kind, Detour: c.isDetour()}
	if out.Err == nil {
		r.Network = Network{LastAnswer: out.EndedAt}
	}
	failure, failed := errors.AsType[*fetch.Error](out.Err)
	switch {
	case failed:
		r.weighError(c, failure)
	case out.Err != nil, out.Permit != nil && out.Permit.Rules == nil: // given up, or robots.txt is a redirect further on
		r.Untouched = true
		r.Answer.Health = frontier.Unknown
	case out.Permit != nil:
		r.Untouched = true
	case c.Host.ShutOut && out.Refusal.Kind == c.Host.Refusal:
		r.State, r.Reason = store.Queued, out.Refusal
		r.Answer.Health = frontier.Failing
		r.Answer.Trouble = out.Refusal
	case r.Reason == visit.CookieReason:
		r.Answer.Health = frontier.Unknown
	case r.State == store.Queued:
		r.weighStatus(c)
	}
	r.weighRevisit(c)
	return r
}

// isDetour reports whether no page was shown or refused.
func (c Case) isDetour() bool {
	link := c.Job.Link
	atTheWall := link.Hops > 0 && c.Host.Refusal == visit.ShutOutAt(link.URL)
	return c.Job.Kind == visit.Robots || c.Outcome.Visit.State == store.Redirected || atTheWall
}

// weighStatus rules on an answer that is an error which may pass.
func (r *Ruling) weighStatus(c Case) {
	response := &c.Outcome.Response
	trouble := cmp.Or(r.Reason, visit.StatusReason(response.Status))
	busy := response.RetryAfter > 0 || trouble == visit.SlowDownReason ||
		response.Status == http.StatusTooManyRequests || response.Status == http.StatusServiceUnavailable
	if c.Job.Kind == visit.Robots {
		trouble.Detail += " for robots.txt, which closes the site for now"
	}
	r.Answer.Trouble = trouble
	r.Answer.RetryAfter = response.RetryAfter
	r.Answer.Health = r.retry(c, busy)
	// Under a rate limit the best link is always the one that is asked for too soon, so it gets the turn after the pause.
	r.Answer.Again = busy && c.Host.Failures == 0 && c.Job.Link.Tries+1 >= maxTries
}

// weighError rules on a request that got no answer.
func (r *Ruling) weighError(c Case, failure *fetch.Error) {
	r.Answer.Trouble = store.Reason{Kind: failure.Kind, Detail: failure.Error()}
	giveUp := func(state store.State, health frontier.Health) {
		r.State, r.Reason = state, r.Answer.Trouble
		r.Answer.Health = health
	}
	unreachable := failure.Connect || failure.Blame == fetch.BlameNetwork || failure.Blame == fetch.BlameHost && !failure.Passing
	switch {
	case failure.Kind == fetch.KindPrivate:
		giveUp(store.Outside, frontier.Gone)
	case unreachable && c.isFinal(failure):
		giveUp(store.Failed, frontier.Gone)
	case unreachable:
		r.Untouched = true
		r.Answer.Health = frontier.Silent
		r.Network = c.suspect(failure)
	case failure.Passing, c.Job.Kind == visit.Robots && failure.Blame == fetch.BlamePage:
		r.Answer.Health = r.retry(c, false)
	default:
		giveUp(store.Failed, frontier.Well)
	}
}

// retry keeps a link queued after an error that may pass, unless the page alone has failed too often.
func (r *Ruling) retry(c Case, busy bool) frontier.Health {
	r.Reason = r.Answer.Trouble
	r.Untouched = c.Job.Kind == visit.Robots
	tries, failures := c.Job.Link.Tries, c.Host.Failures
	switch {
	case r.Untouched, tries == 0:
	case busy:
		if failures == 1 && tries >= maxTries {
			r.State = store.Failed
			return frontier.PageBusy
		}
	case failures < hostAtFault && tries+1 >= maxTries:
		r.State = store.Failed
		return frontier.Well
	case failures < hostAtFault:
		return frontier.PageAgain
	}
	if busy {
		return frontier.Busy
	}
	return frontier.Failing
}

// silentAlone reports whether the network has been up while the host was silent.
func (c Case) silentAlone() bool {
	return !c.Host.SilentSince.IsZero() && c.Network.LastAnswer.After(c.Host.SilentSince)
}

// isFinal reports whether it is safe to give a link up after a failure to connect, or to do so securely: the error says
// that it is final, and that cannot be the network's doing or would cost nothing if it were.
func (c Case) isFinal(failure *fetch.Error) bool {
	switch {
	case failure.Blame == fetch.BlameNetwork, c.Host.Answered:
		return false
	case failure.Passing && !c.Host.AnsweredOnce: // a host that answers on one scheme alone does not serve the other
		return false
	case c.Network.LastAnswer.IsZero():
		return c.Pages == 0 // seeds that failed are queued again by the next run
	}
	return c.Network.Lost == "" && (c.silentAlone() || !failure.Connect)
}

// suspect is the network's record after a host has failed to connect.
func (c Case) suspect(failure *fetch.Error) Network {
	n := c.Network
	switch {
	case !c.Host.Answered:
	case failure.Blame == fetch.BlameNetwork:
		n.Down = n.Down || !n.LastAnswer.IsZero()
	case !c.silentAlone():
		n.Lost = cmp.Or(n.Lost, c.Host.Name)
		n.Down = n.Down || n.Lost != c.Host.Name
	}
	return n
}
