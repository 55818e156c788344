package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

func extractCommand() *cobra.Command {
	var flags outputFlags
	var network *configs.Crawl
	cmd := &cobra.Command{
		Use:   "extract INPUT...",
		Short: "Write the text, links and components of pages",
		Long: `Write one row a page, in input order, as export does but with no label.
Duplicate, empty and noindex pages all get their row.

` + inputHelp + `
An INPUT that starts with http:// or https:// is fetched as a crawl would fetch it, robots.txt
and pacing included. If it fails, the other pages are still written and the exit status is 1.`,
		Example: `  forage extract site.warc.gz                          # title and text, as JSON Lines
  forage extract saved-pages/ --content markdown       # each page without its menus
  forage extract https://a.example/ --content markdown # one page from the web
  forage extract papers/ --format files -o markdown    # PDFs and HTML as Markdown files
  forage extract crawl --components -o pages.parquet   # links and terms too`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, paths []string) error { return runExtract(cmd, paths, &flags, network) },
	}
	flags.register(cmd, corpus.ExtractFields())
	network = addFetchFlags(cmd)
	return cmd
}

func runExtract(cmd *cobra.Command, paths []string, flags *outputFlags, network *configs.Crawl) (err error) {
	out, err := flags.parse(cmd, corpus.JSONL)
	if err != nil {
		return err
	}
	for _, name := range out.Fields.Names {
		if corpus.ExportFields().Has(name) && !corpus.ExtractFields().Has(name) {
			return usagef("--fields: %s comes from a model; use forage classify", name)
		}
	}
	if err := refuseToReplace(out.path, append([]string{network.Cookies}, network.Replay...)...); err != nil {
		return err
	}
	progress := terminal.NewProgress(cmd.ErrOrStderr())
	fetch := func(ctx context.Context, urls []string) (store.Records, error) {
		return fetchURLs(ctx, network, urls, progress)
	}
	job, err := startRows(cmd, paths, out, corpus.Options{Fetch: fetch}, progress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, job.Close()) }()
	return job.write(cmd, extract.NewAnalyzer(extract.Rules{}), func(*corpus.Page) corpus.Verdict { return corpus.Verdict{} })
}
