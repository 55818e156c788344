package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// world is an archive, split into the web to crawl and the pages that examples come from.
type world struct {
	settings
	archive *replay.Archive
	truth   map[store.ID]string // of the web
	seeds   []string
	pool    []corpus.Labelled
	hidden  map[store.ID]bool // the pool's pages
}

func openWorld(s settings) (*world, error) {
	rows, err := corpus.ReadLabels(s.labels)
	if err != nil {
		return nil, err
	}
	column, value, _ := strings.Cut(s.examplesFrom, "=")
	w := &world{settings: s, truth: map[store.ID]string{}, hidden: map[store.ID]bool{}}
	for _, row := range rows {
		if given, ok := row.Columns[strings.ToLower(column)]; ok && given == value {
			w.pool, w.hidden[store.IDOf(row.URL)] = append(w.pool, row), true
			continue
		}
		if w.truth[store.IDOf(row.URL)] = row.Label; row.Label == s.seedLabel {
			w.seeds = append(w.seeds, row.URL)
		}
	}
	if len(w.pool) == 0 || len(w.seeds) == 0 {
		return nil, fmt.Errorf("%s has %d rows for --examples-from and %d for --seeds; each needs some", s.labels, len(w.pool), len(w.seeds))
	}
	w.archive, err = replay.Open(s.warc)
	return w, err
}

// RoundTrip serves the archive, less the pool.
func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	if w.hidden[store.IDOf(r.URL.String())] {
		return &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{}, Body: http.NoBody, Request: r}, nil
	}
	return w.archive.RoundTrip(r)
}

// crawl fetches all that the seeds reach inside their domains, with examples drawn from the pool.
func (w *world) crawl(ctx context.Context, s store.Store, dice *rand.Rand) error {
	pool, taken := slices.Clone(w.pool), map[string]int{}
	dice.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	drawn := slices.DeleteFunc(pool, func(row corpus.Labelled) bool {
		taken[row.Label]++
		return taken[row.Label] > w.examples
	})
	examples, drawn, err := corpus.Examples(ctx, []string{w.warc}, corpus.Options{Labels: drawn})
	if err != nil {
		return err
	}
	labels := make([]store.Label, len(drawn))
	for i, row := range drawn {
		labels[i] = store.Label{URL: row.URL, Label: row.Label}
	}
	for i := range examples {
		// The archive knows which crawled pages link to an example, but a user's file of examples would not.
		examples[i].InLinks = slices.DeleteFunc(examples[i].InLinks, func(in extract.InLink) bool { return !w.hidden[store.IDOf(in.URL)] })
	}
	if err := errors.Join(s.PutExamples(ctx, examples), s.PutLabels(ctx, labels)); err != nil {
		return err
	}

	options := crawler.Options{Seeds: w.seeds, Scope: scope.Rules{Mode: scope.Domain}, Delay: crawler.NoDelay}
	options.Fetch.Transport = w
	if w.target != "" {
		options.Goal.Targets = []string{w.target}
	}
	_, err = crawler.Run(ctx, s, options)
	return errors.Join(err, ctx.Err())
}
