// Package robots reads a robots.txt as RFC 9309 has it. Any bytes at all are a valid one. Package fetch gets them, and
// holds them to a size.
package robots

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// token is the name that Forage answers to in a robots.txt.
const token = "Forage"

const (
	maxSitemaps = 1000
	// maxDelay only keeps the arithmetic from overflowing.
	maxDelay = 365 * 24 * time.Hour
)

// Rules are what one robots.txt asks of Forage. The zero value allows everything.
// They are safe for concurrent use.
type Rules struct {
	// Delay is the Crawl-delay, or zero.
	Delay time.Duration
	// Sitemaps are the addresses on Sitemap lines, as written: some are relative.
	Sitemaps []string

	rules      []rule      // the one that wins comes first
	statements []statement // the longest path first
}

// A group gathers the lines of all the groups that name one agent.
type group struct {
	named      bool // somewhere in the file
	open       bool // by the user-agent lines read last
	rules      []rule
	statements []statement
	delay      time.Duration
}

// Parse reads a robots.txt, passing over the lines that it does not understand.
func Parse(body []byte) *Rules {
	var p parser
	text := strings.TrimPrefix(string(body), "\ufeff")
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		p.read(splitLine(line))
	}
	chosen := p.anyone
	if p.ours.named {
		chosen = p.ours
	}
	slices.SortStableFunc(chosen.rules, func(a, b rule) int { return cmp.Compare(b.priority(), a.priority()) })
	statements := longestFirst(append(chosen.statements, p.statements...))
	return &Rules{Delay: chosen.delay, Sitemaps: p.sitemaps, rules: chosen.rules, statements: statements}
}

type parser struct {
	ours, anyone group
	sitemaps     []string
	statements   []statement // that come before the first group
	inGroups     bool
	// inRules is set once a group has had a rule: a user-agent line then starts another.
	inRules bool
	// delayIsOurs and delayIsAnyones say who was named since the last rule or delay.
	// RFC 9309 joins two groups that only a Crawl-delay parts, but the author
	// meant each delay for the agents just above it.
	delayIsOurs, delayIsAnyones, afterDelay bool
}

func (p *parser) read(key, value string) {
	switch key {
	case "user-agent", "useragent", "user agent":
		p.readAgent(value)
	case "allow":
		p.readRule(true, value)
	case "disallow", "dissallow", "disalow":
		p.readRule(false, value)
	case "crawl-delay", "crawldelay":
		p.afterDelay = true
		if p.delayIsOurs {
			p.ours.delay = max(p.ours.delay, parseDelay(value))
		}
		if p.delayIsAnyones {
			p.anyone.delay = max(p.anyone.delay, parseDelay(value))
		}
	case "content-signal", "content-usage":
		p.readStatement(key, value)
	case "sitemap", "site-map":
		if value != "" && len(p.sitemaps) < maxSitemaps && !slices.Contains(p.sitemaps, value) {
			p.sitemaps = append(p.sitemaps, strings.Clone(value))
		}
	}
}

func (p *parser) readAgent(value string) {
	if p.inRules {
		p.ours.open, p.anyone.open = false, false
	}
	if p.inRules || p.afterDelay {
		p.delayIsOurs, p.delayIsAnyones = false, false
	}
	p.inRules, p.afterDelay = false, false
	p.inGroups = true
	switch {
	case value == "*" || strings.HasPrefix(value, "* "):
		p.anyone.named, p.anyone.open, p.delayIsAnyones = true, true, true
	case strings.EqualFold(productToken.FindString(value), token):
		p.ours.named, p.ours.open, p.delayIsOurs = true, true, true
	}
}

func (p *parser) readRule(allow bool, pattern string) {
	p.inRules = true
	if pattern == "" {
		return
	}
	// Rules for anyone no longer count once Forage is named.
	if p.ours.open {
		p.ours.rules = append(p.ours.rules, newRule(allow, pattern))
	} else if p.anyone.open && !p.ours.named {
		p.anyone.rules = append(p.anyone.rules, newRule(allow, pattern))
	}
}

// splitLine returns a line's lower-case key and its value. Two words with no
// colon between them are taken as their author meant them.
func splitLine(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, ok := strings.Cut(line, ":")
	if !ok {
		words := strings.Fields(line)
		if len(words) != 2 {
			return "", ""
		}
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// productToken finds the name at the start of "Forage/1.0".
var productToken = regexp.MustCompile(`^[A-Za-z_-]*`)

// parseDelay reads seconds, also as "5s", "5 seconds" or "0,5".
func parseDelay(value string) time.Duration {
	number := strings.TrimRightFunc(value, func(r rune) bool { return r < '0' || r > '9' })
	seconds, err := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64)
	if (err == nil || errors.Is(err, strconv.ErrRange)) && seconds > 0 {
		return time.Duration(min(seconds, maxDelay.Seconds()) * float64(time.Second))
	}
	return 0
}

// Allows reports whether a URL, or a path with its query, may be fetched. If a
// rule decided, it is returned as the file has it: "Disallow: /private".
func (r *Rules) Allows(url string) (ok bool, rule string) {
	if len(r.rules) == 0 {
		return true, ""
	}
	path := anchor + canonical(pathOf(url))
	if path == anchor+"/robots.txt" {
		return true, ""
	}
	for i := range r.rules {
		if rule := &r.rules[i]; rule.matches(path) {
			return rule.allow, rule.line
		}
	}
	return true, ""
}

// Size estimates the bytes of memory that the rules hold, for a cache to weigh them.
func (r *Rules) Size() int {
	const overhead = 200 // of a rule
	size := 0
	for _, s := range r.Sitemaps {
		size += 16 + len(s)
	}
	for _, rule := range r.rules {
		size += overhead + len(rule.line) + len(rule.pattern)
	}
	for _, s := range r.statements {
		size += overhead + len(s.line) + len(s.pattern)
	}
	return size
}

func pathOf(url string) string {
	url, _, _ = strings.Cut(url, "#")
	if !strings.HasPrefix(url, "/") {
		_, url, _ = strings.Cut(url, "://")
		url = url[strings.IndexAny(url+"/", "/?"):]
	}
	if !strings.HasPrefix(url, "/") {
		return "/" + url
	}
	return url
}
