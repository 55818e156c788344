package pdf

import (
	"slices"

	"github.com/forage/forage/extract/internal/pdf/internal/layout"
)

// maxKids bounds the elements that are asked about for one page. PDFium lists a parent's children on all pages, so a
// long document with a flat tree would take time in the square of its length.
const maxKids = 10_000

// tagReader reads the part of the structure tree that is on one page.
type tagReader struct {
	*pageReader
	kidsLeft int
}

func (r *pageReader) readTags() {
	if r.document.ignoresTags || !slices.ContainsFunc(r.Glyphs, func(g layout.Glyph) bool { return g.Mark >= 0 }) {
		return
	}
	tree := r.call("FPDF_StructTree_GetForPage", r.page)
	if tree == 0 {
		return
	}
	defer r.call("FPDF_StructTree_Close", tree)
	tags := tagReader{r, maxKids}
	root := &layout.Tag{Type: "Document"}
	for i := range tags.kids(r.number("FPDF_StructTree_CountChildren", tree)) {
		root.Kids = append(root.Kids, tags.element(r.call("FPDF_StructTree_GetChildAtIndex", tree, i)))
	}
	r.document.ignoresTags = tags.kidsLeft < 0
	if !r.document.ignoresTags {
		r.Tags = root
	}
}

func (r *tagReader) kids(count int) func(yield func(pointer) bool) {
	r.kidsLeft -= max(0, count)
	if r.kidsLeft < 0 {
		count = 0
	}
	return r.each(count)
}

func (r *tagReader) element(element pointer) *layout.Tag {
	if element == 0 {
		return nil
	}
	tag := &layout.Tag{Type: r.utf16Out(r.call("FPDF_StructElement_GetType", element, r.out, outBytes))}
	switch tag.Type {
	case "":
		tag.Type = "NonStruct"
	case "TD", "TH":
		tag.Columns, tag.Rows = r.span(element, "ColSpan"), r.span(element, "RowSpan")
	}
	for i := range r.kids(r.number("FPDF_StructElement_CountChildren", element)) {
		kid := r.element(r.call("FPDF_StructElement_GetChildAtIndex", element, i))
		if kid == nil {
			if mark := r.number("FPDF_StructElement_GetChildMarkedContentID", element, i); mark >= 0 {
				kid = &layout.Tag{Mark: mark}
			}
		}
		tag.Kids = append(tag.Kids, kid)
	}
	return tag
}

func (r *tagReader) span(cell pointer, name string) int {
	for i := range r.kids(r.number("FPDF_StructElement_GetAttributeCount", cell)) {
		value := r.call("FPDF_StructElement_Attr_GetValue", r.call("FPDF_StructElement_GetAttributeAtIndex", cell, i), r.name(name))
		if r.call("FPDF_StructElement_Attr_GetNumberValue", value, r.out) != 0 {
			return int(r.floatAt(0))
		}
	}
	return 1
}
