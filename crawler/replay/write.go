package replay

// A writer writes one page. None of the generator's words needs escaping.
type writer struct {
	page
	d   *dice
	out []byte
}

func (p page) html() []byte {
	w := &writer{page: p, d: p.roll(forText), out: make([]byte, 0, 4096+8*p.site.web.options.Words)}
	w.add("<!DOCTYPE html>\n<html lang=\"en\">\n<head><meta charset=\"utf-8\"><title>", p.title(), " | ", p.site.name, "</title></head>\n<body>\n")
	w.region("nav", "top", w.menu)
	w.region("main", "wide", func() {
		w.add("<h1>", p.title(), "</h1>\n")
		switch p.kind {
		case homePage:
			w.home()
		case servicePage:
			w.add("<p>", p.site.name, " ", serviceTexts[p.number], "</p>\n")
		case listPage:
			w.list()
		case articlePage:
			w.article()
		}
		w.pitfall()
	})
	w.region("aside", "narrow", w.sidebar)
	w.region("footer", "bottom", w.footer)
	w.add("</body>\n</html>\n")
	return w.out
}

func (w *writer) add(texts ...string) {
	for _, text := range texts {
		w.out = append(w.out, text...)
	}
}

func (w *writer) region(element, class string, content func()) {
	if !w.site.semantic {
		element = "div"
	}
	w.add("<", element, ` class="`, class, "\">\n")
	content()
	w.add("</", element, ">\n")
}

func (w *writer) link(to page, anchor string) {
	w.add(`<a href="`)
	if to.site != w.site {
		w.add("http://", to.site.host)
	}
	w.add(to.path(), `">`, anchor, "</a>")
}

func (w *writer) item(to page, anchor string) {
	w.add("<li>")
	w.link(to, anchor)
	w.add("</li>\n")
}

func (w *writer) sentence(about *subject, patterns []string) {
	w.out = append(about.fill(w.out, w.d, pick(w.d, patterns)), ' ')
}

func (w *writer) menu() {
	w.add("<ul>\n")
	w.item(w.site.home(), w.site.name)
	for _, c := range w.site.sections {
		w.item(c.list(1), c.name)
	}
	w.add(`<li><a href="`, closedPath, "\">Sign in</a></li>\n</ul>\n")
}

// sidebar is the same on all of a site's pages. Its first friend is the next
// site, which joins all the sites in a ring.
func (w *writer) sidebar() {
	d, sites := w.site.dice.fork(forTemplate), w.site.web.sites
	w.add("<h3>Most read</h3>\n<ul>\n")
	for range 4 {
		popular := w.site.anyArticle(d)
		w.item(popular, popular.title())
	}
	w.add("</ul>\n<h3>Friends</h3>\n<ul>\n")
	for _, friend := range []*site{sites[(w.site.index+1)%len(sites)], pick(d, sites), pick(d, sites)} {
		w.item(friend.home(), friend.name)
	}
	w.add("</ul>\n")
}

// footer speaks of the site's first subject, whatever the page is about.
func (w *writer) footer() {
	d := w.site.dice.fork(forTemplate)
	w.add("<p>", w.site.name, " ")
	w.out = w.site.sections[0].subject.fill(w.out, d, pick(d, footers))
	w.add("</p>\n<ul>\n")
	for i := range servicePages {
		w.item(w.site.service(i), w.site.service(i).title())
	}
	w.add("</ul>\n")
}

func (w *writer) home() {
	w.add("<p>", w.site.name, " ", pick(w.d, welcomes), "</p>\n")
	for _, c := range w.site.sections {
		w.add("<h2>")
		w.link(c.list(1), c.name)
		w.add("</h2>\n<ul>\n")
		for n := 1; n <= min(2, c.articles); n++ {
			w.entry(c.article(n))
		}
		w.add("</ul>\n")
	}
}

func (w *writer) list() {
	c := w.section
	w.add("<p>", pick(w.d, listIntroductions), "</p>\n<ul>\n")
	for n := (w.number-1)*articlesPerList + 1; n <= min(w.number*articlesPerList, c.articles); n++ {
		w.entry(c.article(n))
	}
	w.add("</ul>\n<ul class=\"pages\">\n")
	// The jumps keep the last list of a huge section a few links from the first.
	for i, n := range []int{w.number - 1, w.number + 1, 2 * w.number, 2*w.number + 1} {
		if 1 <= n && n <= c.lists() {
			w.item(c.list(n), [...]string{"Newer posts", "Older posts", "Further back", "Further still"}[i])
		}
	}
	w.add("</ul>\n")
}

// entry lists an article, with its title either in the anchor or beside it.
func (w *writer) entry(article page) {
	w.add("<li>")
	if w.site.index%4 == 1 {
		w.add(article.title(), ". ")
		w.link(article, "Read more")
	} else {
		w.link(article, article.title())
	}
	w.add(" ")
	w.sentence(article.subject(), bylines)
	w.add("</li>\n")
}

// article mixes its subject with small talk and with an aside on another subject.
func (w *writer) article() {
	const bytesPerWord = 6
	own, aside := w.subject(), pick(w.d, w.site.web.subjects)
	words := w.site.web.options.Words
	end := len(w.out) + bytesPerWord*w.d.between(words/2, words*3/2)
	chatty := float64(w.d.between(20, 60)) / 100
	for paragraph := 0; paragraph < 2 || len(w.out) < end; paragraph++ {
		if paragraph%3 == 2 {
			w.add("<h2>")
			w.sentence(own, headings)
			w.add("</h2>\n")
		}
		w.add("<p>")
		w.sentence(own, sentences)
		for range w.d.between(2, 4) {
			switch {
			case w.d.chance(chatty):
				w.sentence(own, smallTalk)
			case w.d.chance(0.25):
				w.sentence(aside, sentences)
			default:
				w.sentence(own, sentences)
			}
		}
		if paragraph < 12 && w.d.chance(0.8) {
			w.cite(w.related(own))
		}
		w.add("</p>\n")
	}
}

// related picks a page to cite: more often than not, one on the same subject.
func (w *writer) related(own *subject) page {
	web := w.site.web
	switch roll := w.d.below(100); {
	case roll < 35:
		return w.section.anyArticle(w.d)
	case roll < 60 && len(web.sections[own]) > 0:
		return pick(w.d, web.sections[own]).anyArticle(w.d)
	case roll < 75:
		return w.site.anyArticle(w.d)
	default:
		return pick(w.d, web.sites).anyArticle(w.d)
	}
}

// cite gives the target away in the anchor, only in the words around it, or not at all.
func (w *writer) cite(to page) {
	switch roll := w.d.below(100); {
	case roll < 45:
		w.add("See also ")
		w.link(to, to.title())
	case roll < 70:
		w.sentence(to.subject(), pointers)
		w.link(to, pick(w.d, vagueAnchors))
	default:
		w.add("You may also like ")
		w.link(to, pick(w.d, vagueAnchors))
	}
	w.add(".")
}
