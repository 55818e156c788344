package markup

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/internal/scan"
)

// tidy leaves single spaces and single line breaks, and none at the ends. It drops what is not drawn.
func tidy(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	var gap rune
	for _, c := range text {
		switch {
		case c == '\n' || c == '\r':
			gap = '\n'
		case unicode.IsSpace(c):
			if gap == 0 {
				gap = ' '
			}
		case unicode.IsControl(c), c == '\u00ad', c == '\u200b', c == '\ufeff':
		default:
			if gap != 0 && out.Len() > 0 {
				out.WriteRune(gap)
			}
			gap = 0
			out.WriteRune(c)
		}
	}
	return out.String()
}

func oneLine(text string) string { return strings.ReplaceAll(tidy(text), "\n", " ") }

// entity wants the semicolon, or the query "?a=1&copy=2" would gain a copyright sign.
var entity = regexp.MustCompile(`&#?\w{1,32};`)

func unescape(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return entity.ReplaceAllStringFunc(text, html.UnescapeString)
}

// plain cleans a text of JSON-LD or of an attribute, where sites leave tags and entities, often escaped twice.
func plain(text string) string {
	text = unescape(text)
	if !strings.Contains(text, "<") {
		return tidy(unescape(text))
	}
	var out strings.Builder
	read := 0
	z := scan.New([]byte(text))
	for kind := z.Next(); kind != scan.End; kind = z.Next() {
		read += len(z.Raw)
		switch {
		case kind == scan.Comment:
		case kind == scan.Text || z.Atom == 0: // An unknown tag is text, as in "List<T>".
			out.Write(z.Raw)
		default:
			out.WriteString(gapAt(z.Atom))
		}
	}
	out.WriteString(text[read:]) // It looks like an unfinished tag, as in "a<b".
	return tidy(unescape(out.String()))
}

// gapAt is what an element puts between the texts on either side of its tags.
func gapAt(a atom.Atom) string {
	switch {
	case a == atom.Td, a == atom.Th:
		return " "
	case a == atom.Br, extract.IsBlock(a):
		return "\n"
	}
	return ""
}

// budget bounds the work on one page, in bytes of text. Nested elements and items that refer to each other could
// otherwise make it grow with the square of the page's size, or worse.
type budget int

const (
	pageBudget budget = 32 << 20 // twice the largest page
	stepCost          = 32       // of looking at an element or a value, besides its text
)

// spend reports whether there was enough left.
func (b *budget) spend(bytes int) bool {
	*b -= budget(stepCost + bytes)
	return *b >= 0
}

// textIn gives the text of an element, with a line for each block in it.
func textIn(n *html.Node, b *budget) string {
	var out strings.Builder
	writeText(&out, n, b)
	return tidy(out.String())
}

func writeText(out *strings.Builder, parent *html.Node, b *budget) {
	for n := parent.FirstChild; n != nil && b.spend(len(n.Data)); n = n.NextSibling {
		switch {
		case n.Type == html.TextNode && parent.DataAtom == atom.Pre:
			out.WriteString(n.Data)
		case n.Type == html.TextNode:
			out.WriteString(strings.ReplaceAll(n.Data, "\n", " "))
		case n.Type == html.ElementNode && !isUnseen(n.DataAtom):
			out.WriteString(gapAt(n.DataAtom))
			writeText(out, n, b)
			out.WriteString(gapAt(n.DataAtom))
		}
	}
}

func isUnseen(a atom.Atom) bool {
	return a == atom.Script || a == atom.Style || a == atom.Svg || a == atom.Template || a == atom.Iframe
}
