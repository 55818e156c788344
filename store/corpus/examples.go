package corpus

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"slices"
	"strings"

	"github.com/forage/forage/store"
)

// Examples finds a crawl's examples among the pages of some INPUTs.
//
// The labels that it returns are those of options.Labels, each under the URL of its page where there is one; the
// crawl must fetch the others. With no options.Labels, they are the labels that the pages came with.
func Examples(ctx context.Context, paths []string, options Options) ([]store.Example, []Labelled, error) {
	if len(paths) == 0 {
		return nil, options.Labels, CheckFetchable(options.Labels)
	}
	options.LabelledOnly, options.InLinks = true, true
	in, err := Open(ctx, paths, options)
	if err != nil {
		return nil, nil, err
	}
	defer in.Close()

	var examples []store.Example
	var labels []Labelled
	seen := map[store.ID]bool{}
	for page, err := range Each(ctx, in, func(p *Page) (*Page, error) { return p, nil }) {
		if errors.Is(err, errNoMatch) && in.damage == nil {
			break
		}
		if err != nil {
			return nil, nil, err
		}
		url := page.Doc.URL
		if url == "" {
			url = fmt.Sprintf("http://example.invalid/%x", store.IDOf(page.Doc.Text)) // the store knows examples by URL
		}
		if id := store.IDOf(url); !seen[id] {
			seen[id] = true
			examples = append(examples, store.Example{URL: url, Response: responseOf(page.Response, page.Doc.Title, page.Doc.Text), InLinks: page.InLinks})
			labels = append(labels, Labelled{URL: url, Label: page.Label, Columns: page.Columns})
		}
	}
	return examples, slices.Concat(labels, in.unmatched), CheckFetchable(in.unmatched)
}

// responseOf gives a page's response, or for a record, which has none, one that reads as the same title and text.
func responseOf(response store.Response, title, text string) store.Response {
	if response.Status != 0 {
		return response
	}
	body := "<!doctype html><title>" + html.EscapeString(title) + "</title><p>" + strings.ReplaceAll(html.EscapeString(text), "\n", "<p>")
	return store.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {utf8HTML}}, Body: []byte(body)}
}
