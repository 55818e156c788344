package corpus

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/forage/forage/store"
)

// keepBytes is how much of an input may stay in memory, parsed, between the passes.
const keepBytes = 192 << 20

// survey is the first pass. It learns which pages there are, the redirects and, if they are wanted, the links.
func (in *Input) survey(ctx context.Context) error {
	labels := in.options.Labels
	if len(labels) == 0 {
		labels = in.crawlLabels
	}
	if in.surveyed || !in.options.InLinks && !in.options.Templates && len(labels) == 0 {
		return nil
	}

	in.graph = newGraph()
	var kept []item
	pages, size := 0, 0
	err := mapFrom(ctx, in.read, in.parseForSurvey, func(it item) {
		if it.redirect != "" {
			in.graph.addRedirect(it.url, it.redirect)
			return
		}
		in.learn(it)
		if size += it.size(); size <= keepBytes {
			kept = append(kept, it)
		} else {
			kept = nil
		}
		pages++
		in.progress(true, pages)
	})
	if err != nil {
		return err
	}
	in.graph.finish()
	if err := in.matchLabels(labels); err != nil {
		return errors.Join(in.damage, err)
	}
	in.kept, in.surveyed = kept, true
	return nil
}

func (in *Input) parseForSurvey(it item) (item, error) {
	if it.redirect == "" && (in.options.InLinks && !it.linkless || in.teachesTemplate(it)) {
		it.parse()
	}
	return it, nil
}

// learn takes pages in input order, so that what it learns does not depend on the cores' timing.
func (in *Input) learn(it item) {
	if in.teachesTemplate(it) {
		in.templates.Learn(it.Doc)
	}
	if !in.options.InLinks {
		it.Doc = nil
	}
	in.graph.addPage(it.url, it.Doc)
}

// teachesTemplate never turns from false to true, so a page for which it holds in learn has been parsed.
func (in *Input) teachesTemplate(it item) bool {
	return in.options.Templates && it.Response.Status != 0 && in.templates.Wants(it.url)
}

// matchLabels finds each label's page. Where several lead to one page, the label of its own URL wins, else the first.
func (in *Input) matchLabels(labels []Labelled) error {
	in.labels = make(map[store.ID]Labelled, len(labels))
	var unmatched []Labelled
	for _, label := range labels {
		id, ok := in.graph.find(label.URL)
		if rest, secure := strings.CutPrefix(label.URL, "https://"); !ok && secure && label.anyScheme {
			id, ok = in.graph.find("http://" + rest)
		}
		if !ok {
			unmatched = append(unmatched, label)
			continue
		}
		if _, taken := in.labels[id]; !taken || id == store.IDOf(label.URL) {
			in.labels[id] = label
		}
	}
	if len(in.options.Labels) == 0 {
		return nil // a crawl may well have labels for pages that it has not fetched
	}
	in.unmatched = unmatched
	if len(in.labels) == 0 {
		return fmt.Errorf("%w: the labels are for %s, and the pages have URLs such as %s",
			errNoMatch, someURLs(unmatched), in.graph.sample())
	}
	return nil
}

// errNoMatch means that labels were given and not one is for a page of the input.
var errNoMatch = errors.New("no labelled URL matches a page")

func (in *Input) label(it *item) {
	if len(in.labels) == 0 {
		return
	}
	if label, ok := in.labels[store.IDOf(it.url)]; ok {
		it.Label, it.Columns = label.Label, label.Columns
	} else if len(in.options.Labels) > 0 {
		it.Label = ""
	}
}

// spellings makes one label of those that share a labelKey. A stream cannot wait to see which is commonest.
type spellings map[string]string

func (s spellings) first(label string) string {
	key := labelKey(label)
	if _, ok := s[key]; !ok {
		s[key] = label
	}
	return s[key]
}
