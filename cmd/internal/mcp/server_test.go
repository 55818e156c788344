package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"pgregory.net/rapid"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/session"
)

// site serves endless pages on loopback: /N is about bees if N is even, and else about trains.
type site struct {
	*httptest.Server
	requests atomic.Int32
	down     atomic.Bool
}

func startSite(t *testing.T) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		n, err := strconv.Atoi(r.URL.Path[1:])
		switch {
		case r.URL.Path == "/robots.txt":
			fmt.Fprintln(w, "User-agent: *\nDisallow: /secret")
		case err != nil, s.down.Load():
			http.NotFound(w, r)
		default:
			words := []string{"bees honey hive queen pollen", "trains rail engine steam wagon"}[n%2]
			fmt.Fprintf(w, `<!doctype html><html lang=en><title>%s</title><main><h1>Page %d</h1>`, words, n)
			for i := range 8 {
				fmt.Fprintf(w, "<p>These are notes about the %s, and %s is the name that they have.", words, strings.Repeat("zq", 1+(n*7+i)%20)+strconv.Itoa(n))
			}
			fmt.Fprintf(w, `<p><a href="/%d">bees</a> <a href="/%d">trains</a></main>`, 2*n+2, 2*n+1)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

type args map[string]any

type agent struct {
	t      *testing.T
	client *sdk.ClientSession
	hangUp func()
}

func connect(t *testing.T, root string, allowPrivate bool, settings ...func(*session.Spec)) *agent {
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	served := make(chan error, 1)
	go func() {
		served <- Serve(context.Background(), serverEnd, Options{Root: root, Settings: func(spec *session.Spec) error {
			spec.Delay = crawler.NoDelay
			spec.Embedding = embedding.None
			spec.Fetch.AllowPrivate = spec.Fetch.AllowPrivate || allowPrivate
			for _, set := range settings {
				set(spec)
			}
			return nil
		}})
	}()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	must(t, err)
	a := &agent{t, client, sync.OnceFunc(func() {
		must(t, client.Close())
		must(t, <-served)
	})}
	t.Cleanup(a.hangUp)
	return a
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// try gives a tool's text, and whether that is an error's.
func (a *agent) try(tool string, arguments args) (string, bool) {
	result, err := a.client.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err.Error(), true
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func call[Out any](a *agent, tool string, arguments args) (out Out) {
	a.t.Helper()
	text, failed := a.try(tool, arguments)
	if failed {
		a.t.Fatalf("%s: %s", tool, text)
	}
	must(a.t, json.Unmarshal([]byte(text), &out))
	return out
}

func (a *agent) refused(tool string, arguments args, want string) {
	a.t.Helper()
	if text, failed := a.try(tool, arguments); !failed || !strings.Contains(text, want) {
		a.t.Errorf("%s %.200v gave %.300q, want an error with %q", tool, fmt.Sprint(arguments), text, want)
	}
}

func (a *agent) finish(name string) status {
	a.t.Helper()
	return call[status](a, "crawl_status", args{"crawl": name, "wait_seconds": maxWait})
}

func TestAnAgentCrawlsSearchesReadsAndLabels(t *testing.T) {
	web := startSite(t)
	a := connect(t, t.TempDir(), true)
	call[started](a, "start_crawl", args{"crawl": "bees", "seeds": []string{web.URL + "/0", web.URL + "/1"}, "topic": "bees honey", "max_pages": 12})
	if got := a.finish("bees"); got.Running || got.Pages != 12 || got.StopReason == "" {
		t.Fatalf("it ended as %+v", got)
	}

	seen := map[string]bool{}
	for cursor := -1; cursor != 0; {
		part := call[results](a, "search_pages", args{"crawl": "bees", "limit": 5, "cursor": max(cursor, 0)})
		for _, p := range part.Pages {
			seen[p.URL] = true
		}
		cursor = part.NextCursor
	}
	if len(seen) != 12 {
		t.Errorf("the cursor went over %d pages", len(seen))
	}
	trains := call[results](a, "search_pages", args{"crawl": "bees", "words": "wagons"})
	if len(trains.Pages) == 0 || strings.Contains(fmt.Sprint(trains), "honey") {
		t.Errorf("wagons found %v", trains)
	}
	if page := call[piece](a, "read_page", args{"crawl": "bees", "url": web.URL + "/1"}); !strings.Contains(page.Markdown, "# Page 1") {
		t.Errorf("the page reads %q", page.Markdown)
	}

	good := args{"url": web.URL + "/1", "label": "relevant"}
	a.refused("label_pages", args{"crawl": "bees", "labels": []args{good, {"url": web.URL + "/0", "label": "relevent"}}}, "relevent")
	a.refused("label_pages", args{"crawl": "bees", "labels": []args{good, {"url": web.URL + "/9999", "label": "other"}}}, "/9999")
	isRelevant := func() bool {
		return strings.Contains(fmt.Sprint(call[results](a, "search_pages", args{"crawl": "bees", "label": "relevant"})), web.URL+"/1 ")
	}
	if isRelevant() {
		t.Error("a call that was refused has labelled a page")
	}
	call[labelled](a, "label_pages", args{"crawl": "bees", "labels": []args{good}})
	if !isRelevant() {
		t.Error("the label did not hold")
	}

	if got := call[added](a, "add_urls", args{"crawl": "bees", "urls": []string{web.URL + "/9998", web.URL + "/0"}}); got.Queued != 1 || got.Known != 1 {
		t.Errorf("added %+v", got)
	}
	a.refused("start_crawl", args{"crawl": "bees", "topic": "trains"}, "choose another name")
	if got := call[started](a, "start_crawl", args{"crawl": "bees", "max_pages": 20}); !got.Resumed || got.Pages != 12 {
		t.Errorf("resumed as %+v", got)
	}
	a.finish("bees")
	call[piece](a, "read_page", args{"crawl": "bees", "url": web.URL + "/9998"})
}

func TestCrawlsStopWhenToldAndWhenTheAgentHangsUp(t *testing.T) {
	web, root := startSite(t), t.TempDir()
	a := connect(t, root, true)
	for _, name := range []string{"one", "two"} {
		call[started](a, "start_crawl", args{"crawl": name, "seeds": []string{web.URL + "/0"}, "max_pages": 1_000_000})
	}
	a.refused("start_crawl", args{"crawl": "one"}, "is running")
	if got := call[status](a, "crawl_status", args{"crawl": "one"}); !got.Running {
		t.Errorf("it is not running: %+v", got)
	}
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for range 5 {
				if text, failed := a.try("search_pages", args{"crawl": "one"}); failed {
					t.Errorf("a search while the crawl stopped: %s", text)
				}
			}
		})
	}
	call[status](a, "stop_crawl", args{"crawl": "one"})
	readers.Wait()
	a.hangUp()

	a = connect(t, root, true)
	for _, name := range call[crawlList](a, "list_crawls", nil).Crawls {
		if got := a.finish(name); got.Running {
			t.Errorf("%s is still running", name)
		}
	}
	if got := call[started](a, "start_crawl", args{"crawl": "two"}); got.MaxPages != 1_000_000 {
		t.Errorf("it resumed as %+v", got)
	}
}

func TestATopicNeedsNoSeedsIfTheServerSearches(t *testing.T) {
	web := startSite(t)
	var queries atomic.Int32
	searx := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		queries.Add(1)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"results": [{"url": "%s/0", "title": "bees"}]}`, web.URL)
	}))
	defer searx.Close()
	a := connect(t, t.TempDir(), true, func(spec *session.Spec) { spec.Search = searx.URL })
	call[piece](a, "read_url", args{"url": web.URL + "/0"})
	if queries.Load() > 0 {
		t.Error("reading one URL asked the search server")
	}
	call[started](a, "start_crawl", args{"crawl": "bees", "topic": "bees", "max_pages": 3})
	if got := a.finish("bees"); got.Pages != 3 {
		t.Errorf("it ended as %+v", got)
	}
	if got := call[started](a, "start_crawl", args{"crawl": "bees"}); got.MaxPages != 3 {
		t.Errorf("it resumed as %+v", got)
	}
}

func TestReadURLFetchesOnceAndObeysRobots(t *testing.T) {
	web := startSite(t)
	a := connect(t, t.TempDir(), true)
	var whole strings.Builder
	var last piece
	for offset := -1; offset != 0; offset = last.NextOffset {
		last = call[piece](a, "read_url", args{"url": web.URL + "/4", "max_chars": 200, "offset": max(offset, 0)})
		whole.WriteString(last.Markdown)
	}
	if whole.Len() != last.TotalChars || whole.Len() < 600 || web.requests.Load() != 2 {
		t.Errorf("read %d of %d characters in %d requests", whole.Len(), last.TotalChars, web.requests.Load())
	}
	a.refused("read_url", args{"url": web.URL + "/secret"}, "robots")
	a.refused("read_url", args{"url": web.URL + "/missing"}, "404")
	if n := web.requests.Load(); n != 3 {
		t.Errorf("two pages and one robots.txt took %d requests", n)
	}
}

func TestAnAgentsURLsDoNotOpenTheGuard(t *testing.T) {
	web, root := startSite(t), t.TempDir()
	users, err := session.Open(t.Context(), control.Location{Dir: filepath.Join(root, "users")}, func(spec *session.Spec) error {
		spec.Seeds = []string{web.URL + "/0"}
		spec.Fetch.AllowPrivate = true
		spec.Embedding = embedding.None
		return nil
	})
	must(t, err)
	must(t, users.Close())

	a := connect(t, root, false)
	a.refused("read_url", args{"url": web.URL + "/0"}, "--allow-private")
	a.refused("start_crawl", args{"crawl": "new", "seeds": []string{web.URL + "/0"}}, "--allow-private")
	a.refused("add_urls", args{"crawl": "users", "urls": []string{web.URL + "/2"}}, "--allow-private")
	// No spelling is checked here: the seed was the user's, so only the guard stands in the way.
	call[started](a, "start_crawl", args{"crawl": "users"})
	if got := a.finish("users"); got.Pages > 0 || web.requests.Load() > 0 {
		t.Errorf("it made %d requests", web.requests.Load())
	}
}

func TestMalformedCallsChangeNothing(t *testing.T) {
	web, root, outside := startSite(t), t.TempDir(), t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(root, "link")))
	a := connect(t, root, true)
	seeds := []string{web.URL + "/0"}
	for _, c := range []struct {
		tool      string
		arguments args
		want      string
	}{
		{"no_such_tool", nil, "no_such_tool"},
		{"start_crawl", args{"seeds": seeds}, "crawl"},
		{"start_crawl", args{"crawl": "a", "seeds": web.URL}, "seeds"},
		{"start_crawl", args{"crawl": "a", "seeds": seeds, "dir": outside}, "dir"},
		{"start_crawl", args{"crawl": "a", "seeds": seeds, "max_pages": -1}, "max_pages"},
		{"start_crawl", args{"crawl": "a", "seeds": seeds, "scope": "moon"}, "scope"},
		{"start_crawl", args{"crawl": "a", "seeds": seeds, "topic": "the of"}, "topic"},
		{"start_crawl", args{"crawl": "a", "seeds": make([]string, maxURLs+1)}, "at most 1000"},
		{"start_crawl", args{"crawl": "a"}, "give seeds"},
		{"start_crawl", args{"crawl": "../a", "seeds": seeds}, "no name for a crawl"},
		{"start_crawl", args{"crawl": outside, "seeds": seeds}, "no name for a crawl"},
		{"start_crawl", args{"crawl": "link", "seeds": seeds}, "a file or a link"},
		{"crawl_status", args{"crawl": "a"}, "no crawl named a"},
		{"crawl_status", args{"crawl": "a", "wait_seconds": 999}, "wait_seconds"},
		{"stop_crawl", args{"crawl": "a"}, "no crawl named a"},
		{"add_urls", args{"crawl": "a", "urls": seeds}, "no crawl named a"},
		{"label_pages", args{"crawl": "a", "labels": []args{}}, "give 1 to"},
		{"search_pages", args{"crawl": "a", "limit": 101}, "limit"},
		{"read_url", args{"url": "file://" + outside}, "http"},
		{"read_url", args{"url": seeds[0], "max_chars": maxPiece + 1}, "max_chars"},
	} {
		a.refused(c.tool, c.arguments, c.want)
	}
	inRoot, _ := os.ReadDir(root)
	elsewhere, _ := os.ReadDir(outside)
	if len(inRoot) != 1 || len(elsewhere) != 0 || web.requests.Load() != 0 {
		t.Errorf("they left %v and %v, after %d requests", inRoot, elsewhere, web.requests.Load())
	}
}

func TestPiecesAreBoundedAndMakeTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page := text{markdown: rapid.StringOf(rapid.RuneFrom([]rune("ab é蜂🐝\n"))).Draw(t, "text")}
		size := rapid.IntRange(1, 20).Draw(t, "size")
		var whole strings.Builder
		for offset := -1; offset != 0; {
			p, err := page.cut(max(offset, 0), size)
			if err != nil || utf8.RuneCountInString(p.Markdown) > size {
				t.Fatalf("got %q, %v", p.Markdown, err)
			}
			whole.WriteString(p.Markdown)
			offset = p.NextOffset
		}
		if whole.String() != page.markdown {
			t.Fatalf("the pieces make %q", whole.String())
		}
	})
}

func TestAnAgentChangesABudgetAndRefreshes(t *testing.T) {
	web := startSite(t)
	a := connect(t, t.TempDir(), true)
	call[started](a, "start_crawl", args{"crawl": "bees", "seeds": []string{web.URL + "/0"}, "all": true, "max_pages": 1_000_000})
	a.refused("start_crawl", args{"crawl": "bees", "refresh": true}, "is running")
	for call[status](a, "crawl_status", args{"crawl": "bees"}).Pages == 0 {
		runtime.Gosched()
	}
	call[started](a, "start_crawl", args{"crawl": "bees", "max_pages": 1})
	if got := a.finish("bees"); !strings.Contains(got.StopReason, "page budget") {
		t.Fatalf("it ended as %+v", got)
	}

	call[started](a, "start_crawl", args{"crawl": "bees", "refresh": true})
	if got := a.finish("bees"); got.Error != "" || len(got.Changes) > 0 || !strings.Contains(got.StopReason, "all that was new") {
		t.Errorf("the refresh ended as %+v", got)
	}
	web.down.Store(true)
	call[started](a, "start_crawl", args{"crawl": "bees", "refresh": true})
	if got := a.finish("bees"); !strings.Contains(got.Error, "seems to be failing") {
		t.Errorf("the refresh of a failing site ended as %+v", got)
	}
}
