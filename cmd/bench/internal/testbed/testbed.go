// Package testbed holds what the benchmarks share: a labelled archive, split into a web to crawl and a pool of pages
// that examples come from.
package testbed

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Bed is an archive with true labels. As an http.RoundTripper it serves the archive, less the pool.
type Bed struct {
	Web   []corpus.Labelled   // the labelled pages that can be crawled
	Truth map[store.ID]string // their labels; the last, of a page that has several

	warc    string
	archive *replay.Archive
	pool    []corpus.Labelled
	hidden  map[store.ID]bool
}

// Open reads an archive and its label file. The rows that match pool, which is COLUMN=VALUE or empty, are the pool.
func Open(warc, labels, pool string) (*Bed, error) {
	rows, err := corpus.ReadTopics(labels)
	if err != nil {
		return nil, err
	}
	column, value, _ := strings.Cut(pool, "=")
	b := &Bed{warc: warc, Truth: map[store.ID]string{}, hidden: map[store.ID]bool{}}
	for _, row := range rows {
		if given, ok := row.Columns[strings.ToLower(column)]; ok && pool != "" && given == value {
			b.pool, b.hidden[store.IDOf(row.URL)] = append(b.pool, row), true
		} else {
			b.Web, b.Truth[store.IDOf(row.URL)] = append(b.Web, row), row.Label
		}
	}
	if pool != "" && len(b.pool) == 0 {
		return nil, fmt.Errorf("no row of %s has %s: give --examples-from a COLUMN=VALUE that some rows have", labels, pool)
	}
	b.archive, err = replay.Open(warc)
	return b, err
}

// Close frees the archive.
func (b *Bed) Close() error { return b.archive.Close() }

// RoundTrip answers a request from the archive.
func (b *Bed) RoundTrip(r *http.Request) (*http.Response, error) {
	if b.hidden[store.IDOf(r.URL.String())] {
		return &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{}, Body: http.NoBody, Request: r}, nil
	}
	return b.archive.RoundTrip(r)
}

// URLs lists the pages of the web that have a label.
func (b *Bed) URLs(label string) (urls []string) {
	for _, row := range b.Web {
		if row.Label == label {
			urls = append(urls, row.URL)
		}
	}
	return urls
}

// Examples are pages with the user's labels.
type Examples struct {
	pages  []store.Example
	labels []store.Label
}

// Draw takes some examples of each label from the pool.
func (b *Bed) Draw(ctx context.Context, each int, dice *rand.Rand) (Examples, error) {
	pool, taken := slices.Clone(b.pool), map[string]int{}
	dice.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	drawn := slices.DeleteFunc(pool, func(row corpus.Labelled) bool {
		taken[row.Label]++
		return taken[row.Label] > each
	})
	pages, drawn, err := corpus.Examples(ctx, []string{b.warc}, corpus.Options{Labels: drawn})
	for i := range pages {
		// The archive knows which crawled pages link to an example, but a user's file of examples would not.
		pages[i].InLinks = slices.DeleteFunc(pages[i].InLinks, func(in extract.InLink) bool { return !b.hidden[store.IDOf(in.URL)] })
	}
	e := Examples{pages: pages}
	for _, row := range drawn {
		e.labels = append(e.labels, store.Label{URL: row.URL, Label: row.Label})
	}
	return e, err
}

// Put gives the examples to a crawl.
func (e Examples) Put(ctx context.Context, records store.Records) error {
	return errors.Join(records.PutExamples(ctx, e.pages), records.PutLabels(ctx, e.labels))
}
