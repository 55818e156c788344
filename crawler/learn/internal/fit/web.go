package main

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/forage/forage/crawler/learn/internal/linkmodel"
	"github.com/forage/forage/crawler/learn/internal/sample"
	"github.com/forage/forage/crawler/learn/internal/template"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// web is a set of pages that have been read once, for any number of crawls.
type web struct {
	Pages map[store.ID]*page
}

type page struct {
	Record   store.Record // without its link
	Found    []store.Found
	Opening  string         // of its text
	Response store.Response // for when it serves as an example
	Label    string         // its own, in a web of texts
}

const openingBytes = 250

// readArchive follows each link through the archive's redirects.
func readArchive(path string) (*web, error) {
	var docs []*extract.Doc
	responses := map[store.ID]store.Response{}
	redirects := map[store.ID]string{}
	for capture, err := range corpus.ReadWARC(path) {
		if err != nil {
			return nil, err
		}
		if target := capture.Redirect(); target != "" {
			redirects[store.IDOf(capture.URL)] = target
		} else if capture.Response.Status == http.StatusOK {
			docs, responses[store.IDOf(capture.URL)] = append(docs, capture.Response.Doc(capture.URL)), capture.Response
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
	return w, nil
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
		html := fmt.Appendf(nil, "<title>%s</title><p>%s<nav>", title(i), texts[i].Text)
		for range links {
			to := dice.IntN(len(texts))
			html = fmt.Appendf(html, `<a href="%s">%s</a> `, url(to), title(to))
		}
		docs[i] = extract.Parse(url(i), nil, html)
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
	templates, analyzer := new(template.Set).Next(heads), extract.NewAnalyzer(extract.Rules{Skim: true})
	w := &web{Pages: map[store.ID]*page{}}
	for i, doc := range docs {
		own := templates.Strip(doc, heads[i].Features.Segments)
		p := &page{Found: linkmodel.Found(doc, analyzer, 0), Opening: strings.Clone(own.Text[:min(len(own.Text), openingBytes)])}
		p.Record.Page = store.Page{ID: store.IDOf(doc.URL), URL: doc.URL, Title: doc.Title, Language: doc.Language}
		p.Record.Features = store.Features{Terms: analyzer.Terms(own), Stamp: analyzer.Rules().Stamp()}
		for j := range p.Found {
			r := &p.Found[j].Referral
			if r.From = p.Record.Page.ID; templates.Has(heads[i].Host, r.Segment) {
				r.Region = extract.RegionNav
			}
			p.Record.Features.Out = append(p.Record.Features.Out, p.Found[j].ID)
		}
		w.Pages[p.Record.Page.ID] = p
	}
	return w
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
