package fetch

import (
	"cmp"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/net/publicsuffix"

	"github.com/forage/forage/crawler/internal/cache"
	"github.com/forage/forage/extract"
)

// A jar holds cookies in bounded memory: a standard jar for each of the sites used last. A site that overfills its own
// loses the cookies that are least likely to hold its session. The user's cookies, and their renewals, are never lost.
type jar struct {
	given map[string][]Cookie // by site; never changed

	mu    sync.Mutex
	sites *simplelru.LRU[string, *siteJar]
	kept  map[string]*siteJar // sites with given cookies
}

type siteJar struct {
	*cookiejar.Jar
	held  map[cookieID]heldCookie // since the standard jar cannot list them
	clock int                     // counts the cookies that the site has set

	// What is left for the site's own cookies.
	places, room int
}

type cookieID struct {
	domain, path, name string
	subdomains         bool
}

type heldCookie struct {
	Cookie
	given bool // by the user
	early bool // among the first that the site set, as that of a session mostly is
	setAt int  // by the jar's clock
}

// worth ranks a cookie for eviction. Of equals, the one that was set longest ago goes first.
func (c heldCookie) worth(now time.Time) int {
	switch {
	case c.expired(now):
		return 0
	case c.early:
		return 3
	case c.HTTPOnly:
		return 2
	}
	return 1
}

func (c Cookie) expired(now time.Time) bool { return !c.Expires.IsZero() && !c.Expires.After(now) }

func (c Cookie) size() int { return len(c.Domain) + len(c.Path) + len(c.Name) + len(c.Value) }

func newJar(given []Cookie) *jar {
	j := &jar{given: map[string][]Cookie{}, sites: cache.LRU[string, *siteJar](maxCookieSites), kept: map[string]*siteJar{}}
	for _, c := range given {
		site := extract.Site(c.Domain)
		j.given[site] = append(j.given[site], c)
	}
	return j
}

// logsIn reports whether the user gave cookies for a URL's site.
func (j *jar) logsIn(u *url.URL) bool {
	return len(j.given) > 0 && j.given[extract.Site(u.Hostname())] != nil
}

// get returns the cookies to send to a URL.
func (j *jar) get(u *url.URL) []*http.Cookie {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.sites.Len() == 0 && len(j.given) == 0 {
		return nil
	}
	if s := j.find(extract.Site(u.Hostname())); s != nil {
		return s.Cookies(u)
	}
	return nil
}

// readable returns the cookies of a URL's site that a browser would let scripts read.
func (j *jar) readable(u *url.URL) []Cookie {
	j.mu.Lock()
	defer j.mu.Unlock()
	var cookies []Cookie
	if s := j.find(extract.Site(u.Hostname())); s != nil {
		for _, c := range s.held {
			if !c.HTTPOnly && !c.expired(time.Now()) {
				cookies = append(cookies, c.Cookie)
			}
		}
	}
	return cookies
}

// set stores cookies, and reports whether it took any.
func (j *jar) set(cookies ...Cookie) (took bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range cookies {
		if c.size() > maxCookieBytes {
			continue
		}
		site := extract.Site(c.Domain)
		s := j.find(site)
		if s == nil {
			s = j.open(site)
		}
		s.put(c)
		took = true
	}
	return took
}

func (c Cookie) id() cookieID { return cookieID{c.Domain, c.Path, c.Name, c.Subdomains} }

// put takes a cookie from the site.
func (s *siteJar) put(c Cookie) {
	old, renewed := s.held[c.id()]
	s.clock++
	held := heldCookie{Cookie: c, given: old.given, early: old.early || s.clock <= earlyCookies && c.size() <= maxEarlyBytes, setAt: s.clock}
	if !held.given {
		if renewed {
			s.forget(old)
		}
		if c.expired(time.Now()) {
			s.remove(c)
			return
		}
		s.makeRoom(c.size())
		s.places--
		s.room -= c.size()
	}
	s.held[c.id()] = held
	s.store(c)
}

// makeRoom evicts the site's own cookies until one more fits.
func (s *siteJar) makeRoom(size int) {
	if s.places > 0 && s.room >= size {
		return
	}
	now := time.Now()
	own := slices.DeleteFunc(slices.Collect(maps.Values(s.held)), func(c heldCookie) bool { return c.given })
	slices.SortFunc(own, func(a, b heldCookie) int { return cmp.Or(a.worth(now)-b.worth(now), a.setAt-b.setAt) })
	for _, c := range own {
		if s.places > 0 && s.room >= size {
			return
		}
		s.forget(c)
		s.remove(c.Cookie)
	}
}

func (s *siteJar) forget(c heldCookie) {
	delete(s.held, c.id())
	s.places++
	s.room += c.size()
}

// remove takes a cookie out of the standard jar, which drops one that is set to have expired.
func (s *siteJar) remove(c Cookie) {
	c.Expires = time.Unix(1, 0)
	s.store(c)
}

func (s *siteJar) store(c Cookie) {
	cookie := &http.Cookie{Name: c.Name, Value: c.Value, Path: c.Path, Secure: c.Secure, Expires: c.Expires}
	if c.Subdomains {
		cookie.Domain = c.Domain
	}
	s.SetCookies(c.origin(), []*http.Cookie{cookie})
}

// origin is a URL that may set the cookie.
func (c Cookie) origin() *url.URL {
	u := &url.URL{Scheme: "http", Host: c.Domain, Path: "/"}
	if c.Secure {
		u.Scheme = "https"
	}
	if strings.Contains(c.Domain, ":") {
		u.Host = "[" + c.Domain + "]"
	}
	return u
}

func (j *jar) find(site string) *siteJar {
	if j.given[site] == nil {
		s, _ := j.sites.Get(site)
		return s
	}
	if s := j.kept[site]; s != nil {
		return s
	}
	return j.open(site)
}

func (j *jar) open(site string) *siteJar {
	s := &siteJar{held: map[cookieID]heldCookie{}, places: maxSiteCookies, room: maxSiteCookieBytes}
	s.Jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	if j.given[site] == nil {
		j.sites.Add(site, s)
		return s
	}
	for _, c := range j.given[site] {
		s.held[c.id()] = heldCookie{Cookie: c, given: true}
		s.store(c)
		s.room = max(s.room-c.size(), maxCookieBytes)
	}
	j.kept[site] = s
	return s
}

// parseSetCookie reads a Set-Cookie line from a URL as RFC 6265, section 5, tells clients to. net/http holds the name,
// the value and the date to the stricter grammar for servers, and so is left only the other attributes.
func parseSetCookie(line string, from *url.URL, now time.Time) (Cookie, bool) {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, hasValue := strings.Cut(pair, "=")
	c := Cookie{Name: strings.Trim(name, " \t"), Value: strings.Trim(value, " \t"), Domain: strings.ToLower(from.Hostname())}
	parsed, err := http.ParseSetCookie("n=v;" + spacedEquals.ReplaceAllString(attributes, "="))
	if err != nil || !hasValue || c.Name == "" || !httpguts.ValidHeaderFieldValue(pair) {
		return Cookie{}, false
	}
	c.Secure, c.HTTPOnly = parsed.Secure, parsed.HttpOnly

	if domain := strings.ToLower(strings.TrimPrefix(parsed.Domain, ".")); domain != "" {
		if domain != c.Domain && (!strings.HasSuffix(c.Domain, "."+domain) || extract.Site(domain) != extract.Site(c.Domain)) {
			return Cookie{}, false
		}
		c.Domain, c.Subdomains = domain, true
	}
	c.Path = parsed.Path
	if !strings.HasPrefix(c.Path, "/") {
		c.Path = cmp.Or(from.Path[:max(strings.LastIndexByte(from.Path, '/'), 0)], "/")
	}
	c.Expires = cookieDate(parsed.RawExpires)
	if parsed.MaxAge != 0 {
		c.Expires = now.Add(time.Duration(min(parsed.MaxAge, maxCookieSeconds)) * time.Second)
	}
	return c, true
}

var (
	spacedEquals = regexp.MustCompile(`[ \t]*=[ \t]*`)
	dateToken    = regexp.MustCompile(`[0-9A-Za-z:]+`)
)

// cookieDate finds a date's time, day, month and year in any order and among any other words, as RFC 6265, section
// 5.1.1, does. It is zero if one is missing.
func cookieDate(text string) time.Time {
	var clock, day, month, year string
	reads := func(layout, token string) bool {
		_, err := time.Parse(layout, token)
		return err == nil
	}
	for _, token := range dateToken.FindAllString(text, -1) {
		switch {
		case clock == "" && reads("15:4:5", token):
			clock = token
		case day == "" && reads("2", token):
			day = token
		case month == "" && len(token) >= 3 && reads("Jan", token[:3]):
			month = token[:3]
		case year == "" && (reads("2006", token) || reads("06", token)):
			year = token
		}
	}
	layout := "15:4:5 2 Jan 2006"
	if len(year) == 2 {
		layout = "15:4:5 2 Jan 06"
	}
	date, _ := time.Parse(layout, strings.Join([]string{clock, day, month, year}, " "))
	return date
}
