// Package crawltest has the crawls and the helpers that the tests of the packages beside it share.
package crawltest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/forage/forage/cmd/internal/export"
	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/teach"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

// Home is the seed of OddSite.
const Home = "http://a.test/"

// OddSite has one of everything that can become of a link. Its home page is the hub, and /honey the authority.
type OddSite struct{}

// RoundTrip serves the site.
func (OddSite) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	page := func(title, text string, links ...string) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<html lang=en><title>%s</title><p>%s</p>", title, text)
		for _, link := range links {
			fmt.Fprintf(w, `<p><a href="%s">to %[1]s</a>`, link)
		}
	}
	const bees = "Bees keep a queen and a brood in the hive, and gather pollen and nectar from every flower in the meadow. "
	const trains = "Steam engines pull freight wagons along the track from the depot, past the signal and into the station. "
	switch r.URL.Path {
	case "/robots.txt":
		fmt.Fprint(w, "User-agent: *\nDisallow: /closed")
	case "/":
		page("Bees", bees, "/old", "/honey", "/wax", "/trains", "/trains-again", "/hidden", "/closed", "/gone", "/paper.docx", "http://b.test/")
	case "/old":
		http.Redirect(w, r, "/honey", http.StatusMovedPermanently)
	case "/honey":
		page("Honey", bees+"They store honey in the comb for winter, and keepers take what the colony can spare.", "/deep")
	case "/wax":
		page("Wax", bees+"In 1997, young workers made wax to build the comb, which holds both their honey and their larvae.", "/old")
	case "/trains", "/trains-again":
		page("Trains", strings.Repeat(trains, 3)+"Diesel came later, and the narrow gauge lines closed one by one.", "/honey")
	case "/hidden":
		w.Header().Set("X-Robots-Tag", "noindex")
		page("Hidden", "Not for any index.", "/wax")
	default:
		http.NotFound(w, r)
	}
	return w.Result(), nil
}

// CrawlOn runs a crawl into a store, with no delay.
func CrawlOn(s store.Store, o crawler.Options, web http.RoundTripper) store.Store {
	o.Delay, o.Fetch.Transport = crawler.NoDelay, web
	Must(crawler.Run(context.Background(), s, o))
	return s
}

// OddOptions are those of OddCrawl.
func OddOptions() crawler.Options {
	return crawler.Options{Seeds: []string{Home}, Scope: scope.Rules{Mode: scope.Host, MaxDepth: new(1)}, Breadth: true}
}

// OddCrawl is a whole crawl of OddSite.
var OddCrawl = sync.OnceValue(func() store.Store { return CrawlOn(store.Memory(), OddOptions(), OddSite{}) })

// Web is a small generated web.
var Web = sync.OnceValue(func() *replay.Web { return replay.Generate(replay.WebOptions{Pages: 600, Words: 60}) })

// WebPages is the size of WebCrawl.
const WebPages = 150

// WebCrawl is a crawl for one subject that has stopped with links still queued.
var WebCrawl = sync.OnceValue(func() store.Store {
	subject := Web().Subjects()[0]
	goal := learn.Goal{Topic: Web().Topic(subject)}
	return CrawlOn(store.Memory(), crawler.Options{Seeds: Web().Seeds(subject, 3), Goal: goal, MaxPages: WebPages, Breadth: true}, Web())
})

// ServiceOn gives a test a copy of a crawl to change.
func ServiceOn(t *testing.T, crawl store.Store) (*Service, store.Store) {
	t.Helper()
	s := store.Memory()
	Check(t, store.Copy(t.Context(), crawl, s, func(float64) {}))
	return New(s), s
}

// Row has the fields of every kind of export.
type Row struct {
	URL, Title, Text, Label string
	From, Anchor, Reason    string
	Score, Relevance        float64
	Scores                  map[string]float64
	LabelSource             string   `json:"label_source"`
	DuplicateOf             string   `json:"duplicate_of"`
	InLinks                 []string `json:"in_links"`
	OutLinks                []string `json:"out_links"`
}

// Rows exports as JSON Lines, and reads the rows back.
func Rows(t *testing.T, s *Service, e export.Request) (rows []Row) {
	t.Helper()
	var out bytes.Buffer
	e.Format, e.Fields.Names = tabular.JSONL, tabular.ExportFields().Names
	done, err := s.Export(t.Context(), &out, e)
	Check(t, err)
	for line := range bytes.Lines(out.Bytes()) {
		rows = append(rows, Row{})
		Check(t, json.Unmarshal(line, &rows[len(rows)-1]))
	}
	if done.Rows != len(rows) {
		t.Errorf("the export counts %d rows and has %d", done.Rows, len(rows))
	}
	return rows
}

// ByURL indexes rows.
func ByURL(rows []Row) map[string]Row {
	all := map[string]Row{}
	for _, r := range rows {
		all[r.URL] = r
	}
	return all
}

// URLOf gives a row's URL.
func URLOf(r Row) string { return r.URL }

// OnSite gives the URLs of paths on OddSite.
func OnSite(paths ...string) []string {
	return list.Map(paths, func(path string) string { return Home + path })
}

// Want compares two values as they print.
func Want[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s = %+v, want %+v", name, got, want)
	}
}

// Service is all the packages at work on one crawl.
type Service struct {
	*inspect.Service
	*teach.Teacher
}

// New makes a Service.
func New(records store.Records) *Service {
	s := inspect.New(records)
	return &Service{s, teach.New(s)}
}

// Export writes the crawl as it is now.
func (s *Service) Export(ctx context.Context, w io.Writer, r export.Request) (export.Result, error) {
	return export.Write(ctx, Must(s.View(ctx)), w, r)
}

// Labels makes labels of URLs and names in turn.
func Labels(pairs ...string) (labels []control.Label) {
	for i := 0; i < len(pairs); i += 2 {
		labels = append(labels, control.Label{URL: pairs[i], Label: pairs[i+1]})
	}
	return labels
}

// Must panics at an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Check ends the test at an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
