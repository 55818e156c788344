package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

const (
	defaultPiece, maxPiece = 10_000, 50_000 // characters

	// keptTexts pages are remembered, so that the later pieces of one are cut from the same text, with no new fetch.
	keptTexts = 8

	fetchTime = maxWait * time.Second
)

// textKey has no crawl for a page of read_url.
type textKey struct{ crawl, url string }

type text struct {
	url, title, markdown string
	sections             []content.Section
}

func textOf(page *corpus.Page) (text, error) {
	main := page.Main(content.Markdown)
	return text{page.Doc.URL, page.Doc.Title, cmp.Or(main.String(), page.Doc.Text), main.Sections()}, nil
}

// outline lists the headings, each with its anchor and the size of its section.
func (t text) outline() string {
	var lines []string
	for _, s := range t.sections {
		about := terminal.Count(utf8.RuneCountInString(s.Text), "character")
		if s.Anchor != "" {
			about = "#" + s.Anchor + ", " + about
		}
		lines = append(lines, fmt.Sprintf("%s- %s (%s)", strings.Repeat("  ", s.Level-1), s.Title, about))
	}
	return cmp.Or(strings.Join(lines, "\n"), "The page has no headings.")
}

// section finds one by its address or anchor, or else gives all that have a heading.
func (t text) section(name string) (string, error) {
	var titled []string
	for _, s := range t.sections {
		if s.Anchor != "" && slices.Contains([]string{s.Anchor, "#" + s.Anchor, content.SectionURL(t.url, s.Anchor)}, name) {
			return s.Text, nil
		}
		if strings.EqualFold(s.Title, strings.TrimSpace(name)) {
			titled = append(titled, s.Text)
		}
	}
	switch {
	case len(titled) > 0:
		return strings.Join(titled, "\n\n"), nil
	case name == t.url: // It is the section_url of a passage with no anchor above it.
		return t.markdown, nil
	}
	return "", fmt.Errorf("the page has no section %.200q; give outline to list them", name)
}

type pieceInput struct {
	URL      string `json:"url"`
	Offset   int    `json:"offset,omitempty" jsonschema:"the next_offset of the last call, for the next piece"`
	MaxChars int    `json:"max_chars,omitempty" jsonschema:"10000 by default, and up to 50000"`
	Outline  bool   `json:"outline,omitempty" jsonschema:"give only the headings, with the size of each section"`
	Section  string `json:"section,omitempty" jsonschema:"give only the section with this heading, anchor or section_url"`
}

type piece struct {
	URL        string `json:"url" jsonschema:"after redirects"`
	Title      string `json:"title"`
	Markdown   string `json:"markdown"`
	TotalChars int    `json:"total_chars"`
	NextOffset int    `json:"next_offset,omitempty" jsonschema:"absent in the last piece"`
}

type pageInput struct {
	crawlName
	pieceInput
}

func (s *server) readPage(ctx context.Context, in pageInput) (piece, error) {
	if _, err := s.locate(in.Crawl); err != nil {
		return piece{}, err
	}
	return s.read(in.Crawl, in.pieceInput, func() (text, error) {
		return query(ctx, s, in.Crawl, func(crawl *inspect.Service) (text, error) {
			view, link, err := crawl.LookUpPage(ctx, in.URL)
			if err != nil {
				return text{}, err
			}
			record, doc, err := view.Open(ctx, link.ID)
			if err != nil {
				return text{}, err
			}
			return textOf(&corpus.Page{Doc: doc, Response: record.Response})
		})
	})
}

func (s *server) readURL(ctx context.Context, in pieceInput) (piece, error) {
	urls, err := s.checkURLs([]string{in.URL}) // which makes it http or https: anything else would be read as a file
	if err != nil {
		return piece{}, err
	}
	return s.read("", in, func() (text, error) {
		ctx, cancel := context.WithTimeout(ctx, fetchTime)
		defer cancel()
		t, err := s.fetchText(ctx, urls[0])
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("%s was not fetched within %v", urls[0], fetchTime)
		}
		return t, err
	})
}

func (s *server) fetchText(ctx context.Context, url string) (text, error) {
	select {
	case s.fetching <- struct{}{}:
		defer func() { <-s.fetching }()
	case <-ctx.Done():
		return text{}, ctx.Err()
	}
	var spec session.Spec
	if err := s.describe(&spec); err != nil {
		return text{}, err
	}
	input, err := corpus.Open(ctx, []string{url}, corpus.Options{Fetch: func(ctx context.Context, urls []string) (store.Records, error) {
		spec.Seeds = urls
		return s.crawls.Fetch(ctx, spec)
	}})
	if err != nil {
		return text{}, err
	}
	defer input.Close()
	for t, err := range corpus.Each(ctx, input, textOf) {
		return t, err
	}
	return text{}, fmt.Errorf("%s has no page", url)
}

// read cuts a piece from a text. The first piece is always of a fresh one.
func (s *server) read(crawl string, in pieceInput, load func() (text, error)) (piece, error) {
	size, err := bounded("max_chars", in.MaxChars, defaultPiece, maxPiece)
	if err != nil {
		return piece{}, err
	}
	if _, err := bounded("offset", in.Offset, 0, math.MaxInt32); err != nil {
		return piece{}, err
	}
	key := textKey{crawl, in.URL}
	t, kept := s.texts.Get(key)
	if !kept || in.Offset == 0 {
		if t, err = load(); err != nil {
			return piece{}, err
		}
		s.texts.Add(key, t)
	}
	switch {
	case in.Outline && in.Section != "":
		return piece{}, errors.New("give outline or section, and not both")
	case in.Outline:
		t.markdown = t.outline()
	case in.Section != "":
		if t.markdown, err = t.section(in.Section); err != nil {
			return piece{}, err
		}
	}
	return t.cut(in.Offset, size)
}

// cut ends a piece after a paragraph, a line or a word, if one ends in its second half.
func (t text) cut(offset, size int) (piece, error) {
	characters := []rune(t.markdown)
	if offset > len(characters) {
		return piece{}, fmt.Errorf("offset is %d, and the text has %d characters", offset, len(characters))
	}
	p := piece{URL: t.url, Title: t.title, TotalChars: len(characters)}
	rest := characters[offset:]
	if len(rest) <= size {
		p.Markdown = string(rest)
		return p, nil
	}
	p.Markdown = string(rest[:size])
	for _, boundary := range []string{"\n\n", "\n", " "} {
		if i := strings.LastIndex(p.Markdown, boundary); i > len(p.Markdown)/2 {
			p.Markdown = p.Markdown[:i+len(boundary)]
			break
		}
	}
	p.NextOffset = offset + utf8.RuneCountInString(p.Markdown)
	return p, nil
}
