package crawler

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/frontier"
	"github.com/forage/forage/store"
)

const (
	maxTries = 4 // for one page on a host that otherwise works
	// Once this many requests in a row have failed, the host is at fault and none of its links is given up.
	hostAtFault = 3
	// With nothing else to do, a crawl backs off no further than this, so that it notices a recovery.
	idleBackoff = 20 * time.Second
)

// passing reports whether an answer is an error that may pass.
func passing(response *fetch.Response) bool {
	switch response.Status {
	case http.StatusForbidden: // as some rate limits answer
		return response.RetryAfter > 0
	case http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported:
		return false
	}
	return response.Status/100 == 5
}

// end takes a job back from its worker, decides what its failure means if it failed, and sets its host's pace.
func (e *engine) end(j *job) {
	delete(e.underWay, j)
	refusal := e.refusal(j)
	answer := frontier.Answer{At: j.endedAt, Elapsed: j.response.Elapsed, Refusal: refusal.Kind}
	answer.Detour = j.kind == robotsJob || j.visit.State == store.Redirected || j.task.Link.Hops > 0 && j.task.Refusal() == shutOutAt(j.visit.URL)
	var failure *fetch.Error
	switch {
	case errors.As(j.err, &failure):
		answer.Trouble = store.Reason{Kind: failure.Kind, Detail: failure.Error()}
		answer.Health = e.weighError(j, failure, answer.Trouble)
	case j.err != nil, j.permit != nil && j.permit.rules == nil:
		answer.Health, j.untouched = frontier.Unknown, true
	case j.permit != nil:
		e.frontier.SetDelay(j.task, j.permit.rules.Delay)
		if _, own := ownerOf(j.permit.url); own {
			e.frontier.SetLenderDelay(j.task, j.permit.rules.Delay)
		}
		j.untouched = true
	case j.task.ShutOut(refusal.Kind):
		j.visit.State, j.visit.Reason, j.visit.Target = store.Queued, refusal, ""
		answer.Health, answer.Trouble = frontier.Failing, refusal
	case j.visit.Reason == cookieReason:
		answer.Health = frontier.Unknown
	case j.visit.State == store.Queued:
		answer.Trouble, answer.RetryAfter = cmp.Or(j.visit.Reason, statusReason(j.response.Status)), j.response.RetryAfter
		busy := answer.RetryAfter > 0 || answer.Trouble == slowDownReason ||
			j.response.Status == http.StatusTooManyRequests || j.response.Status == http.StatusServiceUnavailable
		if j.kind == robotsJob {
			answer.Trouble.Detail += " for robots.txt, which closes the site for now"
		}
		answer.Health = j.retry(answer.Trouble, busy)
		// Under a rate limit the best link is always the one that is asked for too soon, so it gets the turn after the pause.
		answer.Again = busy && j.task.Failures() == 0 && j.task.Link.Tries+1 >= maxTries
	}
	if j.err == nil {
		e.network.answered(j.endedAt)
	}
	if !e.stuck.IsZero() || e.network.down() {
		answer.MaxBackoff = idleBackoff
	}
	j.pace = e.frontier.End(j.task, answer)
	e.ended = append(e.ended, j)
}

func (e *engine) weighError(j *job, failure *fetch.Error, reason store.Reason) frontier.Health {
	switch {
	case failure.Kind == fetch.KindPrivate:
		j.visit.State, j.visit.Reason = store.Outside, reason
		return frontier.Gone
	case failure.Connect, failure.Blame == fetch.BlameNetwork, failure.Blame == fetch.BlameHost && !failure.Passing:
		if !e.network.condemns(j, failure, e.totals.Pages) {
			j.untouched = true
			return frontier.Silent
		}
		j.visit.State, j.visit.Reason = store.Failed, reason
		return frontier.Gone
	case failure.Passing, j.kind == robotsJob && failure.Blame == fetch.BlamePage:
		return j.retry(reason, false)
	}
	j.visit.State, j.visit.Reason = store.Failed, reason
	return frontier.Well
}

// retry keeps a link queued after an error that may pass, unless the page alone has failed too often.
func (j *job) retry(reason store.Reason, busy bool) frontier.Health {
	j.visit.Reason, j.untouched = reason, j.kind == robotsJob
	tries, failures := j.task.Link.Tries, j.task.Failures()
	switch {
	case j.untouched, tries == 0:
	case busy:
		if failures == 1 && tries >= maxTries {
			j.visit.State = store.Failed
			return frontier.PageBusy
		}
	case failures < hostAtFault && tries+1 >= maxTries:
		j.visit.State = store.Failed
		return frontier.Well
	case failures < hostAtFault:
		return frontier.PageAgain
	}
	if busy {
		return frontier.Busy
	}
	return frontier.Failing
}

// network tells a dead host from a dead network, to which every host looks dead.
type network struct {
	lastAnswer time.Time
	lost       string // the first host to stop connecting since then, of those that had answered before
	suspect    bool   // a second one has, or the way out itself has failed
}

func (n *network) answered(at time.Time) { *n = network{lastAnswer: at} }

func (n *network) down() bool { return n.suspect }

// condemns notes a failure to connect, or to do so securely, and reports whether it is safe to give the link up: the
// error says that it is final, and that cannot be the network's doing or would cost nothing if it were.
func (n *network) condemns(j *job, failure *fetch.Error, pages int) bool {
	everAnswered, since := !n.lastAnswer.IsZero(), j.task.SilentSince()
	alone := !since.IsZero() && n.lastAnswer.After(since) // the network has been up while this host was silent
	switch {
	case failure.Blame == fetch.BlameNetwork:
		n.suspect = n.suspect || everAnswered && j.task.Answered()
		return false
	case j.task.Answered():
		if !alone {
			n.lost = cmp.Or(n.lost, j.task.Host)
			n.suspect = n.suspect || n.lost != j.task.Host
		}
		return false
	case failure.Passing && !j.task.HostAnswered(): // a host that answers on one scheme alone does not serve the other
		return false
	case !everAnswered:
		return pages == 0 // seeds that failed are queued again by the next run
	}
	return n.lost == "" && (alone || !failure.Connect)
}
