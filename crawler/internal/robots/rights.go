package robots

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/forage/forage/extract"
)

// A statement says which uses are reserved for the paths that its rule matches.
type statement struct {
	rule
	key      string // content-signal or content-usage
	reserved extract.Uses
}

// readStatement reads "[PATH] PREFERENCES". One that comes before any group is taken to be for everyone.
func (p *parser) readStatement(key, value string) {
	path := "/"
	if strings.HasPrefix(value, "/") {
		end := strings.IndexAny(value+" ", " \t")
		path, value = value[:end], value[end:]
	}
	s := statement{rule: newRule(false, path), key: key, reserved: extract.ReservedBy(value)}
	switch {
	case !p.inGroups:
		p.statements = append(p.statements, s)
	case p.ours.open:
		p.ours.statements = append(p.ours.statements, s)
	case p.anyone.open:
		p.anyone.statements = append(p.anyone.statements, s)
	}
	p.inRules = true
}

func longestFirst(statements []statement) []statement {
	slices.SortStableFunc(statements, func(a, b statement) int { return cmp.Compare(b.priority(), a.priority()) })
	return statements
}

// Reserved gives the uses that the Content-Signal and Content-Usage lines reserve for a URL. Of each kind, the lines
// with the longest matching path count. Where they disagree, the use is reserved.
func (r *Rules) Reserved(url string) (reserved extract.Uses) {
	if len(r.statements) == 0 {
		return 0
	}
	path := anchor + canonical(pathOf(url))
	longest := map[string]int{}
	for i := range r.statements {
		if s := &r.statements[i]; s.priority() >= longest[s.key] && s.matches(path) {
			longest[s.key] = s.priority()
			reserved |= s.reserved
		}
	}
	return reserved
}

// MiningPath is where a site says which of its pages are reserved against text and data mining (TDMRep).
const MiningPath = "/.well-known/tdmrep.json"

// ParseMining reads that file, as rules that allow the mining of what is not reserved. The first location that matches
// counts. A file that is no such JSON reserves nothing.
func ParseMining(body []byte) *Rules {
	var entries []struct {
		Location    string      `json:"location"`
		Reservation json.Number `json:"tdm-reservation"`
	}
	_ = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &entries) // The entries that could be read still count.
	rules := new(Rules)
	for _, e := range entries {
		if e.Location != "" && (e.Reservation == "0" || e.Reservation == "1") {
			r := newRule(e.Reservation == "0", e.Location)
			rules.rules = append(rules.rules, r)
		}
	}
	return rules
}
