package markup

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// dated is an article, or else the page around the articles, with what its time elements say.
type dated struct {
	marked, byline string // the first date that is marked as that of publishing, and the first in a short line
	hasTitle       bool
}

// shownDate is the date that the page's own article has in a time element. A list of dated articles has none.
func (p *Page) shownDate() string {
	if !p.readTags().hasTimes || p.Root() == nil {
		return ""
	}
	parts := []*dated{{}}
	var walk func(n *html.Node, in *dated)
	walk = func(n *html.Node, in *dated) {
		switch {
		case isBesideText(n), n.DataAtom == atom.Article && in.hasTitle && in != parts[0]:
			return
		case n.DataAtom == atom.Article:
			in = &dated{}
			parts = append(parts, in)
		case n.DataAtom == atom.H1:
			in.hasTitle = true
		case n.DataAtom == atom.Time:
			in.note(n)
		}
		for child := range n.ChildNodes() {
			walk(child, in)
		}
	}
	walk(p.Root(), parts[0])
	articles := parts[1:]
	titled := slices.DeleteFunc(slices.Clone(articles), func(a *dated) bool { return !a.hasTitle })
	switch {
	case len(titled) == 1:
		return cmp.Or(titled[0].marked, parts[0].marked, titled[0].byline)
	case len(articles) == 1:
		return cmp.Or(articles[0].marked, parts[0].marked)
	}
	return parts[0].marked
}

func (d *dated) note(time *html.Node) {
	value, _ := attribute(time, "datetime")
	date := dateOf(oneLine(value))
	_, isMarked := attribute(time, "pubdate")
	names := strings.ToLower(valuesOf(time, "itemprop", "property", "class"))
	for name := range strings.FieldsSeq(names) {
		isMarked = isMarked || name == "published" || name == "dt-published" || name != "date" && slices.Contains(publishedNames, name)
	}
	switch {
	case isMarked:
		d.marked = cmp.Or(d.marked, date)
	case !isInSentence(time) && !strings.Contains(names, "updated") && !strings.Contains(names, "modified"):
		d.byline = cmp.Or(d.byline, date)
	}
}

// isInSentence tells a date that the text speaks of from one in a byline.
func isInSentence(n *html.Node) bool {
	const maxByline = 30 // bytes, as in "Posted by Kim on"
	size := 0
	for _, beside := range []*html.Node{n.PrevSibling, n.NextSibling} {
		if beside != nil && beside.Type == html.TextNode {
			size += len(strings.TrimSpace(beside.Data))
		}
	}
	return size > maxByline
}

// byReaders matches the classes, ids and types of comments and reviews.
var byReaders = regexp.MustCompile(`(^|\s)([pu]-)?(comments?|reviews?)([-_]?(list|body|meta|area|\d+))?(\s|$)|/(Comment|UserComments|Review|Answer)\b`)

func isBesideText(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Aside, atom.Nav:
		return true
	case atom.Div, atom.Section, atom.Article, atom.Ol, atom.Ul, atom.Li:
		return byReaders.MatchString(valuesOf(n, "class", "id", "itemtype", "itemprop"))
	default:
		return false
	}
}

func valuesOf(n *html.Node, keys ...string) (values string) {
	for _, key := range keys {
		if value, ok := attribute(n, key); ok {
			values += " " + value
		}
	}
	return values
}
