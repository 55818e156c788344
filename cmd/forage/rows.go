package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

// rowJob is the work that classify and extract share: pages in, one row each out.
type rowJob struct {
	output
	in       *corpus.Input
	file     *corpus.File
	progress *terminal.Progress
}

// startRows opens the output and then the input, which may take long. Close the job.
func startRows(cmd *cobra.Command, paths []string, out output, options corpus.Options, progress *terminal.Progress) (*rowJob, error) {
	if err := refuseToReplace(out.path, paths...); err != nil {
		return nil, err
	}
	file, err := out.create(cmd)
	if err != nil {
		return nil, err
	}
	options.ForWARC = out.Format == corpus.WARC
	options.InLinks = options.InLinks || out.Fields.Components || options.ForWARC
	options.Templates = out.Fields.Content != ""
	in, err := openInput(cmd, paths, options, progress)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &rowJob{out, in, file, progress}, nil
}

func (j *rowJob) Close() error {
	j.progress.Clear()
	return errors.Join(j.in.Close(), j.file.Close())
}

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
	w, err := corpus.NewWriter(j.Format, j.file, j.Fields)
	if err != nil {
		return err
	}
	makeRow := func(page *corpus.Page) (*corpus.Row, error) {
		if !j.Filter.KeepsLanguage(page.Doc.Language) {
			return nil, nil
		}
		if verdict := judge(page); j.Filter.Keep(verdict, page.ChangedAt) {
			return corpus.NewRow(page, verdict, j.Fields, analyzer), nil
		}
		return nil, nil
	}
	var tally rowTally
	var missing error
	for row, err := range corpus.Each(cmd.Context(), j.in, makeRow) {
		if _, partial := errors.AsType[*corpus.PartialError](err); partial {
			missing = err
			break
		}
		if err == nil && row != nil {
			err = w.Write(row)
		}
		if err != nil {
			return err
		}
		tally.add(row, j.Fields)
	}
	if err := w.Close(); err != nil {
		return err
	}
	if err := j.file.Commit(); err != nil {
		return err
	}
	j.progress.Clear()
	for _, line := range append(j.in.Notices(), tally.String()+j.describe(tally.Tally)) {
		j.progress.Say(line)
	}
	return missing
}

// rowTally is what the closing message counts.
type rowTally struct {
	corpus.Tally
	written, filtered int
}

func (t *rowTally) add(row *corpus.Row, fields corpus.Fields) {
	if row == nil {
		t.filtered++
		return
	}
	t.written++
	t.Add(row, fields)
}

func (t *rowTally) String() string {
	line := "Wrote " + terminal.Count(t.written, "page")
	if t.filtered > 0 {
		line += fmt.Sprintf("; the filters left out %s", terminal.Number(t.filtered))
	}
	return line + "."
}

// describe gives the sentences that follow the count of pages in a closing message, each after a space.
func (o output) describe(t corpus.Tally) (text string) {
	if o.Fields.Chunk > 0 {
		text += fmt.Sprintf(" They made %s.", terminal.Count(t.Chunks, "chunk"))
	}
	if t.NoContent > 0 {
		text += fmt.Sprintf(" No main text was found on %s.", terminal.Count(t.NoContent, "page"))
	}
	if t.LongCells > 0 && o.bom {
		text += fmt.Sprintf(" A spreadsheet will break the rows of %s, with over %s characters in a cell; add --chunk 30000, or choose other --fields.",
			terminal.Count(t.LongCells, "page"), terminal.Number(corpus.MaxCell))
	}
	return text
}
