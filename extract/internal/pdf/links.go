package pdf

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/internal/pdf/internal/layout"
)

// link is a place on a page that can be clicked.
type link struct {
	layout.Rect
	url string
}

func (r *pageReader) annotatedLinks() []link {
	const maxURL = 2048
	var links []link
	for next := pointer(0); r.document.links < extract.MaxLinks; {
		r.memory.WriteUint32Le(r.slot(0), next)
		if r.call("FPDFLink_Enumerate", r.page, r.slot(0), r.slot(1)) == 0 {
			break
		}
		next = r.intAt(0)
		annotation := r.intAt(1)
		length := r.call("FPDFAction_GetURIPath", r.file, r.call("FPDFLink_GetAction", annotation), r.out, maxURL)
		url := r.stringOut(length)
		if url != "" && length <= maxURL && r.call("FPDFLink_GetAnnotRect", annotation, r.out) != 0 {
			links = append(links, link{r.rectOut(), url})
			r.document.links++
		}
	}
	return links
}

// placeLinks gives each link to the glyphs under it, and returns the addresses of those that have none.
func placeLinks(links []link, glyphs []layout.Glyph) (bare []string) {
	if len(links) == 0 {
		return nil
	}
	middle := func(g *layout.Glyph) float64 { return (g.Top + g.Bottom) / 2 }
	downward := make([]*layout.Glyph, len(glyphs))
	for i := range glyphs {
		downward[i] = &glyphs[i]
	}
	slices.SortFunc(downward, func(a, b *layout.Glyph) int { return cmp.Compare(middle(a), middle(b)) })
	placed := map[string]bool{}
	for _, l := range links {
		first := sort.Search(len(downward), func(i int) bool { return middle(downward[i]) >= l.Top })
		const maxGlyphs = 2000 // An anchor has a few lines at most.
		for _, g := range downward[first:min(len(downward), first+maxGlyphs)] {
			if g.Link == "" && l.Holds((g.Left+g.Right)/2, middle(g)) {
				g.Link, placed[l.url] = l.url, true
			}
		}
		if !placed[l.url] {
			bare, placed[l.url] = append(bare, l.url), true
		}
	}
	return bare
}

var printedAddress = regexp.MustCompile(`(https?://|\bwww\.)[\w-]+[.:][^\s<>"“”‘’«»、。，）]*[\w/=]`)

// withPrintedLinks makes links of the addresses that are only spelled out in a text.
func withPrintedLinks(spans []layout.Span) []layout.Span {
	var linked []layout.Span
	for _, span := range spans {
		done := 0
		if span.Link == "" && (strings.Contains(span.Text, "://") || strings.Contains(span.Text, "www.")) {
			for _, at := range printedAddress.FindAllStringIndex(span.Text, -1) {
				address := layout.Span{Text: span.Text[at[0]:at[1]], Link: span.Text[at[0]:at[1]]}
				if strings.HasPrefix(address.Text, "www.") {
					address.Link = "http://" + address.Text
				}
				linked = append(linked, layout.Span{Text: span.Text[done:at[0]], Script: span.Script}, address)
				done = at[1]
			}
		}
		span.Text = span.Text[done:]
		linked = append(linked, span)
	}
	return linked
}
