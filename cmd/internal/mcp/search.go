package mcp

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/forage/forage/cmd/internal/answer"
	"github.com/forage/forage/cmd/internal/inspect"
)

const (
	defaultResults, maxResults = 20, 100

	// searchTime is how long a search goes on before it gives what it has, and a cursor.
	searchTime = 10 * time.Second
)

type searchInput struct {
	crawlName
	Words    string  `json:"words,omitempty" jsonschema:"a question or some words, by which the pages are ranked; what is in double quotation marks must be on the page as it stands"`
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
	Score float64 `json:"score" jsonschema:"the label's probability"`

	Passage    string   `json:"passage,omitempty" jsonschema:"the one that best answers the words"`
	Headings   []string `json:"headings,omitempty" jsonschema:"those above the passage"`
	SectionURL string   `json:"section_url,omitempty" jsonschema:"the passage's section, for read_page"`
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
	selection := inspect.Selection{Site: in.Site}
	selection.MinScore = in.MinScore
	if in.Label != "" {
		selection.Labels = []string{in.Label}
	}
	return query(ctx, s, in.Crawl, func(crawl *inspect.Service) (results, error) {
		if strings.TrimSpace(in.Words) != "" {
			return rankPages(ctx, crawl, answer.Request{Question: in.Words, Selection: selection}, in.Cursor, limit)
		}
		out := results{Pages: []found{}, NextCursor: in.Cursor}
		for start := time.Now(); ; {
			listing, err := crawl.Browse(ctx, selection, out.NextCursor, limit-len(out.Pages))
			if err != nil {
				return out, err
			}
			for _, p := range listing.Pages {
				out.Pages = append(out.Pages, foundOf(p))
			}
			out.NextCursor = listing.Before
			if out.NextCursor == 0 || len(out.Pages) == limit || time.Since(start) > searchTime {
				return out, nil
			}
		}
	})
}

func foundOf(p inspect.Page) found {
	return found{URL: p.URL, Title: p.Title, Label: p.Label, Score: math.Round(100*p.Score) / 100}
}

// rankPages gives the answers to a question that come after the first few.
func rankPages(ctx context.Context, crawl *inspect.Service, request answer.Request, after, limit int) (results, error) {
	view, err := crawl.View(ctx)
	if err != nil {
		return results{}, err
	}
	request.Limit = min(after+limit+1, answer.MaxLimit) // The one more tells whether there are more.
	request.Vectors = answer.Vectors(ctx, view)
	ranked, err := answer.Find(ctx, view, request)
	out := results{Pages: []found{}}
	for i := after; i < len(ranked.Answers); i++ {
		if len(out.Pages) == limit {
			out.NextCursor = i
			break
		}
		a := ranked.Answers[i]
		page := foundOf(a.Page)
		page.Passage, page.Headings, page.SectionURL = a.Passage, a.Headings, a.SectionURL
		out.Pages = append(out.Pages, page)
	}
	return out, err
}
