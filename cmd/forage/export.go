package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/control"
)

type exportFlags struct {
	output
	at      *control.Location
	request export.Request
	sync    string // the file
}

func exportCommand() *cobra.Command {
	flags := exportFlags{request: export.Request{What: export.Pages}}
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write a crawl's pages, links, labels or model",
		Long: `Write a crawl's pages, with the labels of its newest model. A page whose text exactly
repeats another's is left out unless --duplicates is given. --what chooses something else:

  links      every link on the chosen pages
  queue      the links that wait to be fetched, best first
  files      links to images, archives and other files, which are not downloaded
  failures   the fetches that failed, each with its reason
  changes    the pages that are new, changed, moved or gone, with --since
  labels     the labels that you gave, as a file for --labels
  model      the newest model, as a file for --model
  card       a data card of the pages that the other flags choose, as Markdown

Rows of links have url, from, anchor and relevance. Without --label, --min-score applies
to that relevance. A file takes its name only once it is whole.

--sync FILE keeps an index in step. It writes only the rows that differ from those of the
last --sync FILE, each with op (upsert or delete) and a stable id. The first time, it writes all.

A crawl learns to leave out each site's menus, and a model's file does not hold that.
So classify --model may label a close case otherwise than the crawl did.`,
		Example: `  forage export --label course -o courses.jsonl
  forage export --min-score 0.9 --content markdown -o corpus.parquet
  forage export --label relevant --format files -o corpus
  forage export --found --language en --chunk 2000 --no-links -o chunks.jsonl
  forage export --label relevant --chunk 2000 --sync index.sync -o changes.jsonl
  forage export --since 7d --format csv --fields url,title,label
  forage export --label relevant --records Recipe -o recipes.csv
  forage export --purpose ai-train --min-words 200 --what card -o README.md
  forage export --what queue | head
  forage export --what model -o bees.model`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runExport(cmd, &flags) },
	}
	addChoiceFlag(cmd, &flags.request.What, "what", "what to write", export.Pages, export.Links,
		export.Queue, export.Files, export.Failures, export.Changes, export.Labels, export.Model, whatCard)
	flags.register(cmd, tabular.ExportFields())
	cmd.Flags().StringVar(&flags.sync, "sync", "", "only the rows that differ from the last time, as upserts and deletes; `FILE` keeps track of them")
	flags.at = addLocationFlags(cmd)
	return cmd
}

func runExport(cmd *cobra.Command, flags *exportFlags) error {
	if err := flags.parseOutput(cmd); err != nil {
		return err
	}
	out, request := &flags.output, flags.request
	request.Format, request.Fields, request.Selection = out.Format, out.Fields, out.selection
	file, err := out.create(cmd)
	if err != nil {
		return err
	}
	defer file.Close()

	open := withSurvivors
	if flags.sync != "" {
		if request.Sync, err = tabular.OpenSync(flags.sync); err != nil {
			return usagef("--sync: %w", err)
		}
		defer request.Sync.Close()
		open = withService // A page that cannot be read must not be deleted from the index.
	}
	if out.path != "" || !isTerminal(cmd.OutOrStdout()) {
		request.Progress = func(rows int) { console.Update("exporting: " + terminal.Count(rows, exportNoun(request.What))) }
	}
	return open(cmd, flags.at, func(s *inspect.Service) error {
		if request.What == whatCard {
			return writeCard(cmd, s, request, file)
		}
		view, err := s.View(cmd.Context())
		if err != nil {
			return err
		}
		done, err := export.Write(cmd.Context(), view, file, request)
		if unused, ok := errors.AsType[export.UnusedError](err); ok {
			return describeUnused(unused)
		}
		if _, refused := errors.AsType[*tabular.SyncError](err); refused {
			return usagef("--sync: %w. Nothing was written. To start again, empty the index and name a new file", err)
		}
		if err != nil {
			return err
		}
		if err := file.Commit(); err != nil {
			return err
		}
		if request.Sync != nil {
			return commitSync(request.Sync, out)
		}
		console.Say(describeExport(request.What, out, done))
		return nil
	})
}

func (f *exportFlags) parseOutput(cmd *cobra.Command) error {
	what := f.request.What
	switch {
	case what == whatCard:
		return f.parseCard(cmd)
	case what != export.Pages && cmd.Flags().Changed("fields"):
		return usagef("--fields does not apply to --what %s", what)
	case what != export.Pages && (f.Fields.Chunk > 0 || f.Fields.NoLinks):
		return usagef("--chunk and --no-links do not apply to --what %s", what)
	case what == export.Model && cmd.Flags().Changed("format"):
		return usagef("--format does not apply to --what model")
	case cmd.Flags().Changed("sync"):
		return f.parseSync(cmd)
	case what == export.Labels:
		return f.parse(cmd, tabular.CSV)
	}
	if err := f.parse(cmd, tabular.JSONL); err != nil {
		return err
	}
	switch {
	case what != export.Pages && f.Format == tabular.Files:
		return usagef("--format files holds pages, and not --what %s", what)
	case what == export.Model && f.path == "" && isTerminal(cmd.OutOrStdout()):
		return usagef("a model is not text for a terminal; name a file with -o")
	case what == export.Model && f.namesGzip():
		return usagef("-o %s: --model reads no gzipped file; leave out the .gz", f.path)
	}
	return nil
}

func (f *exportFlags) parseSync(cmd *cobra.Command) error {
	state, _ := filepath.Abs(f.sync) // If that fails, so does opening it.
	out, _ := filepath.Abs(f.path)
	switch {
	case f.sync == "" || f.sync == "-":
		return usagef("--sync needs the name of a file, such as index.sync")
	case f.request.What != export.Pages:
		return usagef("--sync does not apply to --what %s", f.request.What)
	case f.since != "":
		return usagef("--sync finds what has changed by itself; leave out --since")
	case state == out || refuseToReplace(f.path, f.sync) != nil:
		return usagef("-o and --sync name the same file; the rows go to one, and the other keeps track of them")
	}
	if err := f.parse(cmd, tabular.JSONL); err != nil {
		return err
	}
	if f.Format == tabular.Files || f.Format == tabular.WARC {
		return usagef("--sync writes rows, which --format %s has none of; choose jsonl, csv or parquet", f.Format)
	}
	if !cmd.Flags().Changed("fields") {
		// The whole text holds the menus and footers, whose changes are none of the content's.
		f.Fields.Names = slices.DeleteFunc(slices.Clone(f.Fields.Names), func(name string) bool {
			return slices.Contains(tabular.Restless(), name) || name == "text" && f.Fields.Content != ""
		})
	}
	return nil
}

// commitSync moves the state on, now that the output is whole.
func commitSync(sync *tabular.Sync, out *output) error {
	if err := sync.Commit(); err != nil {
		return err
	}
	said := "Wrote " + terminal.Count(sync.Upserts, "upsert") + " and " + terminal.Count(sync.Deletes, "delete")
	if out.path != "" {
		said += " to " + out.path
	}
	console.Say(said + ", and left " + terminal.Count(sync.Unchanged, "row") + " unchanged.")
	return nil
}

func describeUnused(e export.UnusedError) error {
	if e.What == export.Pages {
		return usagef("--%s does not apply to --format %s", e.Option, e.Format)
	}
	return usagef("--%s does not apply to --what %s", e.Option, e.What)
}

func exportNoun(what string) string {
	if what == whatCard {
		return "page"
	}
	if what == export.Queue {
		return "queued link"
	}
	return strings.TrimSuffix(what, "s")
}

func describeExport(what string, out *output, done export.Result) string {
	text := "Wrote " + terminal.Count(done.Rows, exportNoun(what))
	if what == export.Model {
		text = "Wrote the model"
	}
	if out.path != "" {
		text += " to " + out.path
	}
	text += "."
	if what == export.Model {
		text += " It reads pages with their menus, which a crawl leaves out, so some of its labels may differ from this crawl's."
	}
	text += out.describe(done.Tally)
	if done.Unlabelled {
		text += " The crawl has no model yet, so it has labelled none."
	}
	return text
}
