package pdf

import (
	"fmt"
	"strings"

	"github.com/forage/forage/extract/internal/pdf/internal/layout"
)

// document is what has been read of a file.
type document struct {
	info      map[string]string // Title, Author, Subject and CreationDate
	pages     layout.Document
	bareLinks []string // those that have no text under them
	hasText   bool

	next          int   // the index of the page to read
	unread, blank []int // numbers of pages
	textBytes     int
	links         int
	ignoresTags   bool
}

// The results of FPDF_GetLastError.
const passwordError, securityError = 4, 5

// read opens the file, and reads the pages that are still to be read.
func (d *document) read(s *sandbox, body []byte) error {
	s.out = s.put(make([]byte, outBytes))
	file := s.call("FPDF_LoadMemDocument", s.put(body), pointer(len(body)), 0)
	if file == 0 {
		if code := s.call("FPDF_GetLastError"); code == passwordError || code == securityError {
			return errEncrypted
		}
		return errDamaged
	}
	count := s.number("FPDF_GetPageCount", file)
	if count > maxPages {
		return fmt.Errorf("%w: it has %d pages, and %d are read at most", errLimit, count, maxPages)
	}
	d.info = map[string]string{}
	for _, tag := range []string{"Title", "Author", "Subject", "CreationDate"} {
		value := s.utf16Out(s.call("FPDF_GetMetaText", file, s.name(tag), s.out, outBytes))
		d.info[tag] = strings.Join(strings.Fields(value), " ")
	}
	for d.next < count && s.err == nil {
		s.stepped()
		d.next++
		r := pageReader{sandbox: s, document: d, file: file}
		if !r.read(d.next) {
			d.unread = append(d.unread, d.next)
		}
		if d.textBytes > maxTextBytes || d.pages.Size() > maxLines {
			return fmt.Errorf("%w: it has over %d MiB or %d lines of text", errLimit, maxTextBytes>>20, maxLines)
		}
	}
	return nil
}

// pageReader reads one page. It negates PDF's y, which grows upward.
type pageReader struct {
	*sandbox
	document         *document
	file, page, text pointer
	fonts            map[pointer]font
	layout.Page
}

// read reports whether the page could be read.
func (r *pageReader) read(number int) bool {
	r.page = r.call("FPDF_LoadPage", r.file, pointer(number-1))
	if r.page == 0 {
		return false
	}
	if r.number("FPDFPage_CountObjects", r.page) == 0 {
		r.document.blank = append(r.document.blank, number)
	}
	r.call("FPDF_GetPageBoundingBox", r.page, r.out)
	r.Bounds = r.rectOut()
	links := r.annotatedLinks()
	r.drawFields(number)
	r.readGlyphs()
	if len(r.Glyphs) > 0 {
		r.readShapes()
		r.readTags()
	}
	r.call("FPDF_ClosePage", r.page)
	if r.err != nil {
		return false
	}
	r.document.bareLinks = append(r.document.bareLinks, placeLinks(links, r.Glyphs)...)
	r.document.pages.Add(r.Page)
	return true
}

// drawFields makes what is filled into a form, or typed onto the page, part of the page's content.
func (r *pageReader) drawFields(number int) {
	const freeText, widget, flattened = 3, 20, 1 // FPDF_ANNOT_FREETEXT, FPDF_ANNOT_WIDGET, FLATTEN_SUCCESS
	for i := range r.each(r.number("FPDFPage_GetAnnotCount", r.page)) {
		annotation := r.call("FPDFPage_GetAnnot", r.page, i)
		kind := r.call("FPDFAnnot_GetSubtype", annotation)
		r.call("FPDFPage_CloseAnnot", annotation)
		if kind != freeText && kind != widget {
			continue
		}
		if r.call("FPDFPage_Flatten", r.page, 0) == flattened {
			r.call("FPDF_ClosePage", r.page)
			r.page = r.call("FPDF_LoadPage", r.file, pointer(number-1))
		}
		return
	}
}

// rectOut reads two opposite corners.
func (r *pageReader) rectOut() layout.Rect {
	return between(r.floatAt(0), r.floatAt(1), r.floatAt(2), r.floatAt(3))
}

func between(x1, y1, x2, y2 float64) layout.Rect {
	return layout.Rect{Left: min(x1, x2), Top: -max(y1, y2), Right: max(x1, x2), Bottom: -min(y1, y2)}
}
