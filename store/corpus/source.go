package corpus

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// addSource adds one INPUT, whose items can be read again and again.
func (in *Input) addSource(name string, read source[item]) {
	in.names.add(name)
	in.sources = append(in.sources, read)
}

// item is what a source holds: a page that may not be parsed yet, a redirect, or something to pass over.
type item struct {
	Page
	url       string
	read      func(store.Response) *extract.Doc // nil for a page that is parsed from its Response
	textSize  int                               // of what read holds
	linkless  bool                              // it is known to have no links without parsing it
	redirect  string
	skip      error
	truncated bool
	loss      string   // what could not be read of it
	revisit   *Capture // it still lacks its body
}

func (it *item) parse() {
	switch {
	case it.Doc != nil:
	case it.read != nil:
		it.Doc, it.read = it.read(it.Response), nil
	default:
		it.Doc = it.Response.Doc(it.url)
	}
}

// size is about how much memory the item holds.
func (it item) size() int {
	size := 1024 + it.textSize + len(it.Response.Body) + len(it.Response.Rendered)
	if it.Doc != nil {
		size += len(it.Doc.Text) + 160*len(it.Doc.Links) + 24*len(it.Doc.Segments)
	}
	return size
}

// add tells what kind of INPUT a path is by what it holds, and not by its name.
func (in *Input) add(ctx context.Context, path string) error {
	if isURL(path) {
		return in.addURL(path)
	}
	if strings.Contains(path, "://") && in.options.OpenCrawl != nil {
		return in.openCrawl(ctx, "the database", path) // its URL may hold a password
	}
	if path == "-" && in.options.Stdin != nil {
		return in.addPipe("standard input", in.options.Stdin)
	}
	f, err := openFile(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return in.addFolder(ctx, path)
	case !info.Mode().IsRegular():
		return in.addPipe(path, f)
	case documentType(path) != "":
		return in.addDocuments(path)
	}
	return in.addFile(path, path)
}

func (in *Input) addFolder(ctx context.Context, dir string) error {
	if in.options.OpenCrawl == nil {
		return in.addDocuments(dir)
	}
	err := in.openCrawl(ctx, dir, dir)
	if errors.Is(err, store.ErrNoCrawl) || errors.Is(err, store.ErrNotACrawl) {
		return in.addDocuments(dir)
	}
	return err
}

func (in *Input) openCrawl(ctx context.Context, name, place string) error {
	records, err := in.options.OpenCrawl(ctx, place)
	if err != nil {
		return err
	}
	in.closers = append(in.closers, records.Close)
	return in.addCrawl(ctx, name, records)
}

// addPipe copies what can be read only once.
func (in *Input) addPipe(name string, r io.Reader) error {
	copied, err := os.CreateTemp("", "forage-input-")
	if err != nil {
		return fmt.Errorf("cannot keep a copy of %s: %w", name, err)
	}
	in.closers = append(in.closers, func() error { return os.Remove(copied.Name()) })
	_, err = io.Copy(copied, r)
	if err = errors.Join(err, copied.Close()); err != nil {
		return fmt.Errorf("cannot keep a copy of %s: %w", name, err)
	}
	return in.addFile(name, copied.Name())
}

// addFile adds an archive, records, or a document that came through a pipe.
func (in *Input) addFile(name, path string) error {
	return withContent(name, path, func(r *bufio.Reader) (err error) {
		switch mediaType := typeByContent(r, ""); {
		case startsWith(r, warcMagic):
			in.archives = append(in.archives, archive{name, path})
			in.addSource(name, archive{name, path}.items)
		case startsWith(r, "PAR1"):
			err = fmt.Errorf("%s is Parquet, which is no input; export it as JSON Lines, CSV or WARC", name)
		case in.options.ForWARC:
			err = fmt.Errorf("%s: %w", name, ErrNoResponse)
		case mediaType != "":
			in.addSource(name, document{path: path, mediaType: mediaType}.alone(name))
		default:
			in.addSource(name, recordsIn(name, path))
			_, _, err = openRecords(r, name)
		}
		return err
	})
}

func (a archive) items(ctx context.Context, emit func(item)) error {
	return mapFrom(ctx, a.captures, func(c Capture) (item, error) { return c.item(ctx), nil }, emit)
}

func (c Capture) size() int { return len(c.Response.Body) + len(c.Response.Rendered) }

func (c Capture) item(ctx context.Context) item {
	_, reader := readers.Identify(readers.Declared(c.URL, c.Response.Header), c.Response.Body)
	if reader == nil && c.Label != "" { // What a crawl labelled is a page under any type.
		reader = readers.For(readers.HTML)
	}
	it := item{url: c.URL, redirect: c.Redirect(), skip: c.Err, truncated: c.Truncated}
	it.Page = Page{Response: c.Response, Label: c.Label, Reserved: c.Reserved, FetchedAt: c.Date, ChangedAt: c.Date, given: c.given}
	switch {
	case it.redirect != "" || it.skip != nil:
	case reader == nil || reader.IsList() || strings.HasSuffix(c.URL, "/robots.txt"):
		it.skip = errNotAPage
	case c.lacksBody:
		it.revisit = &c
	case c.Response.Status/100 != 2:
		it.skip = errNotAPage
	default:
		it.skip = it.convert(ctx, reader)
	}
	return it
}

// convert rewrites a document that is no HTML, unless its archive holds the result.
func (it *item) convert(ctx context.Context, reader *readers.Reader) error {
	if !reader.Converts() || it.Response.Rendered != nil {
		return nil
	}
	read, err := reader.Read(ctx, it.url, it.Response.Header, it.Response.Body)
	it.Doc, it.Response.Rendered, it.loss = read.Doc, read.HTML, read.Loss
	return err
}

func recordsIn(name, path string) source[item] {
	return func(ctx context.Context, emit func(item)) error {
		return withContent(name, path, func(r *bufio.Reader) error { return readRecords(ctx, r, name, emit) })
	}
}

func openRecords(r *bufio.Reader, name string) (*textFile, iter.Seq2[int, entry], error) {
	f, err := openText(r, name)
	if err != nil {
		return nil, nil, err
	}
	entries, err := f.entries("text")
	if err != nil {
		return nil, nil, fmt.Errorf("%w (an input is a WARC file, a crawl's folder, HTML or PDF files, or records with text)", err)
	}
	return f, entries, nil
}

func readRecords(ctx context.Context, r *bufio.Reader, name string, emit func(item)) error {
	f, entries, err := openRecords(r, name)
	if err != nil {
		return err
	}
	for line, e := range entries {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		it, err := parseRecord(e)
		if err != nil {
			f.fault(line, err)
			continue
		}
		// A label file adds https:// to a URL that has no scheme, and must still find this record.
		if typed, err := ParseURL(it.url); err == nil && typed != it.url {
			emit(item{url: typed, redirect: it.url})
		}
		emit(it)
	}
	return f.err()
}

// parseRecord also reads back the fields of an export. They are extras, so one that is not Forage's is left alone.
func parseRecord(e entry) (item, error) {
	text, ok := e["text"]
	if !ok {
		return item{}, errors.New(`the record has no "text"`)
	}
	label, err := CleanLabel(e["label"])
	if err != nil {
		return item{}, err
	}
	url, title := strings.TrimSpace(e["url"]), e["title"]
	if normal, err := extract.Normalize(url); err == nil {
		url = normal
	}
	var outLinks []string
	_ = json.Unmarshal([]byte(cmp.Or(e["out_links"], "[]")), &outLinks)

	it := item{url: url, textSize: len(text), linkless: len(outLinks) == 0, Page: Page{Label: label, Columns: e, DuplicateOf: e["duplicate_of"], given: strings.TrimSpace(e["url"])}}
	it.FetchedAt, _ = time.Parse(time.RFC3339Nano, e["fetched_at"])
	it.ChangedAt = it.FetchedAt
	var reserved []string
	_ = json.Unmarshal([]byte(cmp.Or(e["reserved"], "[]")), &reserved)
	it.Reserved, _ = extract.ParseUses(strings.Join(reserved, ","))
	if depth, err := strconv.Atoi(e["depth"]); err == nil {
		it.Depth = &depth
	}
	language := strings.ToLower(e["language"])
	it.read = func(store.Response) *extract.Doc {
		doc := extract.FromText(url, title, text)
		if len(language) == 2 && doc.Language == "" { // the page may have declared what its text is too short to show
			doc.Language = language
		}
		for _, link := range outLinks {
			if link, err := extract.Normalize(link); err == nil {
				doc.Links = append(doc.Links, extract.Link{URL: link, Segment: -1})
			}
		}
		return doc
	}
	for _, bulky := range []string{"text", "content", "html", "components", "in_links", "out_links"} {
		delete(e, bulky)
	}
	return it, nil
}

// ErrNoResponse refuses an input for a WARC file.
var ErrNoResponse = errors.New("a WARC file holds responses from the web, which records and HTML files are not; choose jsonl, csv or parquet")
