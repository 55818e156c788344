// Package scope decides which URLs belong to a crawl: those on its hosts, within its patterns and depth, that look like
// pages and not like traps. It gives the rule for each URL that it turns down.
package scope

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// The modes of a scope.
const (
	Web    = "web"    // anywhere
	Domain = "domain" // the seeds' registrable domains
	Host   = "host"   // the seeds' hosts, with or without www.
	Path   = "path"   // the seeds' folders, and all under them
)

// Rules is what the user said about where a crawl may go.
type Rules struct {
	Mode         string   // empty means Web
	Seeds        []string // normalised URLs
	Allow        []string // regular expressions; if there are any, a URL must match one
	Deny         []string
	AlsoHosts    []string // host names, in which * matches anything
	MaxDepth     *int
	MaxSitePages int  // the engine holds this one, since it takes counting
	LoggedIn     bool // log-out links are not followed
	NoPDF        bool // PDFs are listed as files, and not read
}

// Scope is Rules and Edits, compiled. It is immutable.
type Scope struct {
	rules       Rules
	edits       Edits
	seeds       []string
	stored      uint64 // a hash of the rules as they were stored
	allow, deny []*regexp.Regexp
	hosts       map[string]bool
	sites       map[string]bool
	folders     map[string]bool
	lastYear    int // the last in which a calendar may plausibly have something to say
}

// A RuleError is a mistake in one of the Rules.
type RuleError struct {
	Rule  string // "scope", "allow", "deny" or "also-host"
	Value string
	Err   error
}

func (e *RuleError) Error() string { return fmt.Sprintf("%s %q: %v", e.Rule, e.Value, e.Err) }
func (e *RuleError) Unwrap() error { return e.Err }

// Names reports whether one of AlsoHosts matches a host.
func (r *Rules) Names(host string) bool {
	return slices.ContainsFunc(r.AlsoHosts, func(pattern string) bool { return matchHost(pattern, host) })
}

// New compiles rules. Its error is a *RuleError.
func New(rules Rules) (*Scope, error) { return compile(rules, Edits{}) }

func compile(rules Rules, edits Edits) (*Scope, error) {
	if !slices.Contains([]string{"", Web, Domain, Host, Path}, rules.Mode) {
		return nil, &RuleError{"scope", rules.Mode, errors.New("choose web, domain, host or path")}
	}
	s := &Scope{rules: rules, edits: edits, hosts: map[string]bool{}, sites: map[string]bool{}}
	s.lastYear = time.Now().Year() + calendarYearsAhead
	var err error
	if s.allow, err = compileAll("allow", rules.Allow); err != nil {
		return nil, err
	}
	if s.deny, err = compileAll("deny", rules.Deny); err != nil {
		return nil, err
	}
	for _, pattern := range rules.AlsoHosts {
		if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "/") {
			return nil, &RuleError{"also-host", pattern, errors.New("give a host name such as docs.example.org or *.example.org")}
		}
	}
	for _, url := range slices.Concat(rules.Seeds, edits.Seeds, edits.Landings) {
		host := extract.Host(url)
		if name := withoutWWW(host); !s.hosts[name] {
			s.hosts[name] = true
			s.sites[extract.Site(host)] = true
		}
	}
	s.seeds = append(edits.Kept(rules.Seeds), edits.Seeds...)
	if rules.Mode == Path {
		s.folders = foldersOf(slices.Concat(rules.Seeds, edits.Seeds), edits.Landings)
	}
	return s, nil
}

func compileAll(rule string, patterns []string) ([]*regexp.Regexp, error) {
	compiled := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		var err error
		if compiled[i], err = regexp.Compile(pattern); err != nil {
			return nil, &RuleError{rule, pattern, err}
		}
	}
	return compiled, nil
}

// Check says whether a URL found at a depth is Queued, or else is Outside, a File or a Trap, and why.
func (s *Scope) Check(url string, depth int) (store.State, store.Reason) {
	if reason, out := s.Excludes(extract.Host(url)); out {
		return store.Outside, reason
	}
	if reason, out := s.narrows(url, depth); out {
		return store.Outside, reason
	}
	address := split(url)
	if kind, ok := s.fileKind(address); ok {
		return store.File, store.Reason{Kind: kind, Detail: "its name says that it is no page"}
	}
	if s.rules.LoggedIn && logOut.MatchString(address.path+"?"+address.query) {
		return store.Outside, logOutReason
	}
	if reason, ok := growing(address); ok {
		return store.Trap, reason
	}
	return store.Queued, store.Reason{}
}

// CheckLink is Check, with the rules that go by how a link was reached.
func (s *Scope) CheckLink(link *store.Link) (store.State, store.Reason) {
	if state, reason := s.Check(link.URL, link.Depth); state != store.Queued {
		return state, reason
	}
	if s.rules.LoggedIn && slices.ContainsFunc(link.Referrals, saysLogOut) {
		return store.Outside, logOutReason
	}
	if reason, ok := s.steppedTo(link); ok {
		return store.Trap, reason
	}
	return store.Queued, store.Reason{}
}

// Excludes reports whether a whole host is out of scope, and why.
func (s *Scope) Excludes(host string) (store.Reason, bool) {
	if s.Blocks(host) {
		return store.Reason{Kind: "blocked", Detail: "its site was blocked in the dashboard"}, true
	}
	switch {
	case s.rules.Mode == "" || s.rules.Mode == Web,
		s.hosts[withoutWWW(host)],
		s.rules.Mode == Domain && s.HasSeedOn(host),
		s.rules.Names(host):
		return store.Reason{}, false
	}
	return store.Reason{Kind: "scope", Detail: "outside --scope " + s.rules.Mode + "; --also-host " + host + " would admit it"}, true
}

// Blocks reports whether the user blocked a host, or a name that covers it.
func (s *Scope) Blocks(host string) bool {
	return slices.ContainsFunc(s.edits.Blocked, func(name string) bool { return Covers(name, host) })
}

// Covers reports whether a host has a name or lies under it. A name with no port covers every port.
func Covers(name, host string) bool {
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') && !strings.HasSuffix(name, host[colon:]) {
		host = host[:colon]
	}
	rest, ends := strings.CutSuffix(strings.TrimSuffix(host, "."), strings.TrimSuffix(name, "."))
	return ends && (rest == "" || strings.HasSuffix(rest, "."))
}

// HasSeedOn reports whether a host is on the site of a seed.
func (s *Scope) HasSeedOn(host string) bool { return s.sites[extract.Site(host)] }

// Seeds gives the seeds that the crawl began with and still has, and those added since.
func (s *Scope) Seeds() []string { return s.seeds }

func (s *Scope) narrows(url string, depth int) (store.Reason, bool) {
	if s.outsideFolders(url) {
		return store.Reason{Kind: "scope", Detail: "outside --scope path, as it is under no seed's folder"}, true
	}
	matches := func(r *regexp.Regexp) bool { return r.MatchString(url) }
	if i := slices.IndexFunc(s.deny, matches); i >= 0 {
		return store.Reason{Kind: "deny", Detail: "matches --deny " + s.rules.Deny[i]}, true
	}
	if len(s.allow) > 0 && !slices.ContainsFunc(s.allow, matches) {
		return store.Reason{Kind: "allow", Detail: "matches no --allow pattern"}, true
	}
	if limit := s.rules.MaxDepth; limit != nil && depth > *limit {
		return store.Reason{Kind: "depth", Detail: fmt.Sprintf("deeper than --max-depth %d", *limit)}, true
	}
	return store.Reason{}, false
}

// matchHost lets a pattern leave out the port and www., and lets *.example.org cover example.org itself.
func matchHost(pattern, host string) bool {
	pattern = strings.ToLower(pattern)
	name := host
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		name = host[:i]
	}
	return slices.ContainsFunc([]string{host, name, withoutWWW(name), "www." + name}, func(spelling string) bool {
		matched, _ := path.Match(pattern, spelling) // compile has checked the pattern
		return matched || pattern == spelling
	})
}

func withoutWWW(host string) string { return strings.TrimPrefix(host, "www.") }

// address is a normalised URL, cut where the rules need it.
type address struct {
	page  string // all before the query
	path  string
	query string
}

func split(url string) address {
	var a address
	a.page, a.query, _ = strings.Cut(url, "?")
	_, rest, _ := strings.Cut(a.page, "://")
	if i := strings.IndexByte(rest, '/'); i >= 0 {
		a.path = rest[i:]
	}
	return a
}
