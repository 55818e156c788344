package visit

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Sites turn a crawler away in many ways, and several of them look like pages.
var (
	LoginReason     = store.Reason{Kind: "login", Detail: "the site asks for a login; give a fresh one with --cookies"}
	gateReason      = store.Reason{Kind: "consent", Detail: "the site first asks for consent or a captcha; answer it in a browser, and give that browser's --cookies"}
	ChallengeReason = store.Reason{Kind: "challenge", Detail: "the site shows crawlers a challenge or a refusal in the page's place"}

	// NotFoundReason is that of a page that says that it does not exist.
	NotFoundReason = store.Reason{Kind: "not found", Detail: "it says that there is no such page, though its status says that there is"}
	// SlowDownReason is that of a page that is only a notice of a rate limit.
	SlowDownReason = store.Reason{Kind: "rate limit", Detail: "the site says that it gets too many requests"}
	// CookieReason is that of a link that is to be asked for again, with the cookie that it just set.
	CookieReason = store.Reason{Kind: "cookie", Detail: "the site set a cookie before it would show the page"}
)

// refusingStatuses say more of who asks than of the page. Firewalls use the last three for crawlers.
var refusingStatuses = []int{
	http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusUnavailableForLegalReasons,
	http.StatusNotAcceptable, http.StatusTeapot, 999,
}

// KindRobots is the Reason.Kind of what robots.txt has closed.
const KindRobots = "robots.txt"

// shutOut is the kind of trouble of a host that turns every page away.
const shutOut = "shut out"

// ShutOutAt is the kind of trouble of a host that sends every page to one address.
func ShutOutAt(url string) string { return shutOut + " at " + url }

// meetsWall settles a job whose status and headers show that it was turned away.
func (a *attempt) meetsWall() bool {
	link, response := a.Link, &a.out.Response
	var reason store.Reason
	switch {
	case Passing(response):
		return false
	case response.Status == http.StatusAccepted, response.Header.Get("Cf-Mitigated") == "challenge":
		reason = ChallengeReason
	case response.Status/100 == 2 && link.Hops > 0 && scope.IsGate(link.URL):
		reason = gateReason
	case a.asksForLogin():
		reason = LoginReason
	default:
		return false
	}
	a.settle(store.Failed, reason)
	return true
}

// asksForLogin reports whether a page redirects to a log-in form. One with a query is another address for each page.
// One without costs a single request, and is told from a page that has moved only where the user needs to know.
func (a *attempt) asksForLogin() bool {
	link, to := a.Link, a.out.Response.Location
	return scope.AsksForLogin(link.URL, to) &&
		(strings.Contains(to, "?") || (link.Seed || a.options.LoggedIn) && !Permanent(a.out.Response.Status))
}

// WantedLogin reports whether a link that brought no page may bring one to a crawl with a fresh login. Sites send
// those without one to a form, or home.
func WantedLogin(link *store.Link) bool {
	if link.State == store.Redirected {
		return scope.AsksForLogin(link.URL, link.Target) || scope.HasWayBack(link.Target) || scope.SendsHome(link.URL, link.Target)
	}
	kind := link.Reason.Kind
	byStatus := slices.ContainsFunc(refusingStatuses, func(status int) bool { return StatusReason(status).Kind == kind })
	return !scope.IsGate(link.URL) && (byStatus || kind == LoginReason.Kind || kind == ChallengeReason.Kind)
}

// Permanent reports whether a status is that of a redirect for good.
func Permanent(status int) bool {
	return status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
}

// readsAsWall settles a job whose page is only a firewall's notice, or a form for consent that a redirect led to, though
// its status says that all is well.
func (a *attempt) readsAsWall(doc *extract.Doc) bool {
	if a.Link.Hops > 0 && scope.HasWayBack(a.Link.URL) && doc.AsksForConsent() {
		a.settle(store.Failed, gateReason)
		return true
	}
	const maxNotice = 600
	if len(doc.Text) > maxNotice || refreshOf(doc) != "" && refreshOf(doc) != doc.URL {
		return false
	}
	switch strings.ToLower(strings.TrimFunc(doc.Title, func(r rune) bool { return !unicode.IsLetter(r) })) {
	case "too many requests", "rate limit exceeded":
		a.out.Visit.Reason = SlowDownReason
	case "access denied", "request rejected", "just a moment", "one moment, please", "checking your browser", "client challenge",
		"pardon our interruption", "are you a robot", "robot check", "human verification", "verify you are human":
		a.settle(store.Failed, ChallengeReason)
	default:
		return false
	}
	return true
}

var namesNotFound = regexp.MustCompile(`(?i)404|not[-_]?found`)

// refusal says how a job was turned away, if it was, as the trouble of a host that does so with every page.
func (a *attempt) refusal() store.Reason {
	visit, status, loggedIn := &a.out.Visit, a.out.Response.Status, a.options.LoggedIn
	switch {
	case a.out.Err != nil, visit.Reason == LoginReason && !loggedIn: // a stranger has no session to lose
	case visit.State == store.Failed:
		if reason := visit.Reason; slices.Contains(refusingStatuses, status) ||
			reason == LoginReason || reason == gateReason || reason == ChallengeReason {
			return store.Reason{Kind: shutOut, Detail: reason.Detail}
		}
	case visit.State != store.Redirected || Permanent(status) || namesNotFound.MatchString(visit.Target):
	case scope.IsGate(visit.Target):
		return store.Reason{Kind: shutOut, Detail: gateReason.Detail}
	case loggedIn || visit.Target != Origin(visit.Target)+"/" && !scope.AsksForLogin(visit.URL, visit.Target): // sites send their retired pages home
		return store.Reason{Kind: ShutOutAt(visit.Target), Detail: "every page redirects to " + visit.Target}
	}
	return store.Reason{}
}
