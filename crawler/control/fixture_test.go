package control

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

const home = "http://a.test/"

// oddSite has one of everything that can become of a link. Its home page is the hub, and /honey the authority.
type oddSite struct{}

func (oddSite) RoundTrip(r *http.Request) (*http.Response, error) {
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
		page("Bees", bees, "/old", "/honey", "/wax", "/trains", "/trains-again", "/hidden", "/closed", "/gone", "/paper.pdf", "http://b.test/")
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

func crawlOn(s store.Store, o crawler.Options, web http.RoundTripper) store.Store {
	o.Delay, o.Fetch.Transport = crawler.NoDelay, web
	must(crawler.Run(context.Background(), s, o))
	return s
}

func oddOptions() crawler.Options {
	return crawler.Options{Seeds: []string{home}, Scope: scope.Rules{Mode: scope.Host, MaxDepth: new(1)}, Breadth: true}
}

var oddCrawl = sync.OnceValue(func() store.Store { return crawlOn(store.Memory(), oddOptions(), oddSite{}) })

var web = sync.OnceValue(func() *replay.Web { return replay.Generate(replay.WebOptions{Pages: 600, Words: 60}) })

const webPages = 150

// webCrawl is a crawl for one subject that has stopped with links still queued.
var webCrawl = sync.OnceValue(func() store.Store {
	subject := web().Subjects()[0]
	goal := learn.Goal{Topic: web().Topic(subject)}
	return crawlOn(store.Memory(), crawler.Options{Seeds: web().Seeds(subject, 3), Goal: goal, MaxPages: webPages, Breadth: true}, web())
})

// serviceOn gives a test a copy of a crawl to change.
func serviceOn(t *testing.T, crawl store.Store) (*Service, store.Store) {
	t.Helper()
	s := store.Memory()
	check(t, store.Copy(t.Context(), crawl, s, func(float64) {}))
	return New(s), s
}

// row has the fields of every kind of export.
type row struct {
	URL, Title, Text, Label string
	From, Anchor, Reason    string
	Score, Relevance        float64
	Scores                  map[string]float64
	LabelSource             string   `json:"label_source"`
	DuplicateOf             string   `json:"duplicate_of"`
	InLinks                 []string `json:"in_links"`
	OutLinks                []string `json:"out_links"`
}

func export(t *testing.T, s *Service, e Export) (rows []row) {
	t.Helper()
	var out bytes.Buffer
	e.Format, e.Fields.Names = corpus.JSONL, corpus.ExportFields().Names
	done, err := s.Export(t.Context(), &out, e)
	check(t, err)
	for line := range bytes.Lines(out.Bytes()) {
		rows = append(rows, row{})
		check(t, json.Unmarshal(line, &rows[len(rows)-1]))
	}
	if done.Rows != len(rows) {
		t.Errorf("the export counts %d rows and has %d", done.Rows, len(rows))
	}
	return rows
}

func byURL(rows []row) map[string]row {
	all := map[string]row{}
	for _, r := range rows {
		all[r.URL] = r
	}
	return all
}

func urlOf(r row) string { return r.URL }

func onSite(paths ...string) []string {
	return mapped(paths, func(path string) string { return home + path })
}

func want[T any](t *testing.T, name string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s = %+v, want %+v", name, got, want)
	}
}
