package main

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"iter"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/linkmodel"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/sense"
	"github.com/forage/forage/crawler/learn/internal/template"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/feed"
	"github.com/forage/forage/extract/listing"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// web is a set of pages that have been read once, for any number of crawls.
type web struct {
	Pages      map[store.ID]*page
	Catalogues map[string][]store.Found // the entries of a host's sitemaps, by the host, and of each feed, by its URL
}

type page struct {
	Record   store.Record // without its link
	Found    []store.Found
	Opening  string // of its text
	Lead     string // what the encoder reads
	Feed     string
	Forms    [][]float32    // as a listing's: without its site's template, and with it
	Response store.Response // for when it serves as an example
	Label    string         // its own, in a web of texts
}

const openingBytes = 250

var analyzer = extract.NewAnalyzer(extract.Rules{Skim: true})

// readArchives makes one web of some archives. It follows each link through their redirects.
func readArchives(paths []string) (*web, error) {
	var docs []*extract.Doc
	responses := map[store.ID]store.Response{}
	redirects, lists := map[store.ID]string{}, map[string]feed.List{}
	for capture, err := range captures(paths) {
		if err != nil {
			return nil, err
		}
		response := capture.Response
		switch kind := response.Header.Get("Content-Type"); {
		case capture.Redirect() != "":
			redirects[store.IDOf(capture.URL)] = capture.Redirect()
		case response.Status != http.StatusOK, strings.HasSuffix(capture.URL, "/robots.txt"):
		case strings.Contains(kind, "xml") && !strings.Contains(kind, "html"):
			lists[capture.URL], _ = feed.Parse(capture.URL, response.Header, response.Body) // a crawl too takes what there is
		default:
			docs = append(docs, response.Doc(capture.URL))
			responses[store.IDOf(capture.URL)] = response
		}
	}
	for _, doc := range docs {
		for i, link := range doc.Links {
			if target, moved := redirects[store.IDOf(link.URL)]; moved {
				doc.Links[i].URL = target
			}
		}
	}
	w := newWeb(docs)
	for id, p := range w.Pages {
		p.Response = responses[id]
	}
	for _, url := range slices.Sorted(maps.Keys(lists)) {
		list, name := lists[url], url
		for i, entry := range list.Pages {
			list.Pages[i].URL = cmp.Or(redirects[store.IDOf(entry.URL)], entry.URL)
		}
		if strings.Contains(url, "sitemap") {
			name = extract.Host(url)
		}
		w.Catalogues[name] = append(w.Catalogues[name], linkmodel.Entries(url, list, analyzer)...)
	}
	return w, nil
}

func captures(paths []string) iter.Seq2[corpus.Capture, error] {
	return func(yield func(corpus.Capture, error) bool) {
		for _, path := range paths {
			for capture, err := range corpus.ReadWARC(path) {
				if !yield(capture, err) {
					return
				}
			}
		}
	}
}

func readFolder(path string) (*web, error) {
	var docs []*extract.Doc
	files := os.DirFS(path)
	err := fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".html") {
			return err
		}
		body, err := fs.ReadFile(files, name)
		if errors.Is(err, fs.ErrNotExist) { // a link to a file of another package
			return nil
		}
		docs = append(docs, extract.Parse("http://manual.test/"+name, nil, body))
		return err
	})
	return newWeb(docs), err
}

// readTexts makes a web of labelled texts, each with links to some others at random. Its links tell nothing, and its
// anchors nearly everything, so a crawl of it finds little but wanted pages.
func readTexts(path string) (*web, error) {
	const hosts, links, anchorWords = 200, 20, 6
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, err
	}
	type text struct{ Text, Label string }
	var texts []text
	for lines := json.NewDecoder(unzipped); lines.More(); {
		texts = append(texts, text{})
		if err := lines.Decode(&texts[len(texts)-1]); err != nil {
			return nil, err
		}
	}
	url := func(i int) string { return fmt.Sprintf("http://s%d.test/%d", i%hosts, i) }
	title := func(i int) string {
		words := strings.Fields(texts[i].Text)
		return strings.Join(words[:min(len(words), anchorWords)], " ")
	}
	docs, dice := make([]*extract.Doc, len(texts)), rand.New(rand.NewPCG(1, 1))
	for i := range texts {
		body := fmt.Appendf(nil, "<title>%s</title><p>%s<nav>", title(i), texts[i].Text)
		for range links {
			to := dice.IntN(len(texts))
			body = fmt.Appendf(body, `<a href="%s">%s</a> `, url(to), title(to))
		}
		docs[i] = extract.Parse(url(i), nil, body)
	}
	w := newWeb(docs)
	for i := range texts {
		w.Pages[store.IDOf(url(i))].Label = texts[i].Label
	}
	return w, nil
}

// readGenerated reads a generated web, whose sites mix their subjects.
func readGenerated(generated *replay.Web) (*web, error) {
	var docs []*extract.Doc
	responses := map[string]store.Response{}
	for url := range generated.Pages() {
		response, err := (&http.Client{Transport: generated}).Get(url)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return nil, err
		}
		responses[url] = store.Response{Status: response.StatusCode, Header: response.Header, Body: body}
		docs = append(docs, extract.Parse(url, response.Header, body))
	}
	w := newWeb(docs)
	for url, label := range generated.Pages() {
		p := w.Pages[store.IDOf(url)]
		p.Label, p.Response = label, responses[url]
	}
	return w, nil
}

// newWeb takes each site's template out beforehand, and marks the links in it as a menu's.
func newWeb(docs []*extract.Doc) *web {
	heads := make([]*sample.Page, len(docs))
	for i, doc := range docs {
		heads[i] = &sample.Page{Host: sample.HostKey(doc.URL), Features: store.Features{Segments: template.Segments(doc)}}
	}
	templates := new(template.Set).Next(heads)
	w := &web{Pages: map[store.ID]*page{}, Catalogues: map[string][]store.Found{}}
	for i, doc := range docs {
		own := templates.Strip(doc, heads[i].Features.Segments)
		p := &page{Opening: strings.Clone(own.Text[:min(len(own.Text), openingBytes)])}
		p.Record.Page = store.Page{ID: store.IDOf(doc.URL), URL: doc.URL, Title: doc.Title, Language: doc.Language}
		p.Record.Features = store.Features{Terms: analyzer.Terms(own), Stamp: analyzer.Rules().Stamp() + sample.FeaturesVersion, Listing: listing.Chance(own)}
		p.Lead, p.Feed = sense.Text(own), doc.Feed
		if form := listing.Measures(own); form != nil {
			p.Forms = slices.DeleteFunc([][]float32{form, listing.Measures(doc)}, func(form []float32) bool { return form == nil })
		}
		p.link(linkmodel.Found(doc, analyzer, 0))
		for j := range p.Found {
			if r := &p.Found[j].Referral; templates.Has(heads[i].Host, r.Segment) {
				r.Region = extract.RegionNav
			}
		}
		w.Pages[p.Record.Page.ID] = p
	}
	return w
}

// part is the web of the pages that pass a test.
func (w *web) part(test func(*page) bool) *web {
	part := &web{Pages: maps.Clone(w.Pages), Catalogues: w.Catalogues}
	maps.DeleteFunc(part.Pages, func(_ store.ID, p *page) bool { return !test(p) })
	return part
}

// shuffled is a copy of a web in which each page links to others at random, by their titles. Only words tell anything there.
func (w *web) shuffled() *web {
	const links = 8
	urls, dice := w.where(func(*page) bool { return true }), rand.New(rand.NewPCG(1, 1))
	copied := &web{Pages: map[store.ID]*page{}}
	for _, url := range urls {
		p := *w.Pages[store.IDOf(url)]
		body := []byte("<ul>")
		for range links {
			to := &w.Pages[store.IDOf(urls[dice.IntN(len(urls))])].Record.Page
			body = fmt.Appendf(body, "<li><a href=%q>%s</a>", to.URL, html.EscapeString(to.Title))
		}
		p.link(linkmodel.Found(extract.Parse(url, nil, body), analyzer, 0))
		copied.Pages[p.Record.Page.ID] = &p
	}
	return copied
}

// link gives a page its links.
func (p *page) link(found []store.Found) {
	p.Found, p.Record.Features.Out = found, nil
	for i := range found {
		found[i].Referral.From = p.Record.Page.ID
		p.Record.Features.Out = append(p.Record.Features.Out, found[i].ID)
	}
}

// where lists the URLs of the pages that pass a test, in the order of their ids.
func (w *web) where(test func(*page) bool) (urls []string) {
	var pages []*page
	for _, p := range w.Pages {
		if test(p) {
			pages = append(pages, p)
		}
	}
	slices.SortFunc(pages, func(a, b *page) int { return cmp.Compare(a.Record.Page.ID, b.Record.Page.ID) })
	for _, p := range pages {
		urls = append(urls, p.Record.Page.URL)
	}
	return urls
}
