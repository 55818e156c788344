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

	byPage    map[store.ID]*held
	names     map[string]int // pages by label
	aliases   map[store.ID][]string
	given     int // orders the labels
	unsettled int // URLs that lead to no stored page
}

// held is a page's label.
type held struct {
	store.Label
	page   string // the URL at the end of the redirects
	stored bool
	order  int
}

// readLabels follows only the URLs that were not known to be stored pages.
func readLabels(ctx context.Context, records store.Records, before *Labels) (Labels, error) {
	labels, err := records.Labels(ctx)
	if err != nil {
		return Labels{}, err
	}
	all := make([]held, len(labels))
	var open []int
	var urls []string
	for i, label := range labels {
		all[i] = held{Label: label, page: label.URL, stored: true}
		if known := before.byPage[store.IDOf(label.URL)]; known == nil || !known.stored {
			open = append(open, i)
			urls = append(urls, label.URL)
		}
	}
	ends, err := store.Follow(ctx, records, urls...)
	if err != nil {
		return Labels{}, err
	}
	for n, end := range ends {
		all[open[n]].page = strings.Clone(end.URL)
		all[open[n]].stored = end.Seq != 0
	}
	l := Labels{byPage: make(map[store.ID]*held, len(all)), names: map[string]int{}, aliases: map[store.ID][]string{}}
	for i := range all {
		h, id := &all[i], store.IDOf(all[i].page)
		if id != store.IDOf(h.URL) {
			l.aliases[id] = append(l.aliases[id], h.URL)
		}
		if h.Source == store.FromUser || l.Users(id) == "" {
			l.set(id, h)
		}
	}
	return l, nil
}

// set gives a page a label, or with an empty one leaves it none.
func (l *Labels) set(page store.ID, h *held) {
	if old := l.byPage[page]; old != nil {
		l.count(old, -1)
		delete(l.byPage, page)
	}
	if h.Label.Label != "" {
		l.given++
		h.order = l.given
		l.byPage[page] = h
		l.count(h, 1)
	}
}

func (l *Labels) count(h *held, n int) {
	if h.Source == store.FromUser {
		l.ByUser += n
	} else {
		l.ByJudge += n
	}
	if !h.stored {
		l.unsettled += n
	}
	l.names[h.Label.Label] += n
	if l.names[h.Label.Label] == 0 {
		delete(l.names, h.Label.Label)
	}
}

// putLabels stores the user's labels for the ends of redirects that Find gave, and takes back the earlier ones that reach
// the same pages by other URLs. If nobody else has changed a label meanwhile, the next View need not read them all again.
func (s *Service) putLabels(ctx context.Context, links []store.Link, labels []store.Label) error {
	v, err := s.View(ctx)
	if err != nil {
		return err
	}
	next := *v
	next.Labels.byPage = maps.Clone(v.Labels.byPage)
	next.Labels.names = maps.Clone(v.Labels.names)
	var aliases []store.Label
	for i, link := range links {
		for _, alias := range v.Labels.aliases[link.ID] {
			aliases = append(aliases, store.Label{URL: alias})
		}
		if old := next.Labels.Of(link.ID); old.Label != labels[i].Label || old.Source != store.FromUser {
			next.Labels.set(link.ID, &held{Label: labels[i], page: link.URL, stored: link.Seq != 0})
			next.Counts.Labelled++
		}
	}
	if err := s.records.PutLabels(ctx, slices.Concat(labels, aliases)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	counts, err := s.records.Counts(ctx)
	if err == nil && len(aliases) == 0 && counts.Labelled == next.Counts.Labelled {
		s.latest = &next
	}
	return err
}

// Of gives a page's label, or a zero one.
func (l *Labels) Of(page store.ID) store.Label {
	if h := l.byPage[page]; h != nil {
		return h.Label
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

// From lists the labels that came from a source, oldest first, each with its page's URL.
func (l *Labels) From(source store.Source) []store.Label {
	var labels []store.Label
	for _, h := range slices.SortedFunc(maps.Values(l.byPage), func(a, b *held) int { return a.order - b.order }) {
		if label := h.Label; label.Source == source {
			label.URL = h.page
			labels = append(labels, label)
		}
	}
	return labels
}

// on reports whether at least n stored pages of a site have labels.
func (l *Labels) on(site string, n int) bool {
	for _, h := range l.byPage {
		if h.stored && SiteOf(h.page) == site {
			n--
		}
		if n == 0 {
			return true
		}
	}
	return false
}
