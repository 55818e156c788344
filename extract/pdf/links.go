package pdf

import (
	"math"
	"slices"
	"strings"

	"github.com/klippa-app/go-pdfium/requests"
)

// addAnnotatedLinks gives each link that can be clicked to the line nearest to it.
func (r *pageReader) addAnnotatedLinks(lines []line) {
	for next, last := 0, ""; r.linksLeft > 0; {
		found, err := r.FPDFLink_Enumerate(&requests.FPDFLink_Enumerate{Page: r.page, StartPos: next})
		if err != nil || found.Link == nil || found.NextStartPos == nil {
			return
		}
		next = *found.NextStartPos
		action, err := r.FPDFLink_GetAction(&requests.FPDFLink_GetAction{Link: *found.Link})
		if err != nil || action.Action == nil {
			continue
		}
		uri, err := r.FPDFAction_GetURIPath(&requests.FPDFAction_GetURIPath{Document: r.document, Action: *action.Action})
		if err != nil || uri.URIPath == nil {
			continue
		}
		box, err := r.FPDFLink_GetAnnotRect(&requests.FPDFLink_GetAnnotRect{Link: *found.Link})
		if err != nil || box.Rect == nil {
			continue
		}
		left, right := float64(min(box.Rect.Left, box.Rect.Right)), float64(max(box.Rect.Left, box.Rect.Right))
		bottom, top := float64(min(box.Rect.Bottom, box.Rect.Top)), float64(max(box.Rect.Bottom, box.Rect.Top))
		// A box is drawn a little around its text, and would take in the characters that it touches.
		const margin = 1.5
		anchor, err := r.FPDFText_GetBoundedText(&requests.FPDFText_GetBoundedText{
			TextPage: r.text, Left: left + margin, Right: right - margin, Top: top - margin, Bottom: bottom + margin,
		})
		if err != nil {
			continue
		}
		// A link that runs over two lines may have only a space on the second.
		if text := strings.TrimSpace(anchor.Text); text != "" || *uri.URIPath != last {
			r.addLink(nearest(lines, left, bottom+(top-bottom)/4), link{*uri.URIPath, text})
		}
		last = *uri.URIPath
	}
}

func nearest(lines []line, x, y float64) *line {
	best, least := 0, math.Inf(1)
	for i, l := range lines {
		if distance := math.Abs(l.baseline-y) + max(0, l.left-x, x-l.right); distance < least {
			best, least = i, distance
		}
	}
	return &lines[best]
}

// addPrintedLinks adds the addresses that are only spelled out in the text.
func (r *pageReader) addPrintedLinks(lines []line) {
	if !slices.ContainsFunc(lines, func(l line) bool { return strings.Contains(l.text, "://") || strings.Contains(l.text, "www.") }) {
		return
	}
	loaded, err := r.FPDFLink_LoadWebLinks(&requests.FPDFLink_LoadWebLinks{TextPage: r.text})
	if err != nil {
		return
	}
	defer r.FPDFLink_CloseWebLinks(&requests.FPDFLink_CloseWebLinks{PageLink: loaded.PageLink}) //nolint:errcheck // It only frees memory.
	count, err := r.FPDFLink_CountWebLinks(&requests.FPDFLink_CountWebLinks{PageLink: loaded.PageLink})
	for i := 0; err == nil && i < count.Count && r.linksLeft > 0; i++ {
		url, urlErr := r.FPDFLink_GetURL(&requests.FPDFLink_GetURL{PageLink: loaded.PageLink, Index: i})
		place, placeErr := r.FPDFLink_GetTextRange(&requests.FPDFLink_GetTextRange{PageLink: loaded.PageLink, Index: i})
		if urlErr != nil || placeErr != nil {
			continue
		}
		after, _ := slices.BinarySearchFunc(lines, place.StartCharIndex+1, func(l line, char int) int { return l.start - char })
		// An address that is broken over two lines is printed in part, and annotated whole.
		on := &lines[max(0, after-1)]
		address := strings.TrimRight(url.URL, "\x00")
		printed := address
		if !strings.Contains(on.text, printed) { // PDFium puts this before "www.".
			printed = strings.TrimPrefix(address, "http://")
		}
		if !slices.ContainsFunc(on.links, func(l link) bool { return strings.Contains(l.url, printed) }) {
			r.addLink(on, link{address, printed})
		}
	}
}

func (r *pageReader) addLink(on *line, l link) {
	const maxURL = 2048
	if len(l.url) <= maxURL {
		on.links = append(on.links, l)
		r.linksLeft--
	}
}
