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
	// Once this many pages in a row have been refused, the crawl is taken to be banned or logged out.
	shutOutAfter = 20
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
	answer := frontier.Answer{At: j.endedAt, Elapsed: j.response.Elapsed}
	answer.Refused = j.refused()
	var failure *fetch.Error
	switch {
	case errors.As(j.err, &failure):
		answer.Trouble = store.Reason{Kind: failure.Kind, Detail: failure.Error()}
		answer.Health = e.weighError(j, failure, answer.Trouble)
	case j.err != nil:
		answer.Health, j.untouched = frontier.Unasked, true
	case j.kind == robotsJob && j.rules != nil:
		e.robots.add(j, e.options.Sitemaps)
		e.frontier.SetDelay(j.task, j.rules.Delay)
		j.untouched = true
	case answer.Refused && (j.task.Refusals() >= shutOutAfter || j.task.Failures() >= hostAtFault):
		j.visit.State, answer.Trouble = store.Queued, j.visit.Reason
		answer.Health = frontier.Failing
	case j.visit.State == store.Queued && j.visit.Reason != cookieReason:
		answer.Trouble, answer.RetryAfter = statusReason(j.response.Status), j.response.RetryAfter
		busy := answer.RetryAfter > 0 || j.response.Status == http.StatusTooManyRequests || j.response.Status == http.StatusServiceUnavailable
		if j.kind == robotsJob {
			answer.Trouble.Detail += " for robots.txt, which closes the site for now"
		}
		answer.Health = j.retry(answer.Trouble, busy)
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

// refused reports whether a page failed because the site would not let the crawl in.
func (j *job) refused() bool {
	status := j.response.Status
	return j.visit.State == store.Failed && (status == http.StatusUnauthorized || status == http.StatusForbidden || j.visit.Reason == loginReason)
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
	pageAtFault := !j.untouched && tries > 0 && (failures == 0 || !busy && failures < hostAtFault)
	if pageAtFault && tries+1 >= maxTries {
		j.visit.State = store.Failed
	}
	switch {
	case busy:
		return frontier.Busy
	case j.visit.State == store.Failed:
		return frontier.Well
	case pageAtFault:
		return frontier.PageAgain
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
