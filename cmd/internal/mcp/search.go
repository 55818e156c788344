package mcp

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/forage/forage/crawler/control"
)

const (
	defaultResults, maxResults = 20, 100

	// searchTime is how long a search goes on before it gives what it has, and a cursor.
	searchTime = 10 * time.Second
)

type searchInput struct {
	crawlName
	Words    string  `json:"words,omitempty" jsonschema:"each must be in the title or the text, in some form"`
	Label    string  `json:"label,omitempty" jsonschema:"only pages with this label, such as relevant"`
	MinScore float64 `json:"min_score,omitempty" jsonschema:"the least probability of that label, or else of being wanted, from 0 to 1"`
	Site     string  `json:"site,omitempty" jsonschema:"only pages of this site or host"`
	Limit    int     `json:"limit,omitempty" jsonschema:"20 by default, and up to 100"`
	Cursor   int     `json:"cursor,omitempty" jsonschema:"the next_cursor of the last call, for more"`
}

type found struct {
	URL   string  `json:"url"`
	Title string  `json:"title"`
	Label string  `json:"label"`
	Score float64 `json:"score"`
}

type results struct {
	Pages      []found `json:"pages"`
	NextCursor int     `json:"next_cursor,omitempty" jsonschema:"absent once every page has been searched"`
}

func (s *server) searchPages(ctx context.Context, in searchInput) (results, error) {
	limit, err := bounded("limit", in.Limit, defaultResults, maxResults)
	if err != nil {
		return results{}, err
	}
	if _, err := bounded("cursor", in.Cursor, 0, math.MaxInt32); err != nil {
		return results{}, err
	}
	if in.MinScore < 0 || in.MinScore > 1 {
		return results{}, errors.New("min_score is a probability: give 0 to 1")
	}
	selection := control.Selection{Words: in.Words, Site: in.Site}
	selection.MinScore = in.MinScore
	if in.Label != "" {
		selection.Labels = []string{in.Label}
	}
	return query(ctx, s, in.Crawl, func(crawl *control.Service) (results, error) {
		out := results{Pages: []found{}, NextCursor: in.Cursor}
		for start := time.Now(); ; {
			listing, err := crawl.Browse(ctx, selection, out.NextCursor, limit-len(out.Pages))
			if err != nil {
				return out, err
			}
			for _, p := range listing.Pages {
				out.Pages = append(out.Pages, found{p.URL, p.Title, p.Label, math.Round(100*p.Score) / 100})
			}
			out.NextCursor = listing.Before
			if out.NextCursor == 0 || len(out.Pages) == limit || time.Since(start) > searchTime {
				return out, nil
			}
		}
	})
}
