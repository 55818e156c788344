package main

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

// labelsHelp says where labels come from, for the help of the commands that learn from them.
const labelsHelp = `Labels come from --labels, or else from the records' label field or the labels that you gave
a crawl's pages. Pages with no label count only as the sources of in-links.`

// study is the work that train, eval and cluster share: pages in, as terms.
type study struct {
	labels string
	method *classify.Options
	asJSON bool

	analyzer *extract.Analyzer
	missing  error // what could not be read; the command does its work on the rest, and then fails with this
}

// pageSet is some pages as terms, and what else is kept of each.
type pageSet struct {
	examples []classify.Example
	notes    []pageNote
}

type pageNote struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	columns map[string]string
}

func (s *study) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.labels, "labels", "", "a CSV or TSV `FILE` with url and label columns")
	cmd.Flags().BoolVar(&s.asJSON, "json", false, "write JSON")
}

// runs makes a command's RunE of its work.
func (s *study) runs(work func(cmd *cobra.Command, paths []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, paths []string) (err error) {
		if err := s.method.Validate(); err != nil {
			return usage(err)
		}
		if s.analyzer, err = s.method.Analyzer(); err != nil {
			return err
		}
		err = work(cmd, paths)
		return errors.Join(s.missing, err)
	}
}

func (s *study) open(cmd *cobra.Command, paths []string, labels string, labelledOnly bool) (in *corpus.Input, err error) {
	options := corpus.Options{InLinks: true, LabelledOnly: labelledOnly}
	if labels != "" {
		if options.Labels, err = corpus.ReadLabels(labels); err != nil {
			return nil, usage(err)
		}
	}
	return openInput(cmd, paths, options)
}

func (s *study) read(cmd *cobra.Command, in *corpus.Input) (set pageSet, err error) {
	analyze := func(p *corpus.Page) (pageSet, error) {
		// The title is copied so that it does not hold on to the whole page.
		note := pageNote{p.Doc.URL, strings.Clone(p.Doc.Title), p.Columns}
		return pageSet{[]classify.Example{{Terms: p.Terms(s.analyzer), Label: p.Label}}, []pageNote{note}}, nil
	}
	for page, err := range corpus.Each(cmd.Context(), in, analyze) {
		if _, partial := errors.AsType[*corpus.PartialError](err); partial {
			s.missing = errors.Join(s.missing, err)
			break
		}
		if err != nil {
			return pageSet{}, err
		}
		set.add(page)
	}
	for _, notice := range in.Notices() {
		console.Say(notice)
	}
	return set, nil
}

func (p *pageSet) add(more pageSet) {
	p.examples, p.notes = append(p.examples, more.examples...), append(p.notes, more.notes...)
}

// readLabelled reads the pages that have a label, and fails if there is none.
func (s *study) readLabelled(cmd *cobra.Command, paths []string, labels string) (pageSet, error) {
	in, err := s.open(cmd, paths, labels, true)
	if err != nil {
		return pageSet{}, err
	}
	set, err := s.read(cmd, in)
	if err == nil && len(set.examples) == 0 {
		err = fmt.Errorf("no page in %s has a label: give --labels FILE, with url and label columns", strings.Join(paths, ", "))
	}
	return set, errors.Join(err, in.Close())
}

// during shows what is being done, and for how long, until the function that it returns is called.
func during(step string) (stop func()) {
	began, ticker, done := time.Now(), time.NewTicker(time.Second), make(chan struct{})
	var clock sync.WaitGroup
	clock.Go(func() {
		for {
			console.Update(fmt.Sprintf("%s: %s", step, time.Since(began).Round(time.Second)))
			select {
			case <-ticker.C:
			case <-done:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		clock.Wait()
	}
}

func percentage(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
