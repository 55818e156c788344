package scope

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/forage/forage/store"
)

const (
	calendarYearsAhead = 2
	calendarFirstYear  = 1990
	calendarDepth      = 6 // nearer to a seed than this, any date is taken on trust
)

// A calendar's URL ends in a date, or has one as a parameter. A date with a title after it is an article's.
var (
	dateInPath  = regexp.MustCompile(`/([12]\d{3}[-/](?:0[1-9]|1[0-2])(?:[-/][0-3]?\d)?)(?:/|\.\w{3,4})?$|(?i:cal|event)\w*/([12]\d{3}(?:/\d\d?){0,2})/?$`)
	dateInQuery = regexp.MustCompile(`=([12]\d{3}(?:-|/|%2[Ff])(?:0?[1-9]|1[0-2])(?:(?:-|/|%2[Ff])[0-3]?\d)?)(?:&|$)|` +
		`(?i:(?:^|&)y|year|yr|date|month|day)=([12]\d{3}(?:[01]\d(?:[0-3]\d)?)?)(?:&|$)`)
)

// dateOf is the date in a calendar's URL, as written and with the year first, or else empty.
func dateOf(a address) string {
	var match []string
	if strings.Contains(a.path, "/1") || strings.Contains(a.path, "/2") {
		match = dateInPath.FindStringSubmatch(a.path)
	}
	if match == nil && a.query != "" {
		match = dateInQuery.FindStringSubmatch(a.query)
	}
	if match == nil {
		return ""
	}
	return match[1] + match[2] // one of the two is empty
}

// steppedTo reports whether a link leads to a distant date, and only from other dates. An archive's index leads to its
// months, and a month to its days, however old they are.
func (s *Scope) steppedTo(link *store.Link) (store.Reason, bool) {
	if link.Depth < calendarDepth || len(link.Referrals) == 0 {
		return store.Reason{}, false
	}
	date := dateOf(split(link.URL))
	year, err := strconv.Atoi(date[:min(len(date), len("2006"))])
	if err != nil || calendarFirstYear <= year && year <= s.lastYear {
		return store.Reason{}, false
	}
	for i := range link.Referrals {
		if strings.HasPrefix(date, dateOf(split(link.Referrals[i].Source.URL))) {
			return store.Reason{}, false
		}
	}
	return store.Reason{Kind: "calendar", Detail: fmt.Sprintf("a calendar that was stepped through to the year %d", year)}, true
}
