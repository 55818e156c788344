// Package outage tells a site that is failing from one whose pages have gone, so that an outage destroys nothing.
//
// No single answer can tell them apart. So an answer that would cost a stored page is held until all of its host's
// revisits have been made. If few were such, those pages are asked for again, and their second answers count. If many
// were, the host is failing and its pages stay as they are, until that has lasted or the user accepts it.
package outage

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

// Grace is how long a page is kept while its site fails. It outlasts a long weekend, and is over by a weekly job's next run.
const Grace = 5 * 24 * time.Hour

// Kind is the Reason.Kind of a failing host's trouble.
const Kind = "outage"

const (
	// A host is failing if at least leastSuspect of its answers, and failingShare of all, were suspect; or if it has
	// given no sound answer since the last that was, as when it went down during the run.
	leastSuspect = 5
	failingShare = 0.4

	// Replacements that share this much of their text are one page. Each is compared with the last few.
	alike    = 0.7
	compared = 8

	// So many further pages are asked for, of a host that has given no sound answer at all.
	mostWitnesses = 5
)

// Answer is one that would cost a stored page.
type Answer struct {
	Link        *store.Link
	Why         string             // it is gone, if it is
	Plain       bool               // sites seldom say so by mistake
	Replacement *visit.Replacement // if it is not gone
}

// Verdict is what a host's answers come to. With no Trouble, the links in Again are to be asked for.
type Verdict struct {
	Again   []store.ID
	Trouble store.Reason
}

// Watch follows the revisits of one run. It is not safe for concurrent use.
type Watch struct {
	accepted  []string // names whose answers the user accepts
	hosts     map[string]*host
	undecided map[string]*host
	second    map[store.ID]bool // their next answer counts
}

type host struct {
	answers, suspect int
	trouble          string // of the last suspect answer
	plain            bool   // of the last suspect answer

	held   []store.ID
	recent []*replaced

	down      bool       // no sound answer has followed the last suspect one
	witnesses []store.ID // pages that would show whether it is: the last that was sound, or else likely ones
	wasSound  bool
	witnessed bool // they have been asked for
}

type replaced struct {
	*visit.Replacement
	suspect bool
}

// New believes at once the hosts under the accepted names.
func New(accepted []string) *Watch {
	return &Watch{accepted: accepted, hosts: map[string]*host{}, undecided: map[string]*host{}, second: map[store.ID]bool{}}
}

func (w *Watch) host(name string) *host {
	if w.hosts[name] == nil {
		w.hosts[name] = &host{}
	}
	return w.hosts[name]
}

// Sound notes that a host has served a stored page much as it was.
func (w *Watch) Sound(name string, page store.ID) {
	h := w.host(name)
	h.answers++
	h.down, h.wasSound = false, true
	h.witnesses = append(h.witnesses[:0], page)
}

// Holds reports whether an answer must wait for its host's Verdict.
func (w *Watch) Holds(name string, a Answer, now time.Time) bool {
	link := a.Link
	lasted := link.Schedule != nil && !link.Schedule.Doubted.IsZero() && now.Sub(link.Schedule.Doubted) >= Grace
	accepted := slices.ContainsFunc(w.accepted, func(wider string) bool { return scope.Covers(wider, name) })
	if lasted || accepted || w.second[link.ID] {
		return false
	}
	h := w.host(name)
	w.undecided[name] = h
	h.answers++
	h.held = append(h.held, link.ID)
	if !h.wasSound {
		h.noteWitnesses(link)
	}
	before := h.suspect
	if a.Replacement != nil {
		h.noteReplacement(a.Replacement)
	} else {
		h.suspect++
		h.trouble, h.plain = a.Why, a.Plain
	}
	h.down = h.suspect > before && (h.down || !h.witnessed) // one sound witness is enough
	return true
}

// noteReplacement suspects a notice, and a text that has replaced other pages too. Any other is a page that was rewritten.
func (h *host) noteReplacement(r *visit.Replacement) {
	next := &replaced{Replacement: r}
	if r.Notice {
		h.suspectText(next)
	}
	for _, earlier := range h.recent {
		if r.Overlap(earlier.Replacement) >= alike {
			h.suspectText(earlier)
			h.suspectText(next)
		}
	}
	h.recent = append(h.recent[max(len(h.recent)+1-compared, 0):], next)
}

func (h *host) suspectText(r *replaced) {
	if !r.suspect {
		r.suspect = true
		h.suspect++
		h.trouble, h.plain = fmt.Sprintf("the page's text has given way to a notice, with the title %.80q", r.Title), false
	}
}

// noteWitnesses keeps the pages that link to one on the same origin, and the home page.
func (h *host) noteWitnesses(link *store.Link) {
	origin := visit.Origin(link.URL)
	ids := []store.ID{store.IDOf(origin + "/")}
	for _, ref := range link.Referrals {
		if ref.From != 0 && strings.HasPrefix(ref.Source.URL, origin+"/") {
			ids = append(ids, ref.From)
		}
	}
	for _, id := range ids {
		if len(h.witnesses) < mostWitnesses && !slices.Contains(h.witnesses, id) {
			h.witnesses = append(h.witnesses, id)
		}
	}
}

// Undecided lists the hosts that have answers held.
func (w *Watch) Undecided() []string { return slices.Collect(maps.Keys(w.undecided)) }

// Decide is for an Undecided host that has no revisit left. It stays Undecided if it must first be asked for more.
func (w *Watch) Decide(name string) Verdict {
	h := w.hosts[name]
	if h.down && !h.witnessed {
		h.witnessed = true
		witnesses := slices.DeleteFunc(slices.Clone(h.witnesses), func(id store.ID) bool { return slices.Contains(h.held, id) })
		if len(witnesses) > 0 {
			return Verdict{Again: witnesses}
		}
		h.down = h.suspect == h.answers // a page that was only rewritten has shown that the host is up
	}
	delete(w.undecided, name)
	held := h.held
	h.held, h.recent, h.witnessed = nil, nil, false
	onlyPage := h.answers == 1 && h.plain
	many := h.suspect >= leastSuspect && float64(h.suspect) >= failingShare*float64(h.answers)
	if many || h.down && !onlyPage {
		detail := fmt.Sprintf("for %d of %d stored pages, %s", h.suspect, h.answers, h.trouble)
		return Verdict{Trouble: store.Reason{Kind: Kind, Detail: detail}}
	}
	for _, id := range held {
		w.second[id] = true
	}
	return Verdict{Again: held}
}
