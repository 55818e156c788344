package pdf

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/internal/pdf/internal/layout"
)

type htmlWriter struct {
	bytes.Buffer
	lists []string // the tags of those that are open
}

func (d *document) html(loss string) []byte {
	blocks := d.pages.Blocks()
	var w htmlWriter
	fmt.Fprintf(&w, "<!doctype html>\n<meta charset=\"utf-8\">\n<title>%s</title>\n", html.EscapeString(d.title(blocks)))
	w.meta("author", d.info["Author"])
	w.meta("description", d.info["Subject"])
	w.meta("date", dateOf(d.info["CreationDate"]))
	fmt.Fprintf(&w, "<main class=\"%s\">\n", extract.ConvertedClass)
	if loss != "" {
		w.element("nav", []layout.Span{{Text: "[" + loss + "]"}})
	}
	for _, b := range blocks {
		w.block(b)
	}
	w.closeLists(0)
	for _, url := range d.bareLinks {
		fmt.Fprintf(&w, "<a href=\"%s\"></a>\n", html.EscapeString(url))
	}
	w.WriteString("</main>\n")
	return w.Bytes()
}

func (w *htmlWriter) meta(name, content string) {
	if content != "" {
		fmt.Fprintf(w, "<meta name=\"%s\" content=\"%s\">\n", name, html.EscapeString(content))
	}
}

func (w *htmlWriter) block(b layout.Block) {
	if b.Kind != layout.Item && b.Kind != layout.Furniture {
		w.closeLists(0)
	}
	switch b.Kind {
	case layout.Paragraph:
		w.element("p", b.Text)
	case layout.Heading:
		w.element(fmt.Sprint("h", b.Level), b.Text)
	case layout.Code:
		w.element("pre", b.Text)
	case layout.Furniture:
		w.element("nav", b.Text)
	case layout.Item:
		w.item(b)
	case layout.Table:
		w.table(b.Rows)
	}
}

func (w *htmlWriter) element(tag string, text []layout.Span) {
	w.WriteString("<" + tag + ">")
	w.text(text)
	w.WriteString("</" + tag + ">\n")
}

// item leaves its element open, since a list may follow inside it. HTML needs no end tag there.
func (w *htmlWriter) item(b layout.Block) {
	tag, start := "ul", ""
	if b.Number > 0 {
		tag, start = "ol", fmt.Sprintf(` start="%d"`, b.Number)
	}
	w.closeLists(b.Level)
	if len(w.lists) == b.Level && (w.lists[b.Level-1] != tag || b.Number == 1) {
		w.closeLists(b.Level - 1)
	}
	if len(w.lists) < b.Level {
		w.lists = append(w.lists, tag)
		w.WriteString("<" + tag + start + ">\n")
	}
	if b.Number > 0 {
		fmt.Fprintf(w, `<li value="%d">`, b.Number)
	} else {
		w.WriteString("<li>")
	}
	w.text(b.Text)
	w.WriteByte('\n')
}

func (w *htmlWriter) closeLists(keep int) {
	for len(w.lists) > keep {
		last := len(w.lists) - 1
		w.WriteString("</" + w.lists[last] + ">\n")
		w.lists = w.lists[:last]
	}
}

func (w *htmlWriter) table(rows [][]layout.Cell) {
	w.WriteString("<table>\n")
	tag := "th"
	for _, row := range rows {
		w.WriteString("<tr>")
		for _, c := range row {
			w.WriteString("<" + tag)
			if c.Columns > 1 {
				fmt.Fprintf(w, ` colspan="%d"`, c.Columns)
			}
			if c.Rows > 1 {
				fmt.Fprintf(w, ` rowspan="%d"`, c.Rows)
			}
			w.WriteByte('>')
			w.text(c.Text)
			w.WriteString("</" + tag + ">")
		}
		w.WriteString("</tr>\n")
		tag = "td"
	}
	w.WriteString("</table>\n")
}

func (w *htmlWriter) text(spans []layout.Span) {
	for _, span := range withPrintedLinks(spans) {
		if span.Link != "" {
			fmt.Fprintf(w, `<a href="%s">`, html.EscapeString(span.Link))
		}
		switch span.Script {
		case layout.OnBaseline:
			w.WriteString(html.EscapeString(span.Text))
		case layout.Superscript:
			w.shifted(span.Text, "sup", []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"))
		case layout.Subscript:
			w.shifted(span.Text, "sub", []rune("₀₁₂₃₄₅₆₇₈₉₊₋₋"))
		}
		if span.Link != "" {
			w.WriteString("</a>")
		}
	}
}

// shifted writes a number in raised or lowered characters, so that plain text too keeps it apart from its base.
func (w *htmlWriter) shifted(text, tag string, forms []rune) {
	const usual = "0123456789+-−"
	if strings.Trim(text, usual) != "" {
		fmt.Fprintf(w, "<%s>%s</%[1]s>", tag, html.EscapeString(text))
		return
	}
	for _, c := range text {
		w.WriteRune(forms[slices.Index([]rune(usual), c)])
	}
}

// madeUpTitle matches what programs write where the author gave no title.
var madeUpTitle = regexp.MustCompile(`(?i)^(untitled.*|microsoft \w+ - .*|powerpoint presentation|.*\.(docx?|pptx?|pdf|dvi|tex|indd|qxd|odt|rtf|ps))?$`)

// title is the one in the metadata, else the highest of the first headings, else the start of the text.
func (d *document) title(blocks []layout.Block) string {
	if !madeUpTitle.MatchString(d.info["Title"]) {
		return d.info["Title"]
	}
	const opening, maxWords = 8, 15
	var best layout.Block
	seen := 0
	for _, b := range blocks {
		if b.Kind == layout.Furniture || len(b.Text) == 0 {
			continue
		}
		isHigher := b.Kind == layout.Heading && (best.Kind != layout.Heading || b.Level < best.Level)
		if seen == 0 || isHigher {
			best = b
		}
		seen++
		if seen == opening {
			break
		}
	}
	var text strings.Builder
	for _, span := range best.Text {
		text.WriteString(span.Text)
	}
	words := strings.Fields(text.String())
	if best.Kind != layout.Heading {
		words = words[:min(len(words), maxWords)]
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
