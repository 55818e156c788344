package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/language"

	"github.com/forage/forage/configs"
	"github.com/forage/forage/store/corpus"
)

// output is the flags of the commands that write pages: where, in which format, which pages and which fields.
type output struct {
	path string // empty for standard output
	bom  bool
	corpus.Table

	// As they were typed, for parse to read.
	format, since string
	languages     []string
	markupFlags
	corpusFlags
}

// register adds the flags. Those that filter by label come only where the default fields have one.
func (o *output) register(cmd *cobra.Command, defaults corpus.Fields) {
	flags := cmd.Flags()
	flags.StringVarP(&o.path, "output", "o", "", "write to this `FILE`, not to standard output; gzipped if its name ends in .gz; a folder for --format files")
	addChoiceFlag(cmd, &o.format, "format", "the format; by default it follows the name after -o, else it is jsonl", corpus.FormatNames()...)
	if slices.Contains(defaults.Names, "label") {
		flags.StringArrayVar(&o.Filter.Labels, "label", nil, "only pages with this `LABEL` (repeatable)")
		flags.Var(configs.Fraction(&o.Filter.MinScore), "min-score", "only pages whose label has at least this `PROBABILITY`; with no --label, whose relevance has")
	}
	flags.StringVar(&o.since, "since", "", "only pages new or changed since `WHEN`: 2026-03-01, 2026-03-01T12:00:00Z, or an age such as 36h or 7d")
	flags.StringSliceVar(&o.languages, "language", nil, "only pages in the language with this `CODE`, such as en (repeatable)")
	flags.StringSliceVar(&o.Fields.Names, "fields", defaults.Names, "the `FIELDS` to write, in order; there are also published, author, description, license, words, media_type and html")
	o.markupFlags.register(flags)
	flags.BoolVar(&o.Fields.Components, "components", false, "add in_links, out_links and the terms of the six components")
	addChoiceFlag(cmd, &o.Fields.Content, "content", "add content: the page without its menus and footers", corpus.ContentMain, corpus.ContentMarkdown)
	flags.BoolVar(&o.Fields.NoLinks, "no-links", false, "add content as Markdown without link targets and images")
	flags.Var(configs.Count(&o.Fields.Chunk, 1, math.MaxInt), "chunk", "write one row for each piece of content, of at most `N` characters, cut at headings and then at paragraphs")
	flags.Var(configs.Count(&o.Fields.Overlap, 0, math.MaxInt), "overlap", "with --chunk, start a piece with up to `N` characters of the one before it in its section")
	flags.BoolVar(&o.bom, "bom", false, "start CSV with a byte-order mark, by which a spreadsheet knows it as UTF-8")
}

// parse checks and completes the flags. The format is the usual one unless they name another. Its errors are wrong usage.
func (o *output) parse(cmd *cobra.Command, usual corpus.Format) (err error) {
	o.Format, err = corpus.ChooseFormat(o.format, o.path, usual)
	if errors.Is(err, corpus.ErrMarkdownFile) {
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
	if err := o.corpusFlags.parse(&o.Filter); err != nil {
		return err
	}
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
	if o.Format == corpus.WARC && (o.Fields.Components || o.Fields.Content != "" || len(o.Fields.Columns) > 0 || cmd.Flags().Changed("fields")) {
		return usagef("a WARC file holds whole pages, with no place for --fields, --column, --components or --content; choose jsonl, csv or parquet")
	}
	if o.Filter.Languages, err = parseLanguages(o.languages); err != nil {
		return err
	}
	if o.since != "" {
		if o.Filter.Since, err = parseSince(o.since, time.Now()); err != nil {
			return usagef("--since: %w", err)
		}
	}
	return nil
}

// settleContent checks the flags that shape the content, and has each of them imply --content markdown.
func (o *output) settleContent(cmd *cobra.Command) error {
	fields, isFiles := &o.Fields, o.Format == corpus.Files
	switch {
	case o.bom && o.Format != corpus.CSV:
		return usagef("--bom goes with CSV, and not with %s; add --format csv", o.Format)
	case fields.Overlap > fields.Chunk/2:
		return usagef("--overlap goes with a --chunk that is at least twice as large")
	case fields.Chunk > 0 && (isFiles || o.Format == corpus.WARC):
		return usagef("--chunk makes rows, which --format %s has none of; choose jsonl, csv or parquet", o.Format)
	case fields.Chunk > 0 && fields.Records != "":
		return usagef("--chunk and --records each say what a row is; choose one")
	case fields.Content == corpus.ContentMain && isFiles:
		return usagef("--format files writes Markdown; leave out --content main, or add --no-links in its place")
	case fields.Content == corpus.ContentMain && fields.NoLinks:
		return usagef("--no-links goes with --content markdown; the main text has no links anyway")
	case isFiles && (o.path == "" || o.namesGzip()):
		return usagef("--format files writes one file a page; name a folder with -o")
	}
	if fields.Content == "" && (isFiles || fields.NoLinks || fields.Chunk > 0 || len(fields.Keep)+len(fields.Drop) > 0) {
		fields.Content = corpus.ContentMarkdown
	}
	// The whole text would be repeated beside each piece, or above the Markdown.
	if (isFiles || fields.Chunk > 0) && !cmd.Flags().Changed("fields") {
		fields.Names = slices.DeleteFunc(slices.Clone(fields.Names), func(name string) bool { return name == "text" })
		if isFiles && fields.Records == "" {
			fields.Names = append(fields.Names, "published", "author", "description")
		}
	}
	return nil
}

// parseLanguages reads "pt-BR" and "por" as "pt", since that is all that is known of a page.
func parseLanguages(typed []string) (codes []string, err error) {
	for _, name := range typed {
		tag, err := language.Raw.Parse(strings.TrimSpace(name))
		base, _, _ := tag.Raw()
		if err != nil || len(base.String()) != 2 {
			return nil, usagef("--language: %q is no language's code; use one of two letters, such as en, de or ja", name)
		}
		codes = append(codes, base.String())
	}
	return codes, nil
}

// create opens the output. Commit it when it is whole, and always Close it.
func (o *output) create(cmd *cobra.Command) (*corpus.File, error) {
	file, err := o.open(cmd)
	if err == nil {
		file.Wrap(stopping.guard)
		o.encode(file)
	}
	return file, err
}

func (o *output) encode(file *corpus.File) {
	if o.namesGzip() && o.Format != corpus.WARC { // WARC has a gzip member for each record already
		file.Gzip()
	}
	if o.bom {
		file.MarkUTF8()
	}
}

func (o *output) open(cmd *cobra.Command) (*corpus.File, error) {
	if o.Format == corpus.Files {
		folder, err := corpus.CreateFolder(o.path)
		return folder, usage(err)
	}
	if o.path == "" {
		if isTerminal(cmd.OutOrStdout()) && o.Format.IsBinary() {
			return nil, usagef("%s is not text for a terminal; name a file with -o", o.Format)
		}
		return corpus.Stream(cmd.OutOrStdout(), "to standard output"), nil
	}
	file, err := corpus.CreateAtomic(o.path)
	return file, usage(err)
}

func (o *output) namesGzip() bool { return strings.HasSuffix(strings.ToLower(o.path), ".gz") }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// parseSince reads a time, local unless it names its zone, or an age.
func parseSince(typed string, now time.Time) (time.Time, error) {
	typed = strings.TrimSpace(typed)
	iso := strings.NewReplacer("/", "-", " ", "T").Replace(strings.ToUpper(typed))
	for _, layout := range []string{"2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05", "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05Z07:00", "2006-1-2T15:04:05Z07"} {
		if t, err := time.ParseInLocation(layout, iso, now.Location()); err == nil {
			return t, nil
		}
	}
	age, err := configs.ParseDuration(typed)
	if err != nil {
		return time.Time{}, fmt.Errorf("%q is no time; write the year first, as in 2026-03-01 or 2026-03-01T12:00:00Z, or an age such as 36h or 7d", typed)
	}
	return now.Add(-age), nil
}
