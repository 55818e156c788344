package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/forage/forage/cmd/bench/internal/testbed"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

// world is an archive to crawl, and the settings to crawl it by.
type world struct {
	settings
	*testbed.Bed
}

func openWorld(s settings) (*world, error) {
	bed, err := testbed.Open(s.WARC, s.Labels, s.ExamplesFrom)
	return &world{s, bed}, err
}

// crawl fetches all that the seeds reach inside their domains, with examples drawn from the pool.
func (w *world) crawl(ctx context.Context, s store.Store, dice *rand.Rand) error {
	seeds := w.URLs(w.seedLabel)
	if len(seeds) == 0 {
		return fmt.Errorf("%s has no row labelled %q for --seeds", w.Labels, w.seedLabel)
	}
	examples, err := w.Draw(ctx, w.Examples, dice)
	if err != nil {
		return err
	}
	if err := examples.Put(ctx, s); err != nil {
		return err
	}
	options := crawler.Options{Seeds: seeds, Scope: scope.Rules{Mode: scope.Domain}, Delay: crawler.NoDelay}
	options.Fetch.Transport = w
	if w.target != "" {
		options.Goal.Targets = []string{w.target}
	}
	_, err = crawler.Run(ctx, s, options)
	return errors.Join(err, ctx.Err())
}
