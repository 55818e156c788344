package control

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/forage/forage/store"
)

// Labels are the labels of the user and the judge, by the page at the end of each labelled URL's redirects. The user's
// outranks the judge's, and else the newest holds.
type Labels struct {
	ByUser, ByJudge int // pages

	stored    []store.Label // oldest first
	byPage    map[store.ID]int
	ends      map[string]end
	aliases   map[store.ID][]string
	names     []string // sorted
	unsettled int      // URLs that lead to no stored page
}

// end is where a URL's known redirects lead.
type end struct {
	id     store.ID
	url    string
	stored bool
}

// readLabels follows only the URLs that had not led to a stored page before, so a new label costs one scan.
func readLabels(ctx context.Context, records store.Records, before *Labels) (Labels, error) {
	stored, err := records.Labels(ctx)
	if err != nil {
		return Labels{}, err
	}
	l := Labels{stored: stored, byPage: make(map[store.ID]int, len(stored)), ends: make(map[string]end, len(stored)), aliases: map[store.ID][]string{}}
	var open []string
	for _, label := range stored {
		if known := before.ends[label.URL]; known.stored {
			l.ends[label.URL] = known
		} else {
			open = append(open, label.URL)
		}
	}
	links, err := store.Follow(ctx, records, open...)
	if err != nil {
		return Labels{}, err
	}
	for i, link := range links {
		l.ends[open[i]] = end{link.ID, strings.Clone(link.URL), link.Seq != 0}
		if link.Seq == 0 {
			l.unsettled++
		}
	}
	l.index()
	return l, nil
}

func (l *Labels) index() {
	for i, label := range l.stored {
		page := l.ends[label.URL]
		if page.url != label.URL {
			l.aliases[page.id] = append(l.aliases[page.id], label.URL)
		}
		if held := l.Of(page.id); held.Label == "" || held.Source != store.FromUser || label.Source == store.FromUser {
			l.byPage[page.id] = i
		}
	}
	names := map[string]bool{}
	for _, i := range l.byPage {
		names[l.stored[i].Label] = true
		if l.stored[i].Source == store.FromUser {
			l.ByUser++
		} else {
			l.ByJudge++
		}
	}
	l.names = slices.Sorted(maps.Keys(names))
}

// Of gives a page's label, or a zero one.
func (l *Labels) Of(page store.ID) store.Label {
	if i, ok := l.byPage[page]; ok {
		return l.stored[i]
	}
	return store.Label{}
}

// Users gives the user's label for a page, or nothing.
func (l *Labels) Users(page store.ID) string {
	if label := l.Of(page); label.Source == store.FromUser {
		return label.Label
	}
	return ""
}

// From lists the labels that hold and came from a source, oldest first, each with its page's URL.
func (l *Labels) From(source store.Source) []store.Label {
	var labels []store.Label
	for i, label := range l.stored {
		if page := l.ends[label.URL]; l.byPage[page.id] == i && label.Source == source {
			label.URL = page.url
			labels = append(labels, label)
		}
	}
	return labels
}

// on reports whether at least n stored pages of a site have labels.
func (l *Labels) on(site string, n int) bool {
	for _, page := range l.ends {
		if page.stored && SiteOf(page.url) == site {
			n--
		}
		if n == 0 {
			return true
		}
	}
	return false
}

// Aliases are the other labelled URLs that lead to a page.
func (l *Labels) Aliases(page store.ID) []string { return l.aliases[page] }
