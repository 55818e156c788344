package fetch

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/net/publicsuffix"
)

// A jar holds cookies in bounded memory: a standard jar for each of the sites
// used last, which starts afresh when its site overfills it. The user's cookies
// outlast both.
type jar struct {
	given map[string][]Cookie // by site; never changed

	mu    sync.Mutex
	sites *simplelru.LRU[string, *siteJar]
	kept  map[string]*siteJar // sites with given cookies
}

type siteJar struct {
	*cookiejar.Jar
	sizes map[cookieID]int // of what the site itself has set
	room  int              // in bytes
}

type cookieID struct{ host, domain, path, name string }

func newJar(given []Cookie) *jar {
	j := &jar{given: map[string][]Cookie{}, kept: map[string]*siteJar{}}
	j.sites, _ = simplelru.NewLRU[string, *siteJar](maxCookieSites, nil) // It fails only for a size below one.
	for _, c := range given {
		site := siteOf(c.Domain)
		j.given[site] = append(j.given[site], c)
	}
	return j
}

func (j *jar) hasGiven() bool { return len(j.given) > 0 }

// get returns the cookies for a URL; with strangersOnly, none for a site that the
// user gave cookies for.
func (j *jar) get(u *url.URL, strangersOnly bool) []*http.Cookie {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.sites.Len() == 0 && !j.hasGiven() {
		return nil
	}
	site := siteOf(u.Hostname())
	if strangersOnly && j.given[site] != nil {
		return nil
	}
	if s := j.find(site); s != nil {
		return s.Cookies(u)
	}
	return nil
}

// set stores a response's cookies, and reports whether it took any.
func (j *jar) set(u *url.URL, cookies []*http.Cookie) (took bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	site := siteOf(u.Hostname())
	for _, c := range cookies {
		id := idOf(u, c)
		size := len(id.host) + len(id.path) + len(c.Raw)
		if size > maxCookieBytes {
			continue
		}
		s := j.find(site)
		if s == nil || !s.hasRoom(id, size) {
			s = j.renew(site)
		}
		s.room -= size - s.sizes[id]
		s.sizes[id] = size
		s.SetCookies(u, []*http.Cookie{c})
		took = true
	}
	return took
}

// idOf tells cookies apart at least as finely as the standard jar does.
func idOf(u *url.URL, c *http.Cookie) cookieID {
	id := cookieID{domain: c.Domain, path: c.Path, name: c.Name}
	if id.domain == "" {
		id.host = u.Hostname()
	}
	if !strings.HasPrefix(id.path, "/") {
		id.path = u.Path[:strings.LastIndexByte(u.Path, '/')+1]
	}
	return id
}

func (s *siteJar) hasRoom(id cookieID, size int) bool {
	old, replaces := s.sizes[id]
	return (replaces || len(s.sizes) < maxSiteCookies) && size-old <= s.room
}

func (j *jar) find(site string) *siteJar {
	if j.given[site] == nil {
		s, _ := j.sites.Get(site)
		return s
	}
	if s := j.kept[site]; s != nil {
		return s
	}
	return j.renew(site)
}

func (j *jar) renew(site string) *siteJar {
	s := &siteJar{sizes: map[cookieID]int{}, room: maxSiteCookieBytes}
	s.Jar, _ = cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
	if j.given[site] == nil {
		j.sites.Add(site, s)
		return s
	}
	s.room = maxLoginCookieBytes
	for _, c := range j.given[site] {
		cookie := &http.Cookie{Name: c.Name, Value: c.Value, Path: c.Path, Secure: c.Secure, Expires: c.Expires}
		if c.Subdomains {
			cookie.Domain = c.Domain
		}
		s.SetCookies(&url.URL{Scheme: "https", Host: c.Domain, Path: "/"}, []*http.Cookie{cookie})
	}
	j.kept[site] = s
	return s
}
