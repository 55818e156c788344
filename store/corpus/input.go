package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/store"
)

// Options say how an Input is read.
type Options struct {
	// Labels replace the labels that the pages come with.
	Labels []Labelled
	// LabelledOnly yields only pages with a label, and among them a crawl's examples. In-links still come from all pages.
	LabelledOnly bool
	// InLinks fills in Page.InLinks and RedirectedFrom, and follows redirects for the out-links of a Row. It costs one more pass.
	InLinks bool
	// Templates fills in Page.Templates, in the same pass.
	Templates bool
	// ForWARC has Open refuse records and HTML files, which hold no responses to write.
	ForWARC bool

	// OpenCrawl opens a crawl's folder or database. It fails with store.ErrNoCrawl or store.ErrNotACrawl for any other folder.
	OpenCrawl func(ctx context.Context, place string) (store.Records, error)
	// Fetch crawls the URLs among the paths, and gives the crawl. If it is nil, a URL is refused.
	Fetch func(ctx context.Context, urls []string) (store.Records, error)
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress is told how many pages a pass has read, and whether that pass only surveys links, redirects and templates.
	// It may be nil.
	Progress func(surveying bool, pages int)
}

// Input is the pages of some WARC files, crawls, folders of documents and files of records, taken as one.
// It is not safe for concurrent use.
type Input struct {
	options     Options
	sources     []source[item]
	names       instances  // of the sources
	archives    []archive  // among them
	crawlLabels []Labelled // the user's, in the crawls among them
	closers     []func() error
	urls        []string // as typed, until they are fetched
	fetched     store.Records

	// What the first pass learned, if there was need of one.
	surveyed  bool
	graph     *graph
	templates content.Templates
	labels    map[store.ID]Labelled
	unmatched []Labelled
	kept      []item // all pages, if they are few enough to spare the second reading

	// What the last pass met.
	skipped skipped
	damage  error
}

// Open checks that each path is an input, and reads no further.
func Open(ctx context.Context, paths []string, options Options) (*Input, error) {
	in := &Input{options: options}
	for _, path := range paths {
		if err := in.add(ctx, path); err != nil {
			return nil, errors.Join(err, in.Close())
		}
	}
	return in, nil
}

// Close closes the crawls and removes the copies of pipes.
func (in *Input) Close() error {
	var errs []error
	for _, release := range in.closers {
		errs = append(errs, release())
	}
	in.closers = nil
	return errors.Join(errs...)
}

// Each parses the pages and applies work to them on every core, and yields the results in input order. Work must not
// change the page's Doc. Faults in the input come last, in one *PartialError, after all the pages that could be read.
func Each[T any](ctx context.Context, in *Input, work func(*Page) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		err := in.fetch(ctx)
		if err == nil {
			err = in.survey(ctx)
		}
		if err != nil {
			yield(none, err)
			return
		}
		pages := 0
		for result, err := range Map(ctx, source[item](in.chosen).all(ctx), func(it item) (T, error) { return work(in.page(it)) }) {
			if !yield(result, err) || err != nil {
				return
			}
			pages++
			in.progress(false, pages)
		}
		if in.damage != nil {
			yield(none, &PartialError{in.damage})
		}
	}
}

// PartialError lists what could not be read of an input: bad lines, URLs that failed, and a *DamageError for a file
// that is cut off. Every other page has been yielded.
type PartialError struct{ error }

func (e *PartialError) Unwrap() error { return e.error }

func (in *Input) progress(surveying bool, pages int) {
	if in.options.Progress != nil {
		in.options.Progress(surveying, pages)
	}
}

// chosen emits the pages that were asked for, with their labels.
func (in *Input) chosen(ctx context.Context, emit func(item)) error {
	choose := func(it item) {
		in.label(&it)
		if it.redirect == "" && (it.Label != "" || !in.options.LabelledOnly) {
			emit(it)
		}
	}
	if in.kept == nil {
		return in.read(ctx, choose)
	}
	for _, it := range in.kept {
		choose(it)
	}
	return nil
}

// read is one pass over the sources, and then over the revisit records, whose bodies may be in any of the archives.
// A fault in a source is kept for the end, so that the others are still read.
func (in *Input) read(ctx context.Context, emit func(item)) error {
	in.skipped, in.damage = skipped{}, nil
	var repeats revisits
	spellings := spellings{}
	pages := 0
	take := func(it item) {
		switch {
		case it.revisit != nil:
			repeats.hold(*it.revisit)
		case errors.Is(it.skip, errNotAPage):
			in.skipped.others++
		case it.skip != nil:
			in.skipped.unreadable.add(fmt.Sprintf("%s (%v)", it.url, it.skip))
		case it.redirect != "":
			emit(it)
		default:
			pages++
			if it.truncated {
				in.skipped.truncated.add(it.url)
			}
			if it.loss != "" {
				in.skipped.damaged.add(fmt.Sprintf("%s (%s)", it.url, it.loss))
			}
			it.Label = spellings.first(it.Label)
			emit(it)
		}
	}
	for _, read := range in.sources {
		if err := read(ctx, take); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			in.damage = errors.Join(in.damage, err)
		}
	}
	repeats.resolve(ctx, in.archives, func(c Capture) { take(c.item(ctx)) })
	if pages == 0 && len(in.sources) > 0 {
		summary := "there are no pages in " + in.names.String()
		return cmp.Or(ctx.Err(), in.damage, errors.New(strings.Join(append([]string{summary}, in.skipped.notices()...), "; ")))
	}
	return ctx.Err()
}

// page completes an item.
func (in *Input) page(it item) *Page {
	it.parse()
	page := it.Page
	if in.options.InLinks {
		if page.InLinks == nil {
			page.InLinks = in.graph.inLinks(it.url)
		}
		page.resolve, page.RedirectedFrom = in.graph.resolve, in.graph.redirectedFrom(it.url)
	}
	if in.options.Templates {
		page.Templates = &in.templates
	}
	return &page
}

// Notices says, after a pass, what the user should know: labels that match no page, and what was passed over.
func (in *Input) Notices() []string {
	var notices []string
	if n := len(in.unmatched); n > 0 {
		notices = append(notices, fmt.Sprintf("%d of %d labelled URLs match no page: %s", n, len(in.options.Labels), someURLs(in.unmatched)))
	}
	return append(notices, in.skipped.notices()...)
}

// instances counts the things of one kind, and keeps the first few for a message to name.
type instances struct {
	count int
	first []string
}

func (s *instances) add(thing string) {
	const shown = 5
	s.count++
	if s.count <= shown {
		s.first = append(s.first, thing)
	}
}

func (s *instances) String() string {
	list := strings.Join(s.first, ", ")
	if s.count > len(s.first) {
		list += fmt.Sprintf(" and %d more", s.count-len(s.first))
	}
	return list
}

func someURLs(labels []Labelled) string {
	var urls instances
	for _, label := range labels {
		urls.add(label.URL)
	}
	return urls.String()
}

var errNotAPage = errors.New("not a page")

// skipped counts what an input holds beside pages.
type skipped struct {
	others     int
	unreadable instances
	truncated  instances // pages that were read as far as they go
	damaged    instances // documents of which a part could not be read
}

func (s *skipped) notices() []string {
	var notices []string
	if s.others > 0 {
		notices = append(notices, fmt.Sprintf("Passed over as no pages (errors, images, scripts and the like): %d", s.others))
	}
	if s.unreadable.count > 0 {
		notices = append(notices, fmt.Sprintf("Could not read %d: %s", s.unreadable.count, &s.unreadable))
	}
	if s.damaged.count > 0 {
		notices = append(notices, fmt.Sprintf("Read only part of %d: %s", s.damaged.count, &s.damaged))
	}
	if s.truncated.count > 0 {
		notices = append(notices, fmt.Sprintf("The archive holds only the start of %d: %s", s.truncated.count, &s.truncated))
	}
	return notices
}
