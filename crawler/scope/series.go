package scope

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	// A kind of link is given up once this many in a row have only repeated the page that their rel=canonical names.
	maxAliases = 8
	// One in so many is still fetched, and the kind is trusted again if that shows something new.
	aliasSample = 32
)

// aliases watches for kinds of link that only give a page another address, as a forum's links to single posts do.
type aliases struct {
	inARow *simplelru.LRU[string, int] // by kind
	shown  memory
}

func (s *aliases) saw(link *store.Link, doc *extract.Doc) {
	if doc.Canonical == "" && s.inARow.Len() == 0 {
		return
	}
	isAlias := doc.Canonical != "" && s.repeats(doc) && doc.Canonical != link.URL
	if !isAlias && s.inARow.Len() == 0 {
		return
	}
	for _, kind := range kindsOf(link) {
		if n, _ := s.inARow.Get(kind); isAlias {
			s.inARow.Add(kind, n+1)
		} else {
			s.inARow.Remove(kind)
		}
	}
}

// repeats notes a page's lines, and reports whether they add no more than a clock or a counter to those that were
// seen under its canonical address.
func (s *aliases) repeats(doc *extract.Doc) bool {
	const maxFresh, minRatio = 100, 20 // bytes; of the whole text to them
	page, fresh := subject(doc.Canonical), 0
	for _, segment := range doc.Segments {
		if segment.Region.IsContent() && s.shown.noteLine(page, segment) {
			fresh += segment.End - segment.Start
		}
	}
	return fresh <= maxFresh && minRatio*fresh < len(doc.Text)
}

func (m memory) noteLine(about uint64, line extract.Segment) bool {
	return m.note(about, string(binary.LittleEndian.AppendUint32(make([]byte, 0, 4), line.Hash)))
}

func (s *aliases) exhausted(link *store.Link) bool {
	if s.inARow.Len() == 0 || len(link.Referrals) == 0 || link.ID%aliasSample == 0 {
		return false
	}
	return !slices.ContainsFunc(kindsOf(link), func(kind string) bool {
		n, _ := s.inARow.Get(kind)
		return n < maxAliases
	})
}

// kindsOf names the shape of a link's address together with each place in a page's markup where it was found.
func kindsOf(link *store.Link) []string {
	a := split(link.URL)
	path := strings.TrimSuffix(a.path, "/")
	shape := extract.Host(link.URL) + " " + strconv.Itoa(strings.Count(path, "/"))
	if a.query == "" { // The parts before the last may spell a title.
		shape += withoutDigits(path[strings.LastIndexByte(path, '/')+1:])
	}
	shape += "?" + withoutDigits(setOf(a.query))
	var kinds []string
	for i := range link.Referrals {
		kinds = append(kinds, shape+" "+strconv.Itoa(int(link.Referrals[i].Path)))
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func withoutDigits(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsDigit(c) {
			return -1
		}
		return c
	}, text)
}

// lists watches for numbered pages that go on past the end of what they list.
type lists struct {
	full  *simplelru.LRU[string, int] // how many pages of a series have shown something new
	shown memory
}

// numbersPages matches an address that numbers the pages of a list.
var numbersPages = regexp.MustCompile(`(?i)[/?&_-](page|paged|pg|pagina|seite|start|offset|skip)[=/_-]?\d`)

// isEmpty notes a page, and reports whether it follows another of its series and has no new words or links. Unless its
// address says that it is part of a list, the series must have had full pages: a row of like pages may be honest.
func (s *lists) isEmpty(link *store.Link, doc *extract.Doc) bool {
	series := withoutDigits(link.URL)
	isInSeries := func(url string) bool {
		return len(url) >= len(series) && len(url) <= len(link.URL)+1 && withoutDigits(url) == series
	}
	if len(doc.Segments) == 0 || !slices.ContainsFunc(link.Referrals, func(r store.Referral) bool { return isInSeries(r.Source.URL) }) {
		return false
	}
	full, _ := s.full.Get(series)
	if s.addsWords(subject(series), doc) {
		s.full.Add(series, full+1)
		return false
	}
	fresh := 0
	for i := range doc.Links {
		if l := &doc.Links[i]; l.Region.IsContent() && !isInSeries(l.URL) && s.shown.note(subject(series), l.URL) {
			fresh++
		}
	}
	return fresh == 0 && (full > 1 || numbersPages.MatchString(link.URL))
}

func (s *lists) addsWords(series uint64, doc *extract.Doc) (adds bool) {
	for _, line := range doc.Segments {
		// Once the page is known to be full, its other lines need only be noted.
		if line.Region.IsContent() && s.shown.noteLine(series, line) && (!adds || line.End-line.Start < maxNotice) {
			adds = s.shown.note(series, withoutDigits(doc.TextOf(line))) || adds
		}
	}
	return adds
}

// maxNotice is the length of a line that may hold a page's number.
const maxNotice = 100
