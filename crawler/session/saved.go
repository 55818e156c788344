package session

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

const noteSession = "session"

// record is what a crawl has saved: the engine's options, and the Settings and imports in noteSession. In 0.2.0 that
// note had the options too, as they were set, and the engine had its own copy with the defaults filled in.
type record struct {
	Spec
	Imported imported
}

// history is what earlier runs left. Its Spec is zero for a new crawl, and for one whose first start was cut short.
type history struct {
	record
	labels        []store.Label
	added         []string // the URLs that were queued before the crawl began
	addedSeeds    []string // since it began, apart from the Spec
	pages, queued int
	anyLabelled   bool // of those pages
	vectors       embedding.Record
	ledger        ledger.Ledger
}

// aimless tells whether the crawl looks for pages like its seeds, and has stored pages but labelled none, as when its
// seeds are feeds.
func (h history) aimless() bool {
	return len(h.Goal.Seeds) > 0 && h.pages > 0 && !h.anyLabelled && len(h.labels) == 0
}

// barren tells whether the crawl holds no page, and nothing of the user's that is not also in their files.
func (h history) barren() bool {
	corrected := slices.ContainsFunc(h.labels, func(l store.Label) bool { return h.Imported.Labels[l.URL] != l.Label })
	return h.pages == 0 && h.queued <= len(h.Seeds)+len(h.labels) && !corrected
}

// Saved gives a crawl's Spec in its Stored form, whether a session or crawler.Run began it. It is zero if neither has.
func Saved(ctx context.Context, records store.Records) (Spec, error) {
	saved, err := loadRecord(ctx, records)
	return saved.Spec, err
}

func loadRecord(ctx context.Context, records store.Records) (r record, err error) {
	if r.Options, err = crawler.LoadOptions(ctx, records); err != nil || !r.Begun() {
		return r, err
	}
	r.Scope.LoggedIn = false // it follows from the secrets of each run
	note, err := records.Note(ctx, noteSession)
	if err == nil && len(note) > 0 {
		err = json.Unmarshal(note, &r)
	} else if err == nil {
		err = migrate(ctx, records, &r)
	}
	if err != nil {
		return record{}, fmt.Errorf("reading the crawl's saved settings: %w", err)
	}
	r.Spec = r.Stored()
	r.DefaultBudget = false // each plan decides it
	return r, nil
}

func loadHistory(ctx context.Context, records store.Records) (h history, err error) {
	counts, err := records.Counts(ctx)
	if err != nil {
		return h, err
	}
	h.pages, h.queued = counts.Pages, counts.Queued
	h.anyLabelled = len(counts.Labels) > 0
	if h.record, err = loadRecord(ctx, records); err != nil {
		return h, err
	}
	if !h.Begun() {
		queue, err := records.Queue(ctx, "", h.queued)
		for i := range queue {
			h.added = append(h.added, queue[i].URL)
		}
		return h, err
	}
	edits, err := scope.LoadEdits(ctx, records)
	if err != nil {
		return h, err
	}
	h.addedSeeds = edits.Seeds
	if h.vectors, err = embedding.LoadRecord(ctx, records); err != nil {
		return h, err
	}
	if h.ledger, err = ledger.Load(ctx, records); err != nil {
		return h, err
	}
	h.labels, err = records.Labels(ctx)
	h.labels = slices.DeleteFunc(h.labels, func(l store.Label) bool { return l.Source != store.FromUser })
	return h, err
}

// save writes a new crawl's options last. Until they are there the crawl counts as new, so a start that is cut short is
// simply made again.
func (p *plan) save(ctx context.Context, records store.Records) error {
	if len(p.examples) > 0 {
		if err := records.PutExamples(ctx, p.examples); err != nil {
			return err
		}
		p.examples = nil
	}
	if len(p.labels) > 0 {
		if err := records.PutLabels(ctx, p.labels); err != nil {
			return err
		}
	}
	spec := p.Spec.Stored()
	settings, err := json.Marshal(struct {
		Settings
		Imported imported
	}{spec.Settings, p.imported})
	if err != nil {
		return fmt.Errorf("saving the crawl's settings: %w", err)
	}
	// The options are saved as they were set. What follows from other settings, such as no pause under Replay, is not.
	options := spec.Options
	options.Scope, options.Goal, options.DefaultBudget = p.Options.Scope, p.Options.Goal, p.Options.DefaultBudget
	steps := []func() error{
		func() error { return records.PutNote(ctx, noteSession, settings) },
		func() error { return options.Save(ctx, records) },
	}
	if p.Resumed { // The note of 0.2.0 overrules the options, and must do so until they are replaced.
		slices.Reverse(steps)
	}
	if err := steps[0](); err != nil {
		return err
	}
	return steps[1]()
}
