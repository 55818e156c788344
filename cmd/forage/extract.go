package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

func extractCommand() *cobra.Command {
	var job rowJob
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
		RunE: func(cmd *cobra.Command, paths []string) error { return runExtract(cmd, paths, &job) },
	}
	job.register(cmd, tabular.ExtractFields())
	return cmd
}

func runExtract(cmd *cobra.Command, paths []string, job *rowJob) (err error) {
	if err := job.parse(cmd, tabular.JSONL); err != nil {
		return err
	}
	for _, name := range job.Fields.Names {
		if tabular.ExportFields().Has(name) && !tabular.ExtractFields().Has(name) {
			return usagef("--fields: %s comes from a model; use forage classify", name)
		}
	}
	if err := job.start(cmd, paths, false); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, job.Close()) }()
	return job.write(cmd, extract.NewAnalyzer(extract.Rules{}), func(*corpus.Page) corpus.Verdict { return corpus.Verdict{} })
}
