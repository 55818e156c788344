package pdf

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/forage/forage/extract"
)

// document is what PDFium says of a file.
type document struct {
	info  map[string]string // Title, Author, Subject and CreationDate
	pages [][]line
}

// line is one printed line. Its measures are in points, from the page's lower left corner.
type line struct {
	text        string
	hyphenated  bool // it ended in a hyphen, which text lacks
	left, right float64
	baseline    float64
	size        float64 // of its font
	fixedWidth  bool
	links       []link
	start       int  // the index of its first character on the page
	running     bool // a page's number, header or footer
}

type link struct{ url, anchor string }

func readDocument(s sandbox, body []byte) (document, error) {
	opened, err := s.OpenDocument(&requests.OpenDocument{File: &body})
	if err != nil {
		return document{}, err
	}
	count, err := s.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return document{}, err
	}
	if count.PageCount > maxPages {
		return document{}, fmt.Errorf("%w: it has %d pages, and %d are read at most", errLimit, count.PageCount, maxPages)
	}
	doc := document{info: map[string]string{}}
	for _, tag := range []string{"Title", "Author", "Subject", "CreationDate"} {
		if meta, err := s.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: opened.Document, Tag: tag}); err == nil {
			doc.info[tag] = strings.TrimSpace(meta.Value)
		}
	}
	r := pageReader{sandbox: s, document: opened.Document, textLeft: maxTextBytes, linksLeft: extract.MaxLinks}
	for i := range count.PageCount {
		s.stepped()
		lines, err := r.read(i)
		if err != nil {
			return document{}, err
		}
		doc.pages = append(doc.pages, lines)
	}
	return doc, nil
}

// pageReader reads a document's pages in turn.
type pageReader struct {
	sandbox
	document            references.FPDF_DOCUMENT
	textLeft, linksLeft int

	page requests.Page
	text references.FPDF_TEXTPAGE
}

func (r *pageReader) read(index int) ([]line, error) {
	page, err := r.FPDF_LoadPage(&requests.FPDF_LoadPage{Document: r.document, Index: index})
	if err != nil {
		return nil, err
	}
	r.page = requests.Page{ByReference: &page.Page}
	text, err := r.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: r.page})
	if err != nil {
		return nil, err
	}
	r.text = text.TextPage
	lines, err := r.lines()
	if err != nil {
		return nil, err
	}
	if len(lines) > 0 {
		r.addAnnotatedLinks(lines)
		r.addPrintedLinks(lines)
	}
	if _, err := r.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: r.text}); err != nil {
		return nil, err
	}
	_, err = r.FPDF_ClosePage(&requests.FPDF_ClosePage{Page: page.Page})
	return lines, err
}

// lineEndHyphen is what PDFium writes for a hyphen and the line break after it.
const lineEndHyphen = '\ufffe'

func (r *pageReader) lines() ([]line, error) {
	chars, err := r.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: r.text})
	if err != nil || chars.Count <= 0 {
		return nil, err
	}
	got, err := r.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: r.text, Count: chars.Count})
	if err != nil {
		return nil, err
	}
	r.textLeft -= len(got.Text)
	if r.textLeft < 0 {
		return nil, fmt.Errorf("%w: it has over %d MiB of text", errLimit, maxTextBytes>>20)
	}
	var lines []line
	units := append(utf16.Encode([]rune(got.Text)), '\n') // PDFium counts in these.
	first, last := -1, -1
	for i, c := range units {
		if c != '\n' && c != lineEndHyphen {
			if c > ' ' && first < 0 {
				first = i
			}
			if c > ' ' {
				last = i
			}
			continue
		}
		if first >= 0 {
			l := r.measure(first, last, len(units)-1 == chars.Count)
			l.text, l.hyphenated = string(utf16.Decode(units[first:last+1])), c == lineEndHyphen
			lines = append(lines, l)
		}
		first = -1
	}
	return lines, nil
}

// measure looks at a line's first, middle and last characters. One that cannot be measured costs only the layout.
// The text leaves out some characters of the page, so unless it is aligned with them their indexes are looked up.
func (r *pageReader) measure(first, last int, aligned bool) line {
	if !aligned {
		first, last = r.charIndex(first), r.charIndex(last)
	}
	l := line{start: first}
	l.left, l.baseline = r.origin(first)
	l.right, _ = r.origin(last)
	middle := (first + last) / 2
	// A line may open with a drop cap, a bullet or a footnote's mark, and end with another.
	a, b, c := r.fontSize(first), r.fontSize(middle), r.fontSize(last)
	l.size = max(min(a, b), min(max(a, b), c))
	l.fixedWidth = !r.isProportional(first) && !r.isProportional(middle) && !r.isProportional(last)
	return l
}

func (r *pageReader) charIndex(textIndex int) int {
	got, err := r.FPDFText_GetCharIndexFromTextIndex(&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: r.text, NTextIndex: textIndex})
	if err != nil {
		return textIndex
	}
	return got.CharIndex
}

func (r *pageReader) origin(char int) (x, y float64) {
	got, err := r.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: r.text, Index: char})
	if err != nil {
		return 0, 0
	}
	return got.X, got.Y
}

// fontSize is as drawn, to half a point: many files set a size of 1 and scale it.
func (r *pageReader) fontSize(char int) float64 {
	size, err := r.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: r.text, Index: char})
	if err != nil {
		return 0
	}
	scale := 1.0
	if got, err := r.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: r.text, Index: char}); err == nil {
		scale = math.Hypot(float64(got.Matrix.C), float64(got.Matrix.D))
	}
	return math.Round(2*size.FontSize*scale) / 2
}

// fixedWidthFont goes by name, since few files set the flag for it, and fonts for Chinese and Japanese do.
var fixedWidthFont = regexp.MustCompile(`(?i)mono([^t]|$)|courier|consol|typewriter|menlo|code|cm(sl|i)?tt|sftt|mon[l-]`)

// isProportional is false for a space that PDFium put in, which has no font.
func (r *pageReader) isProportional(char int) bool {
	font, err := r.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: r.text, Index: char})
	return err == nil && font.FontName != "" && (!fixedWidthFont.MatchString(font.FontName) || strings.Contains(font.FontName, "Unicode"))
}
