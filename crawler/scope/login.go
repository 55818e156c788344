package scope

import (
	"regexp"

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

var logIn = regexp.MustCompile(`(?i)(^|[^a-z]|user)(log|sign)[-_]?in(/|\.\w+)?$`)

// AsksForLogin reports whether a redirect sends a visitor from a page to a log-in form.
func AsksForLogin(from, to string) bool {
	return to != "" && logIn.MatchString(split(to).path) && !logIn.MatchString(split(from).path)
}
