package replay

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
)

// otherLabel is the true label of a page that is no article: a home page, a list or a contact page.
const otherLabel = "other"

// WebOptions shape a generated web. The zero value gives a sound one of about 1,500 pages.
type WebOptions struct {
	// Seed picks the web: equal options give the same pages, byte for byte.
	Seed uint64
	// Pages is about how many there are.
	Pages int
	// Sites is how many hosts share them. By default it grows with Pages.
	Sites int
	// Words is about how long an article is; 250 by default.
	Words int
	// Faults is the share of pages, from 0 to 1, that fail at first, and also the
	// share that link to something broken, endless or repeated. Every true page
	// can still be had by asking again.
	Faults float64
}

// A Web is a set of made-up sites under the reserved names .test and .example.
// A page is written when it is asked for, so memory grows with the sites alone.
// Every page can be reached from any other. It is safe for concurrent use.
type Web struct {
	options  WebOptions
	subjects []*subject
	byName   map[string]*subject
	sites    []*site
	byHost   map[string]*site
	sections map[*subject][]*section
	// attempts counts requests for faulty pages, by hash, in bounded memory.
	attempts [1 << 14]atomic.Uint32
}

// Generate lays out a web.
func Generate(o WebOptions) *Web {
	o.Pages = cmp.Or(max(o.Pages, 0), 1500)
	o.Sites = cmp.Or(max(o.Sites, 0), max(min(o.Pages/50, 24), o.Pages/500, 4))
	o.Words = cmp.Or(max(o.Words, 0), 250)
	w := &Web{options: o, subjects: newSubjects(), byName: map[string]*subject{}, byHost: map[string]*site{}, sections: map[*subject][]*section{}}
	for _, s := range w.subjects {
		w.byName[s.name] = s
	}
	for i, pages := range w.siteSizes() {
		s := w.newSite(i, pages)
		w.sites = append(w.sites, s)
		w.byHost[s.host] = s
		for _, section := range s.sections {
			w.sections[section.subject] = append(w.sections[section.subject], section)
		}
	}
	return w
}

// Subjects returns the labels that articles have. The first is "beekeeping".
func (w *Web) Subjects() []string {
	names := make([]string, len(w.subjects))
	for i, s := range w.subjects {
		names[i] = s.name
	}
	return names
}

// Topic returns the few words that a user might type to ask for a subject.
func (w *Web) Topic(subject string) string {
	if s := w.byName[subject]; s != nil {
		return s.topic
	}
	return ""
}

// Seeds returns the home pages of up to n sites that have a section on a subject.
func (w *Web) Seeds(subject string, n int) []string {
	var urls []string
	var last *site
	for _, section := range w.sections[w.byName[subject]] {
		if len(urls) >= n {
			break
		}
		if section.site != last {
			last = section.site
			urls = append(urls, last.home().url())
		}
	}
	return urls
}

// Examples returns up to n articles on a subject, spread over its sections.
func (w *Web) Examples(subject string, n int) []string {
	var urls []string
	for number, more := 1, true; more && len(urls) < n; number++ {
		more = false
		for _, section := range w.sections[w.byName[subject]] {
			if number <= section.articles && len(urls) < n {
				more = true
				if p := section.article(number); p.label() == subject {
					urls = append(urls, p.url())
				}
			}
		}
	}
	return urls
}

// Label returns a page's true label: an article's subject, or Other. For a URL
// that is no true page, such as a trap or a copy, it returns "".
func (w *Web) Label(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	slash := strings.IndexByte(rest, '/')
	if slash < 0 {
		return ""
	}
	if s := w.byHost[rest[:slash]]; s != nil {
		if p, ok := s.find(rest[slash:]); ok {
			return p.label()
		}
	}
	return ""
}

// Pages yields the URL and true label of every page.
func (w *Web) Pages() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, s := range w.sites {
			for p := range s.pages() {
				if !yield(p.url(), p.label()) {
					return
				}
			}
		}
	}
}

// Counts returns how many pages have each true label.
func (w *Web) Counts() map[string]int {
	counts := map[string]int{}
	for _, s := range w.sites {
		for p := range s.pages() {
			counts[p.label()]++
		}
	}
	return counts
}

// RoundTrip answers a request for any host, over http or https alike.
func (w *Web) RoundTrip(r *http.Request) (*http.Response, error) {
	s := w.byHost[cmp.Or(r.URL.Host, r.Host)]
	if s == nil {
		return notFound(r), nil
	}
	if p, ok := s.find(r.URL.Path); ok && r.URL.RawQuery == "" {
		return w.servePage(r, p)
	}
	switch path := r.URL.Path; {
	case path == "/robots.txt":
		return respond(r, http.StatusOK, typed("text/plain"), s.robots()), nil
	case path == "/sitemap.xml" && s.hasSitemap:
		return respond(r, http.StatusOK, typed("application/xml"), s.sitemap()), nil
	case path == closedPath:
		return htmlPage(r, []byte("<!DOCTYPE html><title>Sign in</title><p>Members only.")), nil
	case strings.HasPrefix(path, pitfallPath) && w.options.Faults > 0:
		return servePitfall(r, s), nil
	}
	return notFound(r), nil
}

// ServeHTTP serves the web as an HTTP proxy would, or by the Host header.
func (w *Web) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	response, err := w.RoundTrip(r)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	defer response.Body.Close()
	maps.Copy(out.Header(), response.Header)
	var to io.Writer = flusher{out}
	if response.ContentLength >= 0 {
		out.Header().Set("Content-Length", fmt.Sprint(response.ContentLength))
		to = out
	}
	out.WriteHeader(response.StatusCode)
	if _, err := io.Copy(to, response.Body); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// A flusher sends each write on at once, so that a slow body arrives slowly.
type flusher struct{ out http.ResponseWriter }

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.out.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(f.out).Flush()
}

func htmlPage(r *http.Request, body []byte) *http.Response {
	return respond(r, http.StatusOK, typed("text/html; charset=utf-8"), body)
}
