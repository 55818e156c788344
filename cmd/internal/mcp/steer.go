package mcp

import (
	"context"
	"errors"
	"fmt"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/steer"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store/corpus"
)

type label struct {
	URL   string `json:"url"`
	Label string `json:"label" jsonschema:"relevant, other, or another of the crawl's labels; an empty one takes a label back"`
}

type labelInput struct {
	crawlName
	Labels []label `json:"labels"`
}

type labelled struct {
	Labelled int `json:"labelled"`
	Removed  int `json:"removed"`
}

// labelPages takes only stored pages. A crawl would fetch any other labelled URL as it does the user's own.
func (s *server) labelPages(ctx context.Context, in labelInput) (labelled, error) {
	if len(in.Labels) == 0 || len(in.Labels) > maxURLs {
		return labelled{}, fmt.Errorf("give 1 to %d labels, not %d", maxURLs, len(in.Labels))
	}
	return query(ctx, s, in.Crawl, func(crawl *inspect.Service) (labelled, error) {
		labels := make([]control.Label, len(in.Labels))
		for i, l := range in.Labels {
			view, link, err := crawl.LookUpPage(ctx, l.URL)
			if err != nil {
				return labelled{}, err
			}
			if l.Label != "" { // A slip must not make a new label, which the crawl would then look for.
				if _, err := corpus.MatchLabels([]string{l.Label}, view.Choices()); err != nil {
					return labelled{}, err
				}
			}
			labels[i] = control.Label{URL: link.URL, Label: l.Label}
		}
		done, err := crawl.Label(ctx, labels)
		if err != nil {
			return labelled{}, err
		}
		if _, err := crawl.Retrain(ctx); err != nil {
			return labelled{}, fmt.Errorf("the labels are stored, but learning from them failed: %w", err)
		}
		return labelled{done.Labels, done.Removed}, nil
	})
}

type addInput struct {
	crawlName
	URLs []string `json:"urls"`
}

type added struct {
	Queued     int            `json:"queued"`
	Known      int            `json:"known" jsonschema:"queued or fetched before"`
	OutOfScope map[string]int `json:"out_of_scope,omitempty" jsonschema:"those that the crawl may not fetch, by cause"`
}

// addURLs adds links, not seeds, which would widen the scope.
func (s *server) addURLs(ctx context.Context, in addInput) (added, error) {
	if len(in.URLs) == 0 {
		return added{}, errors.New("give at least one URL")
	}
	if _, err := s.checkURLs(in.URLs); err != nil {
		return added{}, err
	}
	additions := make([]corpus.Addition, len(in.URLs))
	for i, url := range in.URLs {
		additions[i].URL = url
	}
	return query(ctx, s, in.Crawl, func(crawl *inspect.Service) (added, error) {
		done, err := steer.Add(ctx, crawl.Records(), additions)
		return added{done.Queued, done.Known, done.Reasons}, err
	})
}
