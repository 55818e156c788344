package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// rowJob is the work that classify and extract share: pages in, one row each out.
type rowJob struct {
	output
	settings *configs.Crawl // those of a crawl's flags that apply
	in       *corpus.Input
	file     *tabular.File
}

// register adds the flags of the output, those that say how to fetch, and any more of a crawl's.
func (j *rowJob) register(cmd *cobra.Command, defaults tabular.Fields, more ...string) {
	lacks := storedFilters
	if !defaults.Has("label") {
		lacks = slices.Concat(lacks, labelFilters)
	}
	j.output.register(cmd, defaults, lacks...)
	j.settings = configs.NewCrawl()
	addFlags(cmd, j.settings.Flags(), append(more, "delay", "workers", "per-host", "proxy", "replay", "allow-private",
		"user-agent", "contact", "also-host", "header", "cookies", "render", "browser")...)
}

// start opens the output and then the input, which may take long. If it succeeds, Close the job.
func (j *rowJob) start(cmd *cobra.Command, paths []string, inLinks bool) (err error) {
	if err := refuseToReplace(j.path, slices.Concat(paths, j.settings.Replay, []string{j.settings.Cookies})...); err != nil {
		return err
	}
	if j.file, err = j.create(cmd); err != nil {
		return err
	}
	options := corpus.Options{Fetch: j.fetch, ForWARC: j.Format == tabular.WARC, Templates: j.NeedsMainText()}
	options.InLinks = inLinks || j.Fields.Components || options.ForWARC
	if j.in, err = openInput(cmd, paths, options); err != nil {
		return errors.Join(err, j.file.Close())
	}
	return nil
}

// fetch gets the INPUTs that are URLs.
func (j *rowJob) fetch(ctx context.Context, urls []string) (store.Records, error) {
	spec := j.settings.Spec
	spec.Seeds = urls
	spec.OnProgress = func(p crawler.Progress) {
		console.Update(fmt.Sprintf("fetching: %s, %s to go", terminal.Count(p.Pages, "page"), terminal.Number(p.Queued)))
	}
	pages, err := session.Fetch(ctx, spec)
	return pages, advise(err, j.settings.Location)
}

func (j *rowJob) Close() error { return errors.Join(j.in.Close(), j.file.Close()) }

// refuseToReplace keeps an output from taking the place of a file that it is made from.
func refuseToReplace(output string, inputs ...string) error {
	target, err := os.Stat(output)
	if err != nil || !target.Mode().IsRegular() {
		return nil
	}
	for _, input := range inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return usagef("-o %s would replace a file that this command reads; choose another name", output)
		}
	}
	return nil
}

// write gives each page the verdict of judge, which runs on every core, and writes those that pass the filter.
// If part of the input cannot be read, the rest is still written, and the error says what is missing.
func (j *rowJob) write(cmd *cobra.Command, analyzer *extract.Analyzer, judge func(*corpus.Page) corpus.Verdict) error {
	w, err := j.NewWriter(j.file)
	if err != nil {
		return err
	}
	makeRow := func(page *corpus.Page) (*tabular.Row, error) {
		if !j.Filter.AdmitsPage(page) { // which spares it the model
			return nil, nil
		}
		return j.Row(page, analyzer, judge(page)), nil
	}
	var missing error
	for row, err := range corpus.Each(cmd.Context(), j.in, makeRow) {
		if _, partial := errors.AsType[*corpus.PartialError](err); partial {
			missing = err
			break
		}
		if err != nil {
			return err
		}
		if err := w.Write(row); err != nil {
			return err
		}
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := j.file.Commit(); err != nil {
		return err
	}
	said := "Wrote " + terminal.Count(w.Pages, "page")
	if w.Filtered > 0 {
		said += "; the filters left out " + terminal.Number(w.Filtered)
	}
	for _, line := range append(j.in.Notices(), said+"."+j.describe(w.Tally)) {
		console.Say(line)
	}
	return missing
}

// describe gives the sentences that follow the count of pages in a closing message, each after a space.
func (o *output) describe(t tabular.Tally) (text string) {
	if o.Fields.Chunk > 0 {
		text += fmt.Sprintf(" They made %s.", terminal.Count(t.Chunks, "chunk"))
	}
	if t.NoContent > 0 {
		text += fmt.Sprintf(" No main text was found on %s.", terminal.Count(t.NoContent, "page"))
	}
	if t.LongCells > 0 && o.bom {
		text += fmt.Sprintf(" A spreadsheet will break the rows of %s, with over %s characters in a cell; add --chunk 30000, or choose other --fields.",
			terminal.Count(t.LongCells, "page"), terminal.Number(tabular.MaxCell))
	}
	return text + o.describeRecords(t) + o.describeRights(t)
}
