// Package card describes the pages of an export as a data card: Markdown that opens with the YAML of a Hugging Face
// dataset card. It shows a page's text, and the user's, only as code, so that none of it can become a link or a tag.
package card

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/teach"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/extract"
)

// Card is what is known of the pages that an export gives.
type Card struct {
	tabular.Tally
	request export.Request
	spec    session.Spec
	view    *inspect.View

	first, last       time.Time // that any was fetched
	words, nearCopies int
	// Pages by each value, with "" for none.
	hosts, languages, licenses, labels, labelSources map[string]int

	teaching teach.Teaching
	judge    *ledger.Report // nil if the crawl had none
}

// Survey reads the pages that a request would export.
func Survey(ctx context.Context, s *inspect.Service, request export.Request) (c *Card, err error) {
	c = &Card{
		request: request, hosts: map[string]int{}, languages: map[string]int{}, licenses: map[string]int{},
		labels: map[string]int{}, labelSources: map[string]int{},
	}
	if c.view, err = s.View(ctx); err != nil {
		return nil, err
	}
	if c.spec, err = session.Saved(ctx, c.view.Records); err != nil {
		return nil, err
	}
	if c.teaching, err = teach.New(s).Teaching(ctx); err != nil {
		return nil, err
	}
	asked, err := ledger.Load(ctx, c.view.Records)
	if err != nil {
		return nil, err
	}
	c.judge = asked.Report()

	request.What, request.Format, request.OnPage = export.Pages, tabular.JSONL, c.add
	request.Fields.Names = []string{"license", "words"}
	request.Fields.Components = false
	done, err := export.Write(ctx, c.view, io.Discard, request)
	c.Tally = done.Tally
	return c, err
}

func (c *Card) add(page *tabular.Row) {
	c.hosts[extract.Host(page.URL)]++
	c.languages[page.Language]++
	c.licenses[page.License]++
	c.labels[page.Label]++
	if page.Label != "" {
		c.labelSources[page.Source()]++
	}
	c.words += page.Words
	if page.DuplicateOf != "" {
		c.nearCopies++
	}
	if c.first.IsZero() || page.FetchedAt.Before(c.first) {
		c.first = page.FetchedAt
	}
	c.last = slices.MaxFunc([]time.Time{c.last, page.FetchedAt}, time.Time.Compare)
}

// rows counts those of the export.
func (c *Card) rows() int { return cmp.Or(c.Records, c.Chunks, c.Pages) }
