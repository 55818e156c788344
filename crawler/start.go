package crawler

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// start saves what the crawl is for, and queues what the user named. It is safe to repeat, from any point.
func (s *scheduler) start(ctx context.Context, crawl store.Store, client *fetch.Client) error {
	if err := s.saveOptions(ctx, crawl); err != nil {
		return err
	}
	counts, err := crawl.Counts(ctx)
	if err != nil {
		return err
	}
	s.watcher.from(counts.Totals)
	model, err := s.watcher.loadModel(ctx)
	if err != nil {
		return err
	}
	s.trainer.open(crawl)
	s.trainer.adopt(model)
	s.policy = &policy.Policy{Model: model, Refuses: client.Refuses, Breadth: s.options.Breadth, Steer: s.options.Steer}
	notes, err := s.watcher.readNotes(ctx, nil)
	if err != nil {
		return err
	}
	s.follow(notes)
	if s.meter.paused() {
		s.reporter.notice("This crawl is paused. Resume it in the dashboard.")
	}
	for s.watcher.owesWalk(s.policy) { // what wider settings admit may be the best link of all
		step, err := s.watcher.readmit(ctx, s.policy, s.watcher.walk)
		if err != nil {
			return err
		}
		s.follow(step)
	}

	if err := s.searcher.open(ctx); err != nil {
		return err
	}
	if err := s.queueDue(ctx, crawl, counts); err != nil {
		return err
	}
	if err := s.queueSeeds(ctx, crawl, counts); err != nil {
		return err
	}
	if s.options.Revisit == 0 {
		if err := s.meter.resume(ctx, crawl); err != nil {
			return err
		}
	}
	if err := s.watcher.queueExamples(ctx, true); err != nil {
		return err
	}
	return s.refreshTotals(ctx)
}

// refreshTotals waits for a heartbeat that shows all that has been written so far.
func (s *scheduler) refreshTotals(ctx context.Context) error {
	for s.leaser.outdate(); s.leaser.outdated(); {
		if err := s.await(ctx, nil, time.Time{}); err != nil {
			return err
		}
	}
	return nil
}

func (s *scheduler) saveOptions(ctx context.Context, crawl store.Store) error {
	saved, err := learn.LoadGoal(ctx, crawl)
	if err != nil {
		return err
	}
	counts, err := crawl.Counts(ctx)
	if err != nil {
		return err
	}
	s.options.DecideGoal(saved, counts.Labelled > 0)
	if err := s.options.Save(ctx, crawl); err != nil {
		return err
	}
	return crawl.PutNote(ctx, store.NoteStop, nil)
}

// namesSitemap finds the seeds that are read as sitemaps, whether or not others are looked for.
var namesSitemap = regexp.MustCompile(`(?i)://[^/]+/.*sitemap[^?]*\.xml(\.gz)?(\?|$)`)

// Each run queues the seeds again, which gives those that failed another try. A list of more than manySeeds is
// queued only until the crawl has a page, or when the list changes: noteSeeds identifies the last one.
const (
	manySeeds = 10_000
	noteSeeds = "seeds queued"
)

func (s *scheduler) queueSeeds(ctx context.Context, crawl store.Store, counts store.Counts) error {
	seeds := s.policy.Scope.Edits().Kept(s.options.Seeds)
	s.watcher.trust(seeds)
	if len(seeds) <= manySeeds {
		return s.addSeeds(ctx, crawl, seeds)
	}
	list := fmt.Append(nil, xxhash.Sum64String(strings.Join(seeds, "\n")), s.options.Sitemaps)
	last, err := crawl.Note(ctx, noteSeeds)
	if err != nil || counts.Pages > 0 && bytes.Equal(last, list) {
		return err
	}
	if err := s.addSeeds(ctx, crawl, seeds); err != nil {
		return err
	}
	return crawl.PutNote(ctx, noteSeeds, list)
}

func (s *scheduler) addSeeds(ctx context.Context, crawl store.Store, seeds []string) error {
	additions := make([]store.Addition, 0, len(seeds))
	mapped := map[string]bool{}
	for _, seed := range seeds {
		additions = append(additions, store.Addition{URL: seed, Score: store.ScoreSeed, Seed: true, Sitemap: namesSitemap.MatchString(seed)})
		// Asking for this has robots.txt read, and so finds the other sitemaps even if the seed was crawled long ago.
		if origin := visit.Origin(seed); s.options.readsSitemaps() && !mapped[origin] {
			mapped[origin] = true
			additions = append(additions, store.Addition{URL: origin + visit.UsualSitemap, Score: store.ScoreSitemap, Sitemap: true})
		}
	}
	_, err := crawl.Add(ctx, additions)
	return err
}
