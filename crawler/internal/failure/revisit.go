package failure

import (
	"errors"
	"net/http"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// weighRevisit rules on a stored page for which a visit brought none. It is gone if the site's word is plain, or is one
// that a site also gives by mistake; package outage then says whether to believe it. Any other fault leaves it as it was.
func (r *Ruling) weighRevisit(c Case) {
	if c.Job.Link.Seq == 0 || r.Untouched || r.State == store.Queued || r.State == store.Stored {
		return
	}
	plain, doubtful := c.withdrawal()
	r.Gone = plain || doubtful
	r.Plain = plain
}

func (c Case) withdrawal() (plain, doubtful bool) {
	out := c.Outcome
	v, status := &out.Visit, out.Response.Status
	if failure, failed := errors.AsType[*fetch.Error](out.Err); failed {
		return false, failure.Kind == fetch.KindNoSuchHost // isFinal has ruled the network out
	}
	switch {
	case v.Reason == visit.NotFoundReason, status == http.StatusNotFound, status == http.StatusUnavailableForLegalReasons:
		return false, true
	case v.State == store.File && readers.For(out.Response.FileType) != nil: // only this run does not read it
		return false, false
	case v.State == store.Withheld, v.State == store.File, status == http.StatusGone:
		return true, false
	case v.State == store.Redirected && (store.IDOf(v.Target) == v.ID || scope.IsGate(v.Target)):
		return false, false
	case v.State == store.Redirected && visit.Permanent(status):
		return true, false
	case c.LoggedIn: // the login may have lapsed, which is no word on the page
		return false, false
	}
	closed := v.Reason == visit.LoginReason || status == http.StatusUnauthorized || status == http.StatusForbidden
	return false, v.State == store.Redirected || closed && v.Reason != visit.ChallengeReason
}
