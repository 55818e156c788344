package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// crawlFlags gives the output flags of export, as crawl has them.
func (o *output) crawlFlags() *pflag.FlagSet {
	var all cobra.Command
	o.register(&all, tabular.ExportFields(), scopeFilters...)
	flags := all.Flags()
	flags.SortFlags = false
	flags.Lookup("output").Usage = "write the wanted pages to `FILE` as they come, and again at the end with the final labels; - is standard output"
	flags.Lookup("label").Usage = "write the pages with this `LABEL`, and not the wanted ones (repeatable)"
	flags.Lookup("min-score").Usage = "only pages whose label has at least this `PROBABILITY`"
	return flags
}

// crawlOutput writes a crawl's wanted pages as they commit, with the labels of that moment. A file or a folder is
// written again at the end, with the final labels and the pages of earlier runs.
type crawlOutput struct {
	output
	file    *tabular.File // what the user named; a file there is replaced only at the end
	resumed bool
	chosen  *inspect.Selector  // for the pages as they commit
	stop    context.CancelFunc // ends the crawl

	live    *tabular.File // where rows go meanwhile; nil until the first
	inPlace *os.File      // under live, if that is not file
	writer  *tabular.PageWriter
	err     error

	sent    seqSet       // the pages that a stream has had, in this run or an earlier one; nil for a file
	written store.Totals // when a file was last written whole; zero if a page has changed since
}

// openCrawlOutput gives nil if the flags ask for no output.
func openCrawlOutput(cmd *cobra.Command, flags *output, settings *configs.Crawl) (*crawlOutput, error) {
	if flags.path == "" {
		var unused error
		new(output).crawlFlags().VisitAll(func(flag *pflag.Flag) {
			if settings.Given(flag.Name) {
				unused = usagef("--%s says how to write pages; name where with -o FILE, or -o - for standard output", flag.Name)
			}
		})
		return nil, unused
	}
	if err := flags.parse(cmd, tabular.JSONL); err != nil {
		return nil, err
	}
	inputs := []string{settings.SeedsFile, settings.Labels, settings.Model, settings.Cookies, settings.Config}
	if err := refuseToReplace(flags.path, slices.Concat(inputs, settings.Examples, settings.Replay)...); err != nil {
		return nil, err
	}
	file, err := flags.create(cmd)
	if err != nil {
		return nil, err
	}
	return &crawlOutput{output: *flags, file: file}, nil
}

// attach checks the output against the crawl, before it runs.
func (o *crawlOutput) attach(ctx context.Context, crawl *session.Session, stop context.CancelFunc) error {
	o.resumed = crawl.PagesBefore > 0
	o.stop = stop
	o.selection.Purpose = crawl.Spec.Purpose // Earlier runs may have had none.
	if limit := crawl.Options.MaxTime; limit > 0 && crawl.Options.Every == 0 {
		time.AfterFunc(limit, stopping.raise)
	}
	if err := refuseToReplace(o.path, crawl.Spec.Replay...); err != nil {
		return err
	}
	view, err := inspect.New(crawl.Store).View(ctx)
	if err != nil {
		return err
	}
	if o.selection.Filter, err = o.selection.Resolve(view.Choices()); err != nil {
		return usagef("--label: %w", err)
	}
	o.Filter = o.selection.Filter
	if o.chosen, err = view.Select(o.selection); err != nil {
		return usage(err)
	}
	if o.file.Replaces() {
		return nil
	}
	return o.resumeStream(ctx, view)
}

// page is the crawl's OnPage. An error ends the crawl, and finish returns it.
func (o *crawlOutput) page(page crawler.Page) {
	if page.ChangedAt.Before(page.FetchedAt) { // It was fetched again, and is as it was.
		return
	}
	o.written = store.Totals{}
	chosen := page.Verdict.Wanted || len(o.Filter.Labels) > 0
	if o.err != nil || !chosen || o.waitsForTheEnd() {
		return
	}
	verdict := corpus.Verdict{Verdict: page.Verdict, Scores: page.Scores(), Rated: true}
	if !o.chosen.Chooses(inspect.Match{Record: page.Record(), Verdict: verdict}) {
		return
	}
	o.err = o.write(o.Row(page.Corpus(), page.Model().Analyzer(), verdict))
	if o.err != nil {
		o.stop()
	}
}

// wanted is the selection in a view of the crawl. With no --label, it is of that view's targets.
func (o *crawlOutput) wanted(view *inspect.View) inspect.Selection {
	selection := o.selection
	if len(selection.Labels) == 0 {
		selection.Labels = view.Targets
	}
	return selection
}

// waitsForTheEnd is true of a file that cannot be read before it is whole, or cannot be added to.
func (o *crawlOutput) waitsForTheEnd() bool {
	return o.file.Replaces() && (o.Format == tabular.Parquet || o.Format == tabular.CSV && (o.resumed || o.Fields.AreOpen()))
}

func (o *crawlOutput) write(row *tabular.Row) error {
	if row == nil {
		return nil
	}
	if o.sent != nil {
		o.sent.add(row.Seq)
	}
	if err := o.begin(); err != nil {
		return err
	}
	if err := o.writer.Write(row); err != nil {
		return err
	}
	return o.live.Flush(o.writer)
}

// begin waits for the first row, so that a crawl which finds nothing leaves an earlier file as it is.
func (o *crawlOutput) begin() (err error) {
	if o.writer != nil {
		return nil
	}
	o.live = o.file
	if o.file.Replaces() && o.Format != tabular.Files {
		mode := os.O_TRUNC
		if o.resumed {
			mode = os.O_APPEND
		}
		if o.inPlace, err = os.OpenFile(o.path, os.O_WRONLY|os.O_CREATE|mode, 0o666); err != nil {
			return err
		}
		o.live = tabular.Stream(o.inPlace, o.path)
		o.encode(o.live)
	}
	o.writer, err = o.NewWriter(o.live)
	return err
}

// finish completes the output after a run, and says what it holds.
func (o *crawlOutput) finish(ctx context.Context, records store.Records, progress *terminal.Progress) error {
	if o.err != nil {
		return o.err
	}
	tell := func(said string, err error) error {
		if err == nil {
			progress.Say(said)
		}
		return err
	}
	if !o.file.Replaces() {
		if err := o.catchUp(ctx, records); err != nil {
			return err
		}
		if err := o.begin(); err != nil { // a table with no rows still has its header
			return err
		}
		said := "Wrote " + terminal.Count(o.writer.Pages, "page") + "." + o.describe(o.writer.Tally)
		return tell(said, o.endLive())
	}
	if err := o.endLive(); err != nil {
		return err
	}
	view, err := inspect.New(records).View(ctx)
	if err != nil || view.Counts.Pages == 0 {
		return err
	}
	request := export.Request{Format: o.Format, Fields: o.Fields, Selection: o.wanted(view)}
	request.Progress = func(rows int) { progress.Update("writing the final labels: " + terminal.Count(rows, "page")) }
	done, err := export.Write(ctx, view, o.file, request)
	if err != nil {
		return err
	}
	said := describeExport(export.Pages, &o.output, done)
	removed, err := o.file.Prune(func(url, label string) (bool, error) { return o.isStale(ctx, view, url, label) })
	if err != nil {
		return err
	}
	if removed > 0 {
		said += fmt.Sprintf(" Removed %s of pages that are gone or no longer wanted.", terminal.Count(removed, "file"))
	}
	return tell(said, o.file.Commit())
}

// update is finish for a process that goes on. A stream stays open, and a file is made ready to be written again.
func (o *crawlOutput) update(ctx context.Context, cmd *cobra.Command, records store.Records, progress *terminal.Progress) error {
	if o.err != nil {
		return o.err
	}
	if !o.file.Replaces() {
		return o.catchUp(ctx, records)
	}
	counts, err := records.Counts(ctx)
	now := store.Totals{Pages: counts.Pages, Gone: counts.Gone, Wanted: counts.Wanted, Model: counts.Model, Labelled: counts.Labelled}
	if err != nil || now == o.written {
		return err
	}
	if err := errors.Join(o.finish(ctx, records, progress), o.file.Close()); err != nil {
		return err
	}
	next, err := o.create(cmd)
	if err == nil {
		o.file, o.resumed, o.written = next, true, now
	}
	return err
}

// isStale says whether an earlier file, with the label that it shows, is to be removed. Only a change in its page can
// make it so, and no filter of this run.
func (o *crawlOutput) isStale(ctx context.Context, view *inspect.View, url, label string) (bool, error) {
	record, _, err := view.Open(ctx, store.IDOf(url))
	if err != nil || record.Page.Seq == 0 { // It is another crawl's.
		return false, err
	}
	if !record.Page.Counted() {
		return true, nil
	}
	verdict := view.Verdict(record)
	if len(o.Filter.Labels) == 0 {
		return !verdict.Wanted && verdict.Label != label, nil
	}
	return label != "" && verdict.Label != label && !slices.Contains(o.Filter.Labels, verdict.Label), nil
}

func (o *crawlOutput) endLive() error {
	if o.writer == nil {
		return nil
	}
	err := o.writer.Close()
	o.writer = nil
	if err == nil {
		err = o.live.Commit()
	}
	if o.inPlace != nil {
		err = errors.Join(err, o.inPlace.Close())
	}
	return err
}

// Close leaves the rows written so far whole, after a crawl that failed.
func (o *crawlOutput) Close() error {
	if o.err == nil {
		o.err = o.endLive()
		return errors.Join(o.err, o.file.Close())
	}
	return o.file.Close()
}
