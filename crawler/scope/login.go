package scope

import (
	"regexp"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

var (
	// logOut must not begin or end inside a word: /catalog-outlet and /design-office are ordinary pages.
	logOut = regexp.MustCompile(`(?i)(^|[^a-z]|user|do)((log|sign)(|[-_+. ]|%20)(out|off)|abmelden|ausloggen|d(e|é|%C3%A9)connexion|` +
		`cerrar[-_ ]?sesi(o|ó|%C3%B3)n|uitloggen|sessions?[/_-](destroy|end))($|[^a-z])`)
	logOutReason = store.Reason{Kind: "log-out", Detail: "following it would end the session that the crawl was given"}
)

// maxLogOutAnchor tells a log-out button from a sentence about logging out.
const maxLogOutAnchor = 40

func saysLogOut(r store.Referral) bool {
	return len(r.Source.Anchor) <= maxLogOutAnchor && logOut.MatchString(r.Source.Anchor)
}

var (
	logIn = regexp.MustCompile(`(?i)(^|[^a-z]|user)(log|sign)[-_]?in(/|\.\w+)?$`)
	// With these, CAS and OpenID Connect send a stranger straight back.
	silently = regexp.MustCompile(`(^|&)(gateway=true|prompt=none)(&|$)`)
	gate     = regexp.MustCompile(`(?i)consent|captcha`)
	wayBack  = regexp.MustCompile(`(?i)=(/|%2F|https?(:|%3A))`)
)

// AsksForLogin reports whether a redirect sends a visitor from a page to a log-in form.
func AsksForLogin(from, to string) bool {
	form := split(to)
	return to != "" && logIn.MatchString(form.path) && !logIn.MatchString(split(from).path) && !silently.MatchString(form.query)
}

// IsGate reports whether a redirect's target asks for consent or a captcha, on the way to another page.
func IsGate(url string) bool {
	return HasWayBack(url) && gate.MatchString(split(url).page)
}

// HasWayBack reports whether an address names a page to go on to.
func HasWayBack(url string) bool {
	a := split(url)
	return a.query != "" && wayBack.MatchString(a.query)
}

// namesHome finds the paths that are only another name for a site's home page.
var namesHome = regexp.MustCompile(`(?i)^(/[a-z]{2}([-_][a-z]{2,4})?)?(/(index|default|home|main|start|welcome)(\.\w+)?)?/?$`)

// SendsHome reports whether a redirect leads from a page to the home page of its site, as sites do for a page that they
// no longer have, or will not show.
func SendsHome(from, to string) bool {
	page, home := split(from), split(to)
	return home.path == "/" && home.query == "" && !namesHome.MatchString(page.path) &&
		withoutWWW(extract.Host(from)) == withoutWWW(extract.Host(to))
}
