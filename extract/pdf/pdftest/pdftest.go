// Package pdftest makes small PDFs for tests.
package pdftest

import (
	"bytes"
	"fmt"
	"strings"
)

// File is a PDF, with its parts in PDF's own syntax.
type File struct {
	Pages       []string // content streams, which may use the fonts Roman and Mono
	Filter      string   // entries for each stream's dictionary
	Annotations string   // of the first page
	Info        string
	Trailer     string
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
	const fonts = "/Roman << /Type /Font /Subtype /Type1 /BaseFont /Times-Roman >> /Mono << /Type /Font /Subtype /Type1 /BaseFont /Courier >>"
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< " + f.Info + " >>"}
	var kids strings.Builder
	for i, content := range f.Pages {
		annotations := ""
		if i == 0 {
			annotations = f.Annotations
		}
		fmt.Fprintf(&kids, "%d 0 R ", len(objects)+1)
		objects = append(objects,
			fmt.Sprintf("<< /Type /Page /Parent 2 0 R /Contents %d 0 R /Annots [%s] >>", len(objects)+2, annotations),
			fmt.Sprintf("<< /Length %d %s >>\nstream\n%s\nendstream", len(content), f.Filter, content))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Count %d /Kids [%s] /MediaBox [0 0 612 792] /Resources << /Font << %s >> >> >>", len(f.Pages), &kids, fonts)

	out := bytes.NewBufferString("%PDF-1.4\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", out.Len())
		fmt.Fprintf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(out, "%strailer\n<< /Size %d /Root 1 0 R /Info 3 0 R %s >>\nstartxref\n%d\n%%%%EOF\n", table, len(objects)+1, f.Trailer, out.Len())
	return out.Bytes()
}
