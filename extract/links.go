package extract

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

func (r *reader) noteLinks(t *tag, region Region) {
	switch t.atom {
	case atom.A:
		if t.hasHref {
			r.startLink(t, region)
		}
	case atom.Img:
		r.describeLink(t.alt)
	case atom.Area:
		if t.hasHref {
			r.addLink(t.href, Link{Anchor: oneLine(t.alt, maxAnchor), Region: region, NoFollow: hasToken(t.rel, "nofollow")})
		}
	case atom.Frame, atom.Iframe, atom.Embed, atom.Object:
		r.addFrame(t, region)
	case atom.Link:
		switch {
		case hasToken(t.rel, "next") || hasToken(t.rel, "prev"):
			r.addLink(t.href, Link{Anchor: oneLine(t.title, maxAnchor), Region: RegionNav, NoFollow: hasToken(t.rel, "nofollow")})
		case r.canonical == "" && hasToken(t.rel, "canonical"):
			r.canonical = string(t.href)
		case r.feed == "" && hasToken(t.rel, "alternate") && isFeedType(t.mediaType):
			r.feed = string(t.href)
		}
	case atom.Base:
		if r.base == "" {
			r.base = string(t.href)
		}
	default:
	}
}

// viewed finds the PDF that a viewer's address names, as in viewer.html?file=/a.pdf.
var viewed = regexp.MustCompile(`(?i)[?&](?:file|url|src)=([^&#]+\.pdf)(?:$|[&#])`)

// addFrame takes the page or the PDF that an element shows. Other things that pages embed are sounds and films.
func (r *reader) addFrame(t *tag, region Region) {
	isPage := t.atom == atom.Frame || t.atom == atom.Iframe
	if len(t.src) == 0 || !isPage && !strings.Contains(strings.ToLower(string(t.mediaType)+string(t.src)), "pdf") {
		return
	}
	frame := Link{Anchor: oneLine(t.title, maxAnchor), Region: region, Kind: KindFrame}
	r.addLink(t.src, frame)
	if match := viewed.FindSubmatch(t.src); match != nil {
		// An address with no root is relative to the viewer, and not to this page.
		if file, err := url.PathUnescape(string(match[1])); err == nil && (file[0] == '/' || strings.Contains(file, "://")) {
			r.addLink([]byte(file), frame)
		}
	}
}

func isFeedType(mediaType []byte) bool {
	name, _, _ := strings.Cut(strings.ToLower(string(mediaType)), ";")
	return slices.Contains([]string{"application/rss+xml", "application/atom+xml", "application/feed+json"}, strings.TrimSpace(name))
}

// addLink keeps the reference as written; finishLinks resolves it.
func (r *reader) addLink(ref []byte, l Link) bool {
	if len(r.doc.Links) == MaxLinks {
		r.doc.TooManyLinks = true
		return false
	}
	l.URL, l.Path = string(ref), r.open.path()
	l.Start, l.End = len(r.text.buf), len(r.text.buf)
	r.doc.Links = append(r.doc.Links, l)
	return true
}

func (r *reader) startLink(t *tag, region Region) {
	if r.addLink(t.href, Link{Region: region, NoFollow: hasToken(t.rel, "nofollow")}) {
		r.link, r.linkTitle = len(r.doc.Links)-1, t.title
		// Inline tags overlap in real pages, as in <b><a></b>text</a>, so only the end of its block cuts a link short.
		r.linkDepth = len(r.open)
		for r.linkDepth > 0 && !IsBlock(r.open[r.linkDepth-1].atom) {
			r.linkDepth--
		}
	}
	if t.selfClosing {
		r.endLink()
	}
}

// describeLink offers a text for the open link, in case it turns out to show none.
func (r *reader) describeLink(text []byte) {
	if r.link >= 0 && r.doc.Links[r.link].Anchor == "" {
		r.doc.Links[r.link].Anchor = oneLine(text, maxAnchor)
	}
}

func (r *reader) endLink() {
	if r.link < 0 {
		return
	}
	l := &r.doc.Links[r.link]
	if shown := bytes.TrimLeft(r.text.buf[l.Start:], " \n"); len(shown) > 0 {
		l.End = len(r.text.buf)
		l.Start, l.Anchor = l.End-len(shown), oneLine(shown, maxAnchor)
	}
	r.describeLink(r.linkTitle)
	r.link = -1
}

// finishLinks resolves the links, drops those that lead to no web page, and finds each one's segment.
func (r *reader) finishLinks(resolver *resolver) {
	d := r.doc
	if most := maxLinkBytes / max(len(d.URL), len(resolver.base), 1); len(d.Links) > most {
		d.Links, d.TooManyLinks = d.Links[:most], true
	}
	kept, segment := d.Links[:0], 0
	for _, l := range d.Links {
		var err error
		if l.URL, err = resolver.resolve(l.URL); err != nil {
			continue
		}
		l.Segment = -1
		if l.Start < l.End {
			for d.Segments[segment].End < l.Start { // Anchors come in the order of the text.
				segment++
			}
			l.Segment = segment
		}
		kept = append(kept, l)
	}
	clear(d.Links[len(kept):])
	d.Links = kept
}

// refresh reads the value of a Refresh header or meta tag, such as "5; url='/next'".
func (r *reader) refresh(value string) {
	const space = " \t\r\n"
	value = strings.TrimLeft(value, space)
	rest := strings.TrimLeft(value, "0123456789.")
	if rest == value {
		return
	}
	soon := len(value)-len(rest) == 1
	rest = strings.TrimLeft(rest, space+";,")
	if name, after, ok := strings.Cut(rest, "="); ok && strings.EqualFold(strings.TrimRight(name, space), "url") {
		rest = strings.TrimLeft(after, space)
	}
	if rest != "" && (rest[0] == '"' || rest[0] == '\'') {
		rest, _, _ = strings.Cut(rest[1:], rest[:1])
	}
	if rest == "" && soon { // It only waits for a cookie, unlike a page that keeps itself up to date.
		rest = r.doc.URL
	}
	if rest != "" {
		r.addLink([]byte(rest), Link{Kind: KindRefresh})
	}
}

func hasToken(list []byte, token string) bool {
	for field := range bytes.FieldsFuncSeq(list, func(c rune) bool { return c <= ' ' || c == ',' }) {
		if bytes.EqualFold(field, []byte(token)) {
			return true
		}
	}
	return false
}
