// Package steer changes where a crawl goes: it adds URLs and seeds, blocks sites and pauses fetching. Each change is
// stored with the crawl, and a running one follows within a second.
package steer

import (
	"cmp"
	"context"
	"slices"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// leastGiven stands for a relevance of 0, since a link with no Given counts as one that nobody asked for.
const leastGiven = 1e-6

// Added is what became of some URLs. Each counts once, in one of the first three.
type Added struct {
	Queued     int            `json:"queued"`
	Known      int            `json:"known"` // queued or fetched before
	OutOfScope int            `json:"out_of_scope"`
	Raised     int            `json:"raised"`  // unfetched links on the pages that were stored before
	Reasons    map[string]int `json:"reasons"` // why URLs were out of scope
}

// Add queues the URLs that are in scope. An addition's relevance, or else 1, is its first priority. For a page that is
// stored, it raises the unfetched links on it.
func Add(ctx context.Context, records store.Records, additions []corpus.Addition) (Added, error) {
	rules, err := scope.Load(ctx, records)
	if err != nil {
		return Added{}, err
	}
	const foundAtOnce = 2000
	var asked []store.Addition
	for batch := range slices.Chunk(additions, foundAtOnce) {
		links, err := control.Find(ctx, records, list.Map(batch, func(a corpus.Addition) string { return a.URL })...)
		if err != nil {
			return Added{}, err
		}
		for i, a := range batch {
			given := float32(1)
			if a.Rated {
				given = max(a.Relevance, leastGiven)
			}
			asked = append(asked, store.Addition{URL: links[i].URL, Score: given, Given: given})
		}
	}
	return addInScope(ctx, records, rules, asked)
}

func addInScope(ctx context.Context, records store.Records, rules *scope.Scope, additions []store.Addition) (Added, error) {
	slices.SortStableFunc(additions, func(a, b store.Addition) int { return cmp.Compare(b.Score, a.Score) })
	done, seen := Added{Reasons: map[string]int{}}, make(map[store.ID]bool, len(additions))
	additions = slices.DeleteFunc(additions, func(a store.Addition) bool {
		id := store.IDOf(a.URL)
		if seen[id] {
			return true
		}
		seen[id] = true
		state, reason := rules.Check(a.URL, 0)
		if state != store.Queued {
			done.OutOfScope++
			done.Reasons[reason.Kind]++
		}
		return state != store.Queued
	})
	outcomes, err := control.Enqueue(ctx, records, additions)
	for _, added := range outcomes {
		if added.Gone || slices.Contains([]store.State{store.Unknown, store.Outside, store.Trap, store.Failed, store.Withheld}, added.Before) {
			done.Queued++
		} else {
			done.Known++
		}
		done.Raised += added.Raised
	}
	return done, err
}

// Pause holds the crawl's fetches, or lets them go on.
func Pause(ctx context.Context, records store.Records, paused bool) error {
	var note []byte
	if paused {
		note = []byte("paused")
	}
	return records.PutNote(ctx, store.NotePaused, note)
}
