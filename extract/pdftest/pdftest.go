// Package pdftest makes small PDFs for tests.
package pdftest

import (
	"bytes"
	"fmt"
	"strings"
)

// File is a PDF, with its parts in PDF's own syntax.
type File struct {
	Pages       []string // content streams, which may use the Fonts
	Filter      string   // entries for each stream's dictionary
	Annotations string   // of the first page
	Info        string
	Trailer     string
	Objects     []string // any others, numbered from 4
	Tags        []Tag    // of the first page
}

// Fonts is what a page may write in.
const Fonts = "/Roman << /Type /Font /Subtype /Type1 /BaseFont /Times-Roman >> /Bold << /Type /Font /Subtype /Type1 /BaseFont /Times-Bold >> " +
	"/Mono << /Type /Font /Subtype /Type1 /BaseFont /Courier >>"

// Tag is a structure element. One without kids holds the content that has its mark. Marks count up from 0.
type Tag struct {
	Type, Entries string
	Mark          int
	Kids          []Tag
}

// Stream is a stream object with more entries in its dictionary.
func Stream(entries, data string) string {
	return fmt.Sprintf("<< /Length %d %s >>\nstream\n%s\nendstream", len(data), entries, data)
}

// tree is the objects of a file, as its structure elements are added.
type tree struct {
	objects []string
	page    int
	owners  string // of each mark
}

// add returns references to the tags.
func (t *tree) add(tags []Tag, parent int) (references string) {
	for _, tag := range tags {
		t.objects = append(t.objects, "")
		number := len(t.objects)
		references += fmt.Sprintf("%d 0 R ", number)
		kids := t.add(tag.Kids, number)
		if kids == "" {
			kids, t.owners = fmt.Sprint(tag.Mark), t.owners+fmt.Sprintf("%d 0 R ", number)
		}
		t.objects[number-1] = fmt.Sprintf("<< /Type /StructElem /S /%s /P %d 0 R /Pg %d 0 R /K [%s] %s >>", tag.Type, parent, t.page, kids, tag.Entries)
	}
	return references
}

func (f File) withTags(objects []string) []string {
	t := tree{objects: append(objects, ""), page: 4 + len(f.Objects)}
	root := len(t.objects)
	kids := t.add(f.Tags, root)
	t.objects[root-1] = fmt.Sprintf("<< /Type /StructTreeRoot /K [%s] /ParentTree << /Nums [0 [%s]] >> >>", kids, t.owners)
	t.objects[0] = fmt.Sprintf("<< /Type /Catalog /Pages 2 0 R /MarkInfo << /Marked true >> /StructTreeRoot %d 0 R >>", root)
	return t.objects
}

// Saying is a PDF of one page with these lines.
func Saying(lines ...string) []byte {
	var page strings.Builder
	for i, text := range lines {
		page.WriteString(Line("Roman", 10, 72, 700-24*i, text))
	}
	return File{Pages: []string{page.String()}}.Bytes()
}

// Line draws ASCII text whose parentheses are balanced.
func Line(font string, size, x, y int, text string) string {
	return fmt.Sprintf("BT /%s %d Tf %d %d Td (%s) Tj ET\n", font, size, x, y, text)
}

// Bytes writes the file.
func (f File) Bytes() []byte {
	objects := append([]string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< " + f.Info + " >>"}, f.Objects...)
	var kids strings.Builder
	for i, content := range f.Pages {
		annotations := ""
		if i == 0 {
			annotations = f.Annotations
		}
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /StructParents 0 /Contents %d 0 R /Annots [%s] >>", len(objects)+2, annotations),
			Stream(f.Filter, content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] /MediaBox [0 0 612 792] /Resources << /Font << %s >> >> >>", len(f.Pages), &kids, Fonts)
	if f.Tags != nil {
		objects = f.withTags(objects)
	}

	out := bytes.NewBufferString("%PDF-1.4\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", out.Len())
		fmt.Fprintf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(out, "%strailer\n<< /Size %d /Root 1 0 R /Info 3 0 R %s >>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, f.Trailer, out.Len())
	return out.Bytes()
}
