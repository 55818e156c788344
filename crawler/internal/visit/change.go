package visit

import (
	"bytes"
	"regexp"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

const (
	// A page has been replaced when less than this share of its main text is left.
	leastLeft = 0.5
	// A notice has at most so many bytes of main text.
	longestNotice = 600

	sampleBytes  = 4 << 10 // of the start of a main text
	shingleBytes = 16      // about three words, in any script
)

// Replacement is a text that has taken the place of most of a stored page's.
type Replacement struct {
	Title  string
	Notice bool // it is short, and under half as long as the page was
	sample sample
}

// Overlap is the share of its text that is in another too.
func (r *Replacement) Overlap(other *Replacement) float64 { return r.sample.shareIn(other.sample) }

// sample is the hashes of the runs of bytes in a text.
type sample map[uint64]bool

func sampleOf(text string) sample {
	text = text[:min(len(text), sampleBytes)]
	s := sample{}
	for start := range max(len(text)-shingleBytes, 0) + 1 {
		s[xxhash.Sum64String(text[start:min(start+shingleBytes, len(text))])] = true
	}
	return s
}

func (s sample) shareIn(other sample) float64 {
	shared := 0
	for hash := range s {
		if other[hash] {
			shared++
		}
	}
	return float64(shared) / float64(len(s))
}

// compare says whether a reader would find a stored page changed: in its title, its main text or the links in that.
// It costs two main texts, and so is only for a page whose bytes have changed.
func (a *attempt) compare(before *store.Record, doc *extract.Doc, response store.Response) {
	old := before.Response
	if before.Page.Seq == 0 {
		return
	}
	a.out.Visit.Change = store.Same
	if bytes.Equal(old.Body, response.Body) && bytes.Equal(old.Rendered, response.Rendered) && before.Page.Title == doc.Title {
		return
	}
	was, is := readerText(old.Doc(doc.URL), old), readerText(doc, response)
	if was != is || before.Page.Title != doc.Title {
		a.out.Visit.Change = store.Edited
	}
	if was == is || was == "" {
		return
	}
	now := sampleOf(is)
	if sampleOf(was).shareIn(now) < leastLeft {
		a.out.Replacement = &Replacement{Title: doc.Title, Notice: len(is) <= min(longestNotice, len(was)/2), sample: now}
	}
}

var (
	// clock finds a time to the second, which no reader would look up, or the time that a page took to make.
	clock = regexp.MustCompile(`\d:\d\d:\d\d|(?i:(generated|rendered|loaded|served) in \d)`)
	// age finds a time that is told from the moment of the request.
	age    = regexp.MustCompile(`\b\d+ (second|minute|hour|day|week|month|year)s? ago\b`)
	digits = regexp.MustCompile(`\d+`)
)

// longestClockLine is the most bytes in a line that only says when the page was made.
const longestClockLine = 100

// readerText is a page's main text as Markdown, with its clocks stopped. Those in tables and code are data, and stay.
func readerText(doc *extract.Doc, response store.Response) string {
	page := corpus.Page{Doc: doc, Response: response}
	var text strings.Builder
	inCode := false
	for line := range strings.Lines(page.Main(content.Markdown).String()) {
		if strings.HasPrefix(line, "```") {
			inCode = !inCode
		}
		isData := inCode || strings.HasPrefix(line, "|")
		if !isData && len(line) <= longestClockLine && clock.MatchString(line) {
			line = digits.ReplaceAllString(line, "0")
		}
		text.WriteString(age.ReplaceAllString(line, "some time ago"))
	}
	return text.String()
}

// datesOf gives the dates in a list. One with no title is a sitemap.
func datesOf(list feed.List) store.Dates {
	dates := store.Dates{Of: map[store.ID]time.Time{}, Complete: list.Title == ""}
	for _, page := range list.Pages {
		if !page.Date.IsZero() {
			dates.Of[store.IDOf(page.URL)] = page.Date
		}
	}
	return dates
}
