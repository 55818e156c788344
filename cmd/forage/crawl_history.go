package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

const noteSettings = "settings"

// savedCrawl is what the crawl command remembers between runs. It holds no secrets.
type savedCrawl struct {
	Flags     configs.Saved
	Seeds     []string
	LikeSeeds bool     // the seeds are the examples
	Logins    []string // hosts whose seeds came with credentials
	Demo      bool     // the web is the demo's generated one
	Imported  imported
}

// crawlHistory is what earlier runs left. It is zero for a new crawl, and for one whose first start was cut short.
type crawlHistory struct {
	savedCrawl
	goal    learn.Goal
	labels  []store.Label
	pages   int
	waiting int // queued links
}

func (h crawlHistory) begun() bool { return len(h.Seeds) > 0 }

// barren tells whether the crawl holds no page, and nothing of the user's that is not also in their files.
func (h crawlHistory) barren() bool {
	return h.pages == 0 && h.waiting <= len(h.Seeds)+len(h.labels) &&
		!slices.ContainsFunc(h.labels, func(l store.Label) bool { return h.Imported.Labels[l.URL] != l.Label })
}

func loadHistory(ctx context.Context, records store.Records) (crawlHistory, error) {
	var h crawlHistory
	counts, err := records.Counts(ctx)
	if err != nil {
		return h, err
	}
	h.pages, h.waiting = counts.Pages, counts.Queued
	note, err := records.Note(ctx, noteSettings)
	if err != nil || len(note) == 0 {
		return h, err
	}
	if err := json.Unmarshal(note, &h.savedCrawl); err != nil {
		return h, fmt.Errorf("reading the crawl's saved settings: %w", err)
	}
	if h.goal, err = learn.LoadGoal(ctx, records); err != nil {
		return h, err
	}
	h.labels, err = records.Labels(ctx)
	return h, err
}

func saveSettings(ctx context.Context, records store.Records, saved savedCrawl) error {
	note, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return records.PutNote(ctx, noteSettings, note)
}

// admits refuses a request for another topic or model, or with seeds that share none with the crawl's.
func (h crawlHistory) admits(r *crawlRequest) error {
	var differs string
	switch {
	case !h.begun():
		return nil
	case r.Topic != "" && !sameWords(r.Topic, h.goal.Topic):
		differs = fmt.Sprintf("looks for %s, not for %q", describeGoal(h.goal, h.LikeSeeds), r.Topic)
	case r.model != nil && !bytes.Equal(r.model, h.goal.Fixed):
		differs = fmt.Sprintf("looks for %s, and did not begin with the model in %s", describeGoal(h.goal, h.LikeSeeds), r.Model)
	case len(r.seeds) > 0 && len(distinctURLs(slices.Concat(h.Seeds, r.seeds))) == len(h.Seeds)+len(r.seeds):
		differs = "began from other seeds, such as " + h.Seeds[0]
	default:
		return nil
	}
	return fmt.Errorf("the crawl %s %s; start another with --dir, or queue more URLs in this one with forage add", describePlace(r.Location), differs)
}

func sameWords(a, b string) bool {
	words := func(text string) []string { return slices.Sorted(strings.FieldsSeq(strings.ToLower(text))) }
	return slices.Equal(words(a), words(b))
}
