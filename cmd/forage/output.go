package main

import (
	"errors"
	"io"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/configs"
)

// output is the flags of the commands that write pages: where, in which format, which pages and which fields.
type output struct {
	path string // empty for standard output
	bom  bool
	tabular.Table

	// As they were typed, for parse to read.
	format string
	markupFlags
	filters
}

// register adds the flags, but for the filters that the command lacks.
func (o *output) register(cmd *cobra.Command, defaults tabular.Fields, lacks ...string) {
	flags := cmd.Flags()
	flags.StringVarP(&o.path, "output", "o", "", "write to this `FILE`, not to standard output; gzipped if its name ends in .gz; a folder for --format files")
	addChoiceFlag(cmd, &o.format, "format", "the format; by default it follows the name after -o, else it is jsonl", tabular.FormatNames()...)
	o.filters.register(cmd, lacks...)
	flags.StringSliceVar(&o.Fields.Names, "fields", defaults.Names, "the `FIELDS` to write, in order; there are also published, author, description, license, words, listing, media_type and html")
	o.markupFlags.register(flags)
	flags.BoolVar(&o.Fields.Components, "components", false, "add in_links, out_links and the terms of the six components")
	addChoiceFlag(cmd, &o.Fields.Content, "content", "add content: the page without its menus and footers", tabular.ContentMain, tabular.ContentMarkdown)
	flags.BoolVar(&o.Fields.NoLinks, "no-links", false, "add content as Markdown without link targets and images")
	flags.Var(configs.Count(&o.Fields.Chunk, 1, math.MaxInt), "chunk", "write one row for each piece of content, of at most `N` characters, cut at headings and then at paragraphs")
	flags.Var(configs.Count(&o.Fields.Overlap, 0, math.MaxInt), "overlap", "with --chunk, start a piece with up to `N` characters of the one before it in its section")
	flags.BoolVar(&o.bom, "bom", false, "start CSV with a byte-order mark, by which a spreadsheet knows it as UTF-8")
}

// parse checks and completes the flags. The format is the usual one unless they name another. Its errors are wrong usage.
func (o *output) parse(cmd *cobra.Command, usual tabular.Format) (err error) {
	o.Format, err = tabular.ChooseFormat(o.format, o.path, usual)
	if errors.Is(err, tabular.ErrMarkdownFile) {
		return usagef("-o %s: %w; use --format files -o DIR for one file a page, or --content markdown -o pages.jsonl", o.path, err)
	}
	if err != nil {
		return usagef("-o %s: %w", o.path, err)
	}
	if o.path == "-" {
		o.path = ""
	}
	if err := o.markupFlags.parse(cmd, &o.Fields); err != nil {
		return err
	}
	if err := o.filters.parse(); err != nil {
		return err
	}
	o.Filter = o.selection.Filter
	if err := o.settleContent(cmd); err != nil {
		return err
	}
	if len(o.Fields.Names) == 0 && !o.Fields.Components && o.Fields.Content == "" && len(o.Fields.Columns) == 0 {
		return usagef("--fields is empty; name some, such as url,title")
	}
	for i, name := range o.Fields.Names {
		o.Fields.Names[i] = strings.ToLower(strings.TrimSpace(name))
	}
	if err := o.Fields.Validate(); err != nil {
		return usagef("--fields: %w", err)
	}
	if o.Format == tabular.WARC && (o.Fields.Components || o.Fields.Content != "" || len(o.Fields.Columns) > 0 || cmd.Flags().Changed("fields")) {
		return usagef("a WARC file holds whole pages, with no place for --fields, --column, --components or --content; choose jsonl, csv or parquet")
	}
	return nil
}

// settleContent checks the flags that shape the content, and has each of them imply --content markdown.
func (o *output) settleContent(cmd *cobra.Command) error {
	fields, isFiles := &o.Fields, o.Format == tabular.Files
	switch {
	case o.bom && o.Format != tabular.CSV:
		return usagef("--bom goes with CSV, and not with %s; add --format csv", o.Format)
	case fields.Overlap > fields.Chunk/2:
		return usagef("--overlap goes with a --chunk that is at least twice as large")
	case fields.Chunk > 0 && (isFiles || o.Format == tabular.WARC):
		return usagef("--chunk makes rows, which --format %s has none of; choose jsonl, csv or parquet", o.Format)
	case fields.Chunk > 0 && fields.Records != "":
		return usagef("--chunk and --records each say what a row is; choose one")
	case fields.Content == tabular.ContentMain && isFiles:
		return usagef("--format files writes Markdown; leave out --content main, or add --no-links in its place")
	case fields.Content == tabular.ContentMain && fields.NoLinks:
		return usagef("--no-links goes with --content markdown; the main text has no links anyway")
	case isFiles && (o.path == "" || o.namesGzip()):
		return usagef("--format files writes one file a page; name a folder with -o")
	}
	if fields.Content == "" && (isFiles || fields.NoLinks || fields.Chunk > 0 || len(fields.Keep)+len(fields.Drop) > 0) {
		fields.Content = tabular.ContentMarkdown
	}
	if (isFiles || fields.Chunk > 0) && !cmd.Flags().Changed("fields") {
		fields.ForPieces(o.Format)
	}
	return nil
}

// create opens the output. Commit it when it is whole, and always Close it.
func (o *output) create(cmd *cobra.Command) (*tabular.File, error) {
	file, err := o.open(cmd)
	if err == nil {
		file.Wrap(stopping.guard)
		o.encode(file)
	}
	return file, err
}

func (o *output) encode(file *tabular.File) {
	if o.namesGzip() && o.Format != tabular.WARC { // WARC has a gzip member for each record already
		file.Gzip()
	}
	if o.bom {
		file.MarkUTF8()
	}
}

func (o *output) open(cmd *cobra.Command) (*tabular.File, error) {
	if o.Format == tabular.Files {
		folder, err := tabular.CreateFolder(o.path)
		return folder, usage(err)
	}
	if o.path == "" {
		if isTerminal(cmd.OutOrStdout()) && o.Format.IsBinary() {
			return nil, usagef("%s is not text for a terminal; name a file with -o", o.Format)
		}
		return tabular.Stream(cmd.OutOrStdout(), "to standard output"), nil
	}
	file, err := tabular.CreateAtomic(o.path)
	return file, usage(err)
}

func (o *output) namesGzip() bool { return strings.HasSuffix(strings.ToLower(o.path), ".gz") }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
