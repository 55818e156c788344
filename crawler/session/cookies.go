package session

import (
	"context"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
)

// readCookies logs in to the seeds' sites and to the hosts that the scope names. A browser exports the cookies of every
// site, and a link must not lead the crawl into the user's mail.
func (p *plan) readCookies(context.Context) error {
	path := p.Spec.Cookies
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	if err != nil && strings.Contains(path, "=") {
		return &SettingError{"cookies", ErrNotAFile} // and is not shown, since it may be the cookie itself
	}
	var cookies []fetch.Cookie
	if err == nil {
		defer file.Close()
		cookies, err = fetch.ReadCookies(file)
	}
	if err != nil {
		return FileError("cookies", path, err)
	}

	sites := map[string]bool{}
	for _, seed := range slices.Concat(p.Spec.Seeds, p.history.addedSeeds) {
		sites[siteOf(extract.Host(seed))] = true
	}
	rules := p.Spec.Scope
	logsIn := func(host string) bool { return sites[siteOf(host)] || rules.Names(host) }
	used, unused := map[string]bool{}, map[string]bool{}
	p.Options.Fetch.Cookies = slices.DeleteFunc(cookies, func(c fetch.Cookie) bool {
		meant := logsIn(c.Domain) || namedUnder(rules, c)
		if meant {
			used[siteOf(c.Domain)] = true
		} else {
			unused[siteOf(c.Domain)] = true
		}
		return !meant
	})
	p.Options.Fetch.LogsIn = logsIn
	p.Options.Scope.LoggedIn = true
	p.noteLogins(slices.Sorted(maps.Keys(used)), len(unused))
	return nil
}

// siteOf is a host's site, whatever its port: cookies know none.
func siteOf(host string) string {
	if strings.Count(host, ":") == 1 || strings.HasPrefix(host, "[") {
		host = (&url.URL{Host: host}).Hostname()
	}
	return extract.Site(host)
}

// namedUnder reports whether the rules name a host that a cookie of a wider domain, or of no port, is for.
func namedUnder(rules scope.Rules, c fetch.Cookie) bool {
	return slices.ContainsFunc(rules.AlsoHosts, func(pattern string) bool {
		name, _, _ := strings.Cut(strings.ToLower(pattern), ":")
		return name == c.Domain || c.Subdomains && strings.HasSuffix(name, "."+c.Domain)
	})
}

func (p *plan) noteLogins(sites []string, others int) {
	const most = 10
	switch {
	case len(sites) == 0:
		p.note("the cookies log in nowhere: none is for a seed's site, or for a host that the scope names")
	case len(sites) > most:
		p.note("the cookies log in to %s and %d more", strings.Join(sites[:most], ", "), len(sites)-most)
	default:
		p.note("the cookies log in to %s", strings.Join(sites, ", "))
	}
	if len(sites) > 0 && others > 0 {
		p.note("those for any other site are not sent (the file has %d)", others)
	}
}
