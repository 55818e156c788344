package storetest

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/store"
)

// model is a crawl with none of the store's economies: it keeps every edge, and works out in-links when asked.
type model struct {
	states  map[string]store.State
	targets map[string]string
	links   map[string][]string // of each stored page, over all its fetches
}

// end follows redirects. The model makes no loops.
func (m *model) end(name string) string {
	for m.states[name] == store.Redirected {
		name = m.targets[name]
	}
	return name
}

func (m *model) inLinks(name string) (sources []string) {
	for source, links := range m.links {
		if source != name && slices.ContainsFunc(links, func(link string) bool { return m.end(link) == name }) {
			sources = append(sources, source)
		}
	}
	return sources
}

func (m *model) find(name string) {
	if name = m.end(name); m.states[name] == store.Unknown {
		m.states[name] = store.Queued
	}
}

// visit draws an outcome for a queued link, and applies it to the model.
func (m *model) visit(t *rapid.T, name string, anyName *rapid.Generator[string]) store.Visit {
	_, hasPage := m.links[name]
	switch kind := rapid.IntRange(0, 9).Draw(t, "outcome"); {
	case kind == 0:
		return outcome(name, store.Queued)
	case kind <= 3 && !hasPage:
		target := anyName.Draw(t, "target")
		if m.end(target) == name {
			m.states[name] = store.Failed
		} else {
			m.states[name], m.targets[name] = store.Redirected, target
			m.find(target)
		}
		return redirect(name, target, false)
	}
	links := rapid.SliceOfNDistinct(anyName, 2, 12, rapid.ID).Draw(t, "links")
	m.states[name], m.links[name] = store.Stored, append(m.links[name], links...)
	for _, link := range links {
		m.find(link)
	}
	v := page(name, float32(rapid.IntRange(0, 8).Draw(t, "relevance"))/8, links...)
	v.Page.Print.Exact, v.Page.Print.Near = rapid.Uint64Range(0, 30).Draw(t, "text"), rapid.Uint64().Draw(t, "simhash")
	return v
}

// batch draws visits to links that were queued before it, as a crawl would.
func (m *model) batch(t *rapid.T, anyName *rapid.Generator[string]) (visits []store.Visit) {
	queued := slices.DeleteFunc(slices.Sorted(maps.Keys(m.states)), func(name string) bool { return m.states[name] != store.Queued })
	for _, name := range rapid.Permutation(queued).Draw(t, "order")[:min(len(queued), rapid.IntRange(1, 12).Draw(t, "visits"))] {
		visits = append(visits, m.visit(t, name, anyName))
	}
	return visits
}

// agreesWithModel plays a few histories, each in a store of its own.
func agreesWithModel(outer *fixture) {
	const histories = 4
	for seed := range histories {
		rapid.Custom(func(t *rapid.T) bool {
			play(t, &fixture{Store: outer.open(), t: outer.t, fail: outer.t})
			return true
		}).Example(seed)
	}
}

// Histories plays many histories in memory, which is quick.
func Histories(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) { play(t, &fixture{Store: store.Memory(), t: outer, fail: t}) })
}

// play draws a history, and checks that an empty store, which it closes, follows it as the model does.
func play(t *rapid.T, f *fixture) {
	defer func() { f.ok(f.Close()) }()
	var all []string
	for i := range 30 {
		all = append(all, fmt.Sprintf("h%d/%d", i%3, i))
	}
	anyName := rapid.SampledFrom(all)
	m := model{states: map[string]store.State{}, targets: map[string]string{}, links: map[string][]string{}}
	for range 10 {
		if seed := anyName.Draw(t, "seed"); m.states[m.end(seed)] != store.Failed {
			f.seed(seed)
			m.find(seed)
		}
		equal(f, "refused", f.commitBatch(store.Batch{Visits: m.batch(t, anyName), ExactDepth: rapid.Bool().Draw(t, "exact")}).Refused, nil)
		if rapid.IntRange(0, 5).Draw(t, "revisit") == 5 {
			_, err := f.Revisit(f.t.Context(), noon.Add(1))
			f.ok(err)
			for name := range m.links {
				m.states[name] = store.Queued
			}
		}
		f.audit()
	}
	for _, name := range all {
		if equal(f, "state of "+name, f.link(name).State, m.states[name]); m.states[name] != store.Redirected {
			f.inLinksAre(name, m.inLinks(name)...)
		}
	}
}
