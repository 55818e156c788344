package feed

import (
	"net/mail"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/internal/scan"
)

// How much of an entry is kept.
const (
	maxField      = 64 << 10 // bytes of one element that are read, markup included
	maxSummary    = 400      // characters
	maxCategories = 10
)

// entity needs its semicolon, since many lists leave the "&" of "?a=1&copy=2" bare.
var entity = regexp.MustCompile(`&#?\w+;`)

// unescape decodes HTML's entities as well as XML's, since feeds use them freely.
func unescape(text []byte) []byte {
	return entity.ReplaceAllFunc(text, func(name []byte) []byte { return []byte(html.UnescapeString(string(name))) })
}

// titleOf takes a title for HTML only if it closes a tag, so that "The <dialog> element" keeps its word.
func titleOf(text string) string {
	text = repairUTF8(text[:min(len(text), maxField)])
	if strings.Contains(text, "</") {
		return extract.AnchorText(summaryOf(text))
	}
	return extract.AnchorText(html.UnescapeString(text))
}

// summaryOf gives the start of some HTML as one line of text.
func summaryOf(markup string) string {
	if markup == "" {
		return ""
	}
	var text strings.Builder
	z := scan.New([]byte(repairUTF8(markup[:min(len(markup), maxField)])))
	inScript := false
	for kind := z.Next(); kind != scan.End; kind = z.Next() {
		isTag := kind == scan.StartTag || kind == scan.EndTag
		switch {
		case kind == scan.Text && !inScript:
			text.Write(z.Text())
		case isTag && (z.Atom == atom.Br || extract.IsBlock(z.Atom)):
			text.WriteByte(' ')
		}
		inScript = kind == scan.StartTag && (z.Atom == atom.Script || z.Atom == atom.Style)
	}
	return firstWords(text.String())
}

// firstWords cuts between words, unless the text is in a script that has no spaces.
func firstWords(text string) string {
	var line []rune
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c <= ' ' || c >= 0x7f && c <= 0xa0 }) {
		letters := []rune(word)
		if len(line)+len(letters) > maxSummary && len(line) > maxSummary/2 {
			break
		}
		line = append(append(line, letters...), ' ')
	}
	return strings.TrimSpace(string(line[:min(len(line), maxSummary)]))
}

func languageOf(tag string) string {
	const maxCode = 3
	code, _, _ := strings.Cut(strings.ReplaceAll(tag, "_", "-"), "-")
	if len(code) > maxCode {
		return ""
	}
	return strings.ToLower(code)
}

// isoLayouts are those of the W3C's profile of ISO 8601, and the ways in which sites miss it. No zone means UTC.
var isoLayouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05 Z0700",
	"2006-01-02T15:04:05 Z07:00", "2006-01-02T15:04:05 MST", "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01", "2006",
}

// americanZones are the names that RFC 822 allows beside GMT. Package time knows only the machine's own.
var americanZones = strings.NewReplacer(" EST", " -0500", " EDT", " -0400", " CST", " -0600", " CDT", " -0500",
	" MST", " -0700", " MDT", " -0600", " PST", " -0800", " PDT", " -0700")

// dateOf gives the zero time for what it cannot read, and for the dates that stand for "unknown".
func dateOf(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	text = americanZones.Replace(text)
	iso := strings.Replace(text, " ", "T", 1)
	var date time.Time
	for i := 0; i < len(isoLayouts) && date.IsZero(); i++ {
		date, _ = time.Parse(isoLayouts[i], iso)
	}
	if date.IsZero() {
		date, _ = mail.ParseDate(text)
	}
	if date.Unix() <= 0 {
		return time.Time{}
	}
	return date.UTC()
}
