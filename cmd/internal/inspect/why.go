package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// This file words the main reasons for a page's label and for a link's place in the queue.

const (
	mostReasons = 3
	leastReason = 0.1 // in log-odds
	quotedBytes = 80
)

type reason struct {
	text   string
	weight float64
}

// joinReasons gives the strongest few as a list, or nothing if none counts.
func joinReasons(reasons []reason) string {
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.weight, a.weight) })
	var texts []string
	for _, r := range reasons {
		if r.text != "" && r.weight >= leastReason && len(texts) < mostReasons && !slices.Contains(texts, r.text) {
			texts = append(texts, r.text)
		}
	}
	return series(texts, ", and ")
}

// series puts commas between texts, and a conjunction before the last.
func series(texts []string, conjunction string) string {
	if len(texts) < 2 {
		return strings.Join(texts, "")
	}
	return strings.Join(texts[:len(texts)-1], ", ") + conjunction + texts[len(texts)-1]
}

// componentPlaces says where a page has the words of a component.
var componentPlaces = [extract.NumComponents]string{
	extract.ComponentURL: "its address has", extract.ComponentAnchor: "its links read", extract.ComponentTitle: "its title or headings have",
	extract.ComponentText: "its text has", extract.ComponentInLinks: "the links to it have", extract.ComponentOutLinks: "the addresses that it links to have",
}

// whyPage says why the model guesses a label.
func whyPage(guess string, w *Weights) string {
	match := "it matches what was asked for, in itself or by the pages that it is like or is linked with"
	if guess == learn.Other {
		match = "it matches little of what was asked for"
	}
	reasons := []reason{{match, w.Neighbours}, {"it mainly lists other pages", w.Listing}}
	for i, place := range componentPlaces {
		at := slices.IndexFunc(w.Components, func(c Component) bool { return c.Name == extract.Component(i).String() })
		if at < 0 {
			continue
		}
		var words []string
		for _, t := range w.Components[at].Terms {
			if t.Weight > 0 && len(words) < mostReasons && !strings.HasPrefix(t.Term, "(") {
				words = append(words, quoted(t.Term))
			}
		}
		if words != nil {
			reasons = append(reasons, reason{place + " " + series(words, " and "), w.Components[at].Weight})
		}
	}
	if list := joinReasons(reasons); list != "" {
		return fmt.Sprintf("The model takes it for %s because %s.", guess, list)
	}
	return fmt.Sprintf("The model takes it for %s because nothing in it speaks for %s.", guess, w.Against)
}

// whyLink says where a queued link was found, and what speaks for it.
func whyLink(link *store.Link, evidence []learn.Evidence) string {
	var reasons []reason
	for _, e := range evidence {
		reasons = append(reasons, reason{e.Reason, e.Weight})
	}
	why := "Little speaks for it yet."
	if list := joinReasons(reasons); list != "" {
		why = "It is promising because " + list + "."
	}
	from := bestReferral(link).Source
	switch {
	case from.URL == "":
		return why
	case from.Anchor == "":
		return fmt.Sprintf("It was found on %s. %s", quoted(cmp.Or(from.Title, from.URL)), why)
	default:
		return fmt.Sprintf("It was found on %s, as %s. %s", quoted(cmp.Or(from.Title, from.URL)), quoted(from.Anchor), why)
	}
}

func quoted(text string) string {
	if len(text) > quotedBytes {
		text = strings.ToValidUTF8(text[:quotedBytes], "") + "..."
	}
	return `"` + text + `"`
}
