package crawler

import (
	"context"
	"fmt"
	"time"

	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// noteAdmitted identifies the settings that the Outside links were last judged under.
const noteAdmitted = "admitted"

// start saves what the crawl is for, and queues what the user named. It is safe to repeat, from any point.
func (e *engine) start(ctx context.Context) error {
	saved, err := learn.LoadGoal(ctx, e.store)
	if err != nil {
		return err
	}
	counts, err := e.store.Counts(ctx)
	if err != nil {
		return err
	}
	e.options.DecideGoal(saved, counts.Labelled > 0)
	if err := e.options.Save(ctx, e.store); err != nil {
		return err
	}
	model, err := learn.Load(ctx, e.store)
	if err != nil {
		return err
	}
	model = model.WithVectors(e.options.Goal.Vectors)
	e.judge = &judge{options: &e.options, client: e.client, model: model}
	e.trainer.startFrom(model)
	if err := e.store.PutNote(ctx, store.NoteStop, nil); err != nil {
		return err
	}
	if err := e.readNotes(ctx); err != nil {
		return err
	}
	if e.paused {
		e.notice("This crawl is paused. Resume it in the dashboard: forage ui")
	}
	if err := e.queueSeeds(ctx); err != nil {
		return err
	}
	if e.options.Revisit > 0 {
		if _, err := e.store.Revisit(ctx, time.Now().Add(-e.options.Revisit)); err != nil {
			return err
		}
	} else if err := e.meter.resume(ctx, e.store); err != nil {
		return err
	}
	return e.queueExamples(ctx, true)
}

// readNotes follows what the user has changed: the scope, and whether the crawl is paused.
func (e *engine) readNotes(ctx context.Context) error {
	paused, err := e.store.Note(ctx, store.NotePaused)
	if err != nil {
		return err
	}
	e.paused = len(paused) > 0
	next := *e.judge
	if next.scope, err = scope.Load(ctx, e.store); err != nil {
		return err
	}
	for _, seed := range next.scope.Seeds() {
		e.client.Trust(seed)
	}
	e.judge = &next
	return e.readmit(ctx)
}

// readmit queues the stored links that qualify under new settings.
func (e *engine) readmit(ctx context.Context) error {
	settings := fmt.Sprint(e.judge.scope.Digest(), e.options.Fetch.AllowPrivate)
	last, err := e.store.Note(ctx, noteAdmitted)
	if err != nil || string(last) == settings {
		return err
	}
	scan := store.LinkScan{States: []store.State{store.Outside}, Limit: sweepLinks}
	for more := true; more; more = scan.After != 0 {
		if scan.After, err = e.store.Sweep(ctx, scan, e.judge.judge); err != nil {
			return err
		}
	}
	e.trainer.sweepAgain = true
	return e.store.PutNote(ctx, noteAdmitted, []byte(settings))
}

func (e *engine) queueSeeds(ctx context.Context) error {
	additions := make([]store.Addition, 0, len(e.options.Seeds))
	mapped := map[string]bool{}
	for _, seed := range e.options.Seeds {
		e.client.Trust(seed)
		additions = append(additions, store.Addition{URL: seed, Score: scoreSeed, Seed: true, Sitemap: namesSitemap.MatchString(seed)})
		// Asking for this has robots.txt read, and so finds the other sitemaps even if the seed was crawled long ago.
		if origin := originOf(seed); e.options.Sitemaps && !mapped[origin] {
			mapped[origin] = true
			additions = append(additions, store.Addition{URL: origin + usualSitemap, Score: scoreSitemap, Sitemap: true})
		}
	}
	_, err := e.store.Add(ctx, additions)
	return err
}

// queueExamples queues the URLs that the user has labelled, and that have neither a page nor an example yet.
func (e *engine) queueExamples(ctx context.Context, retryFailed bool) error {
	labels, err := e.store.Labels(ctx)
	if err != nil {
		return err
	}
	ids := make([]store.ID, len(labels))
	for i, label := range labels {
		ids[i] = store.IDOf(label.URL)
	}
	links, err := e.store.Links(ctx, ids)
	if err != nil {
		return err
	}
	var additions []store.Addition
	for i, label := range labels {
		if _, err := extract.Normalize(label.URL); err != nil || label.Label == "" {
			continue // an example from a file may have a name and no URL
		}
		e.client.Trust(label.URL)
		links[i].ID = ids[i]
		if missing, err := e.lacksExample(ctx, links[i], retryFailed); err != nil {
			return err
		} else if missing {
			additions = append(additions, store.Addition{URL: label.URL, Score: scoreExample, Example: true})
		}
	}
	if len(additions) > 0 {
		_, err = e.store.Add(ctx, additions)
	}
	return err
}

func (e *engine) lacksExample(ctx context.Context, link store.Link, retryFailed bool) (bool, error) {
	for range maxRedirects {
		if link.Seq != 0 || link.State == store.Failed && !retryFailed {
			return false, nil
		}
		next, err := e.store.Examples(ctx, link.ID-1, 1)
		if err != nil || len(next) > 0 && store.IDOf(next[0].URL) == link.ID {
			return false, err
		}
		if link.State != store.Redirected {
			return link.State.Open() || link.State == store.Failed, nil
		}
		targets, err := e.store.Links(ctx, []store.ID{store.IDOf(link.Target)})
		if err != nil {
			return false, err
		}
		link = targets[0]
	}
	return false, nil
}
