package replay

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

const (
	articlesPerList = 10
	closedPath      = "/account/sign-in" // linked from every menu, and closed by robots.txt
)

var servicePages = [...]string{"about", "contact", "privacy"}

// A site has a home page, a few service pages, and sections of articles.
type site struct {
	web        *Web
	index      int
	dice       dice
	host, name string
	sections   []*section
	semantic   bool // marks its template up with nav, aside and footer, not div
	opaque     bool // its URLs say nothing of their pages
	hasSitemap bool
}

// A section is mostly about one subject. Numbered lists lead to its articles.
type section struct {
	site       *site
	dice       dice
	subject    *subject
	name, slug string
	articles   int
}

type pageKind uint8

const (
	homePage pageKind = iota
	servicePage
	listPage
	articlePage
)

// A page is an address, from which all that it holds follows.
type page struct {
	site    *site
	section *section // of a list or an article
	kind    pageKind
	number  int // from 1 within a section
}

// siteSizes shares the pages out unevenly.
func (w *Web) siteSizes() []int {
	d := dice(w.options.Seed).fork(forSizes)
	sizes, total := make([]int, w.options.Sites), 0
	for i := range sizes {
		sizes[i] = pick(d, []int{2, 2, 3, 3, 4, 5, 8})
		total += sizes[i]
	}
	for i := range sizes {
		sizes[i] = sizes[i] * w.options.Pages / total
	}
	return sizes
}

func (w *Web) newSite(index, pages int) *site {
	d := dice(w.options.Seed).fork(index)
	s := &site{web: w, index: index, dice: *d, semantic: d.chance(0.5), opaque: d.chance(0.35), hasSitemap: d.chance(0.5)}
	s.name = capital(pick(d, placeWords)) + " " + capital(pick(d, paperWords))
	s.host = slug(s.name) + pick(d, []string{".test", ".example"})
	if w.byHost[s.host] != nil {
		s.host = strconv.Itoa(index) + "-" + s.host
	}

	// Every third site is a magazine on several subjects. The others keep to one,
	// each subject in turn, but for a last section on something else.
	main, magazine := w.subjects[(index-index/3)%len(w.subjects)], index%3 == 2
	pages -= 1 + len(servicePages)
	count := min(max(pages/12, 1), d.between(4, 6))
	for i := range count {
		subject := main
		if magazine || (i == count-1 && i >= 2) {
			subject = pick(d, w.subjects)
		}
		share := (pages + i) / count
		s.addSection(d, subject, max(share*articlesPerList/(articlesPerList+1), 1))
	}
	return s
}

func (s *site) addSection(d *dice, subject *subject, articles int) {
	c := &section{site: s, dice: *s.dice.fork(len(s.sections)), subject: subject, articles: articles}
	for c.name == "" || slices.ContainsFunc(s.sections, func(other *section) bool { return other.name == c.name }) {
		if c.name = pick(d, subject.sections); d.chance(0.4) {
			c.name = pick(d, vagueSections)
		}
	}
	if c.slug = slug(c.name); s.opaque {
		c.slug = "c" + strconv.Itoa(len(s.sections)+1)
	}
	s.sections = append(s.sections, c)
}

func (s *site) home() page                 { return page{site: s} }
func (s *site) service(number int) page    { return page{s, nil, servicePage, number} }
func (c *section) list(number int) page    { return page{c.site, c, listPage, number} }
func (c *section) article(number int) page { return page{c.site, c, articlePage, number} }
func (c *section) lists() int              { return (c.articles + articlesPerList - 1) / articlesPerList }
func (c *section) anyArticle(d *dice) page { return c.article(d.between(1, c.articles)) }
func (s *site) anyArticle(d *dice) page    { return pick(d, s.sections).anyArticle(d) }

func (s *site) pages() iter.Seq[page] {
	return func(yield func(page) bool) {
		more := yield(s.home())
		for i := range servicePages {
			more = more && yield(s.service(i))
		}
		for _, c := range s.sections {
			for n := 1; more && n <= c.lists(); n++ {
				more = yield(c.list(n))
			}
			for n := 1; more && n <= c.articles; n++ {
				more = yield(c.article(n))
			}
		}
	}
}

func (p page) path() string {
	switch {
	case p.kind == homePage:
		return "/"
	case p.kind == servicePage:
		return "/" + servicePages[p.number]
	case p.kind == listPage && p.number == 1:
		return "/" + p.section.slug + "/"
	case p.kind == listPage:
		return "/" + p.section.slug + "/page/" + strconv.Itoa(p.number)
	case p.site.opaque:
		return "/" + p.section.slug + "/" + strconv.Itoa(p.number)
	default:
		return "/" + p.section.slug + "/" + slug(p.title()) + "-" + strconv.Itoa(p.number)
	}
}

func (p page) url() string { return "http://" + p.site.host + p.path() }

// find is the inverse of path.
func (s *site) find(path string) (page, bool) {
	first, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	number, _ := strconv.Atoi(rest[strings.LastIndexAny(rest, "/-")+1:])
	p := s.home()
	if i := slices.Index(servicePages[:], first); i >= 0 {
		p = s.service(i)
	}
	for _, c := range s.sections {
		switch {
		case c.slug != first:
		case rest == "":
			p = c.list(1)
		case strings.HasPrefix(rest, "page/") && 1 <= number && number <= c.lists():
			p = c.list(number)
		case 1 <= number && number <= c.articles:
			p = c.article(number)
		}
	}
	return p, p.path() == path
}

func (p page) roll(key int) *dice {
	base := p.site.dice.fork(forText)
	if p.section != nil {
		base = &p.section.dice
	}
	return base.fork(4*p.number + int(p.kind)).fork(key)
}

// subject is an article's own, which now and then is not its section's.
func (p page) subject() *subject {
	if d := p.roll(forSubject); d.chance(0.12) {
		return pick(d, p.site.web.subjects)
	}
	return p.section.subject
}

func (p page) label() string {
	if p.kind != articlePage {
		return otherLabel
	}
	return p.subject().name
}

func (p page) title() string {
	switch p.kind {
	case homePage:
		return "Welcome"
	case servicePage:
		return capital(servicePages[p.number])
	case listPage:
		if p.number > 1 {
			return p.section.name + ", page " + strconv.Itoa(p.number)
		}
		return p.section.name
	default:
		d, patterns := p.roll(forTitle), titles
		if d.chance(0.3) {
			patterns = vagueTitles
		}
		return string(p.subject().fill(nil, d, pick(d, patterns)))
	}
}

func (s *site) robots() []byte {
	text := []byte("User-agent: *\nDisallow: /account/\n")
	if s.hasSitemap {
		text = fmt.Appendf(text, "\nSitemap: http://%s/sitemap.xml\n", s.host)
	}
	return text
}

func (s *site) sitemap() []byte {
	text := []byte(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">` + "\n")
	room := 50_000 // the protocol's limit
	for p := range s.pages() {
		if room--; room < 0 {
			break
		}
		text = fmt.Appendf(text, "<url><loc>%s</loc></url>\n", p.url())
	}
	return append(text, "</urlset>\n"...)
}
