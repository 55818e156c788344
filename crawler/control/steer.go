package control

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Scores above 1 come before every link that the model scored.
const (
	seedScore    = 2
	exampleScore = 2.5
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
func (s *Service) Add(ctx context.Context, additions []corpus.Addition) (Added, error) {
	rules, err := scope.Load(ctx, s.records)
	if err != nil {
		return Added{}, err
	}
	var asked []store.Addition
	for batch := range slices.Chunk(additions, addedAtOnce) {
		links, err := s.find(ctx, mapped(batch, func(a corpus.Addition) string { return a.URL })...)
		if err != nil {
			return Added{}, err
		}
		for i, a := range batch {
			given := float32(1)
			if a.Relevance != nil {
				given = max(float32(*a.Relevance), leastGiven)
			}
			asked = append(asked, store.Addition{URL: links[i].URL, Score: given, Given: given})
		}
	}
	return s.addInScope(ctx, rules, asked)
}

// AddSeeds queues URLs ahead of all others, and brings their hosts or domains into scope as the first seeds' are.
func (s *Service) AddSeeds(ctx context.Context, typed []string) (Added, error) {
	if len(typed) == 0 {
		return Added{}, inputErrorf("give one or more URLs")
	}
	urls, err := parseURLs(typed)
	if err != nil {
		return Added{}, err
	}
	err = s.editScope(ctx, func(edits *scope.Edits) {
		edits.Seeds = append(edits.Seeds, urls...)
		slices.Sort(edits.Seeds)
		edits.Seeds = slices.Compact(edits.Seeds)
	})
	if err != nil {
		return Added{}, err
	}
	rules, err := scope.Load(ctx, s.records)
	if err != nil {
		return Added{}, err
	}
	return s.addInScope(ctx, rules, mapped(urls, func(url string) store.Addition { return store.Addition{URL: url, Score: seedScore, Seed: true} }))
}

func (s *Service) addInScope(ctx context.Context, rules *scope.Scope, additions []store.Addition) (Added, error) {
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
	err := s.addInBatches(ctx, additions, func(added store.Added) {
		switch added.Before {
		case store.Unknown, store.Outside, store.Trap, store.Failed:
			done.Queued++
		default:
			done.Known++
		}
		done.Raised += added.Raised
	})
	return done, err
}

// addedAtOnce keeps each write short, so that a running crawl commits between them.
const addedAtOnce = 2000

func (s *Service) addInBatches(ctx context.Context, additions []store.Addition, each func(store.Added)) error {
	for batch := range slices.Chunk(additions, addedAtOnce) {
		outcomes, err := s.records.Add(ctx, batch)
		if err != nil {
			return err
		}
		for _, added := range outcomes {
			each(added)
		}
	}
	return nil
}

// Block stops all fetches from a site or a host, or allows them again. It returns the name as the crawl spells it.
func (s *Service) Block(ctx context.Context, typed string, blocked bool) (string, error) {
	site, err := parseSite(typed)
	if err != nil {
		return "", err
	}
	return site, s.editScope(ctx, func(edits *scope.Edits) {
		edits.Blocked = slices.DeleteFunc(edits.Blocked, func(name string) bool { return name == site })
		if blocked {
			edits.Blocked = append(edits.Blocked, site)
		}
	})
}

// parseSite reads a site, a host or a URL on one. With www. before it, a site is still the whole site.
func parseSite(typed string) (string, error) {
	url, err := extract.ParseSeed(typed)
	if err != nil {
		return "", inputErrorf("give a site such as example.org: %w", err)
	}
	host := extract.Host(url)
	if site := extract.Site(host); strings.TrimPrefix(host, "www.") == site {
		return site, nil
	}
	return host, nil
}

func (s *Service) editScope(ctx context.Context, change func(*scope.Edits)) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return scope.Edit(ctx, s.records, change)
}

// Pause holds the crawl's fetches, or lets them go on.
func (s *Service) Pause(ctx context.Context, paused bool) error {
	var note []byte
	if paused {
		note = []byte("paused")
	}
	return s.records.PutNote(ctx, store.NotePaused, note)
}

// Queue gives the links that come next, as the newest model ranks them.
func (s *Service) Queue(ctx context.Context, limit int) ([]Link, error) {
	// Stored scores trail a new model until the crawl has swept them, so rank many more than are asked for.
	const considered = 200
	v, err := s.now(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := scope.Load(ctx, s.records)
	if err != nil {
		return nil, err
	}
	links, err := s.records.Queue(ctx, "", max(limit, considered))
	if err != nil {
		return nil, err
	}
	links = slices.DeleteFunc(links, func(l store.Link) bool { return rules.Blocks(extract.Host(l.URL)) })
	head := mapped(links, func(l store.Link) Link {
		return Link{URL: l.URL, State: stateName(l.State), Anchor: bestReferral(&l).Source.Anchor, Relevance: v.linkScore(&l)}
	})
	slices.SortStableFunc(head, func(a, b Link) int { return cmp.Compare(b.Relevance, a.Relevance) })
	return first(head, limit), nil
}
