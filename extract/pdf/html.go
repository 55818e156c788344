package pdf

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

type htmlWriter struct {
	bytes.Buffer
	compounds map[string]bool // the words that the document spells with a hyphen inside a line
}

func (d *document) html() []byte {
	body := d.style()
	d.markRunning(body)
	blocks := d.blocks(body)
	sizes := headingSizes(blocks, body)

	w := htmlWriter{compounds: d.compounds()}
	fmt.Fprintf(&w, "<!doctype html>\n<meta charset=\"utf-8\">\n<title>%s</title>\n", escape(d.title(blocks, body)))
	w.meta("author", d.info["Author"])
	w.meta("description", d.info["Subject"])
	w.meta("date", dateOf(d.info["CreationDate"]))
	w.WriteString("<main>\n")
	for _, b := range blocks {
		switch {
		case len(b.lines) == 0:
		case b.isHeading(body):
			w.paragraph(fmt.Sprint("h", min(6, 1+slices.Index(sizes, b.lines[0].size))), b.lines)
		case b.isCode():
			w.code(b.lines)
		default:
			w.paragraph("p", b.lines)
		}
		for _, l := range b.running {
			w.paragraph("nav", []line{l})
		}
	}
	w.WriteString("</main>\n")
	return w.Bytes()
}

func (w *htmlWriter) meta(name, content string) {
	if content != "" {
		fmt.Fprintf(w, "<meta name=\"%s\" content=\"%s\">\n", name, escape(content))
	}
}

func (w *htmlWriter) paragraph(tag string, lines []line) {
	w.WriteString("<" + tag + ">")
	for i, l := range lines {
		w.line(l)
		if i+1 < len(lines) {
			w.WriteString(w.joint(l, lines[i+1]))
		} else if l.hyphenated {
			w.WriteByte('-')
		}
	}
	w.WriteString("</" + tag + ">\n")
}

// joint is what stands between two lines of a paragraph.
func (w *htmlWriter) joint(l, next line) string {
	last, _ := utf8.DecodeLastRuneInString(l.text)
	first, _ := utf8.DecodeRuneInString(next.text)
	switch {
	case l.hyphenated:
		before := l.text[len(strings.TrimRightFunc(l.text, unicode.IsLetter)):]
		after := strings.TrimSuffix(next.text, strings.TrimLeftFunc(next.text, unicode.IsLetter))
		if !unicode.IsLower(first) || w.compounds[strings.ToLower(before+"-"+after)] {
			return "-"
		}
		return ""
	case unicode.In(last, unicode.Han, unicode.Hiragana, unicode.Katakana) && unicode.In(first, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return ""
	}
	return " "
}

func (d *document) compounds() map[string]bool {
	compounds := map[string]bool{}
	for _, lines := range d.pages {
		for _, l := range lines {
			for word := range strings.FieldsFuncSeq(l.text, func(c rune) bool { return c != '-' && !unicode.IsLetter(c) }) {
				if strings.Contains(word, "-") {
					compounds[strings.ToLower(word)] = true
				}
			}
		}
	}
	return compounds
}

// code gives lines their indentation back, which a PDF holds only as a position.
func (w *htmlWriter) code(lines []line) {
	const charWidth, maxIndent = 0.55, 80 // in font sizes; in characters
	margin := math.Inf(1)
	for _, l := range lines {
		margin = min(margin, l.left)
	}
	w.WriteString("<pre>")
	for _, l := range lines {
		if indent := math.Round((l.left - margin) / (charWidth * l.size)); indent > 0 && indent < maxIndent {
			w.WriteString(strings.Repeat(" ", int(indent)))
		}
		w.line(l)
		if l.hyphenated {
			w.WriteByte('-')
		}
		w.WriteByte('\n')
	}
	w.WriteString("</pre>\n")
}

// line puts each link around its anchor. One whose anchor is not found there has no text.
func (w *htmlWriter) line(l line) {
	rest := l.text
	for _, link := range l.links {
		before, after, found := strings.Cut(rest, link.anchor)
		if !found {
			before, after, link.anchor = "", rest, ""
		}
		fmt.Fprintf(w, `%s<a href="%s">%s</a>`, escape(before), escape(link.url), escape(link.anchor))
		rest = after
	}
	w.WriteString(escape(rest))
}

var ligatures = strings.NewReplacer("ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl", "ﬅ", "st", "ﬆ", "st")

// escape also drops the control characters that stand for glyphs with no Unicode.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, ligatures.Replace(text)))
}

// madeUpTitle matches what programs write where the author gave no title.
var madeUpTitle = regexp.MustCompile(`(?i)^(untitled.*|microsoft \w+ - .*|powerpoint presentation|.*\.(docx?|pptx?|pdf|dvi|tex|indd|qxd|odt|rtf|ps))?$`)

// title is the one in the metadata, else the largest of the first headings, else the first line.
func (d *document) title(blocks []block, body style) string {
	if !madeUpTitle.MatchString(d.info["Title"]) {
		return d.info["Title"]
	}
	const opening = 8
	var best []line
	for _, b := range blocks[:min(len(blocks), opening)] {
		if b.isHeading(body) && (len(best) == 0 || b.lines[0].size > best[0].size) {
			best = b.lines
		} else if len(best) == 0 {
			best = b.lines[:min(1, len(b.lines))]
		}
	}
	var words []string
	for _, l := range best {
		words = append(words, l.text)
	}
	return strings.Join(words, " ")
}

// dateOf gives the day of a date such as "D:20240501080000+02'00'".
func dateOf(date string) string {
	const layout = "20060102"
	date = strings.TrimPrefix(date, "D:")
	day, err := time.Parse(layout, date[:min(len(date), len(layout))])
	if err != nil {
		return ""
	}
	return day.Format(time.DateOnly)
}
