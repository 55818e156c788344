package dashboard

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store"
)

const token = "0123456789abcdef"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// crawlOf gives the options of a crawl for the first subject of a generated web.
func crawlOf(web *replay.Web) crawler.Options {
	subject := web.Subjects()[0]
	o := crawler.Options{Seeds: web.Seeds(subject, 3), Goal: learn.Goal{Topic: web.Topic(subject)}, Delay: crawler.NoDelay}
	o.Fetch.Transport = web
	return o
}

var smallCrawl = sync.OnceValue(func() store.Store {
	s, o := store.Memory(), crawlOf(replay.Generate(replay.WebOptions{Pages: 300, Words: 60}))
	o.MaxPages, o.Breadth = 40, true
	must(crawler.Run(context.Background(), s, o))
	return s
})

// serve runs a dashboard on a free loopback port until the test ends, and gives its address.
func serve(t testing.TB, records store.Records) string {
	t.Helper()
	return serveWith(t, records, must(ParseOptions("0", "")))
}

func serveWith(t testing.TB, records store.Records, options Options) string {
	t.Helper()
	server := must(Listen(options))
	done := make(chan error)
	go func() { done <- server.Serve(t.Context(), inspect.New(records)) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return server.URL()
}

// call puts a request to a dashboard's handler, with no network. Headers are names and values in turn.
func call(records store.Records, method, target, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "http://127.0.0.1:7330"+target, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if host := r.Header.Get("Host"); host != "" {
		r.Host = host
	}
	w := httptest.NewRecorder()
	newGuard(must(ParseOptions("7330", token)), routes(newAPI(inspect.New(records), ""))).ServeHTTP(w, r)
	return w
}

func TestAddressesAsTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"8080": "127.0.0.1 8080", ":8080": "127.0.0.1 8080", "localhost:1": "localhost 1", "[::1]:0": "::1 0", "0.0.0.0:80": "0.0.0.0 80",
		"": "", "localhost": "", "70000": "", "a:b:c": "", "http://localhost:80": "", "-1": "",
	} {
		o, err := ParseOptions(typed, "")
		if got := strings.TrimSpace(o.host + " " + o.port); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", typed, got, err, want)
		}
	}
	if a, b := must(ParseOptions("0", "")), must(ParseOptions("0", "")); a.token == b.token || len(a.token) < 26 {
		t.Errorf("two tokens: %q and %q", a.token, b.token)
	}
	if _, err := ParseOptions("0", "short"); err == nil {
		t.Error("a token that could be guessed was taken")
	}
}

func TestPortInUseIsReported(t *testing.T) {
	taken := must(url.Parse(serve(t, store.Memory()))).Host
	if _, err := Listen(must(ParseOptions(taken, ""))); err == nil || !strings.Contains(err.Error(), taken) {
		t.Errorf("listening on %s again: %v", taken, err)
	}
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	paths := []string{"/", "/index.html", "/app.js", "/metrics", "/api/", "/nothing"}
	for name := range newAPI(inspect.New(store.Memory()), "").routes {
		paths = append(paths, "/api/"+name)
	}
	for _, path := range paths {
		for _, prefix := range []string{"", "/" + token[1:], "/" + token + "0", "/api/" + token} {
			for _, method := range []string{http.MethodGet, http.MethodPost} {
				if w := call(smallCrawl(), method, prefix+path, "{}", "Authorization", "Bearer "+token[1:]); w.Code != http.StatusUnauthorized {
					t.Errorf("%s %s: status %d", method, prefix+path, w.Code)
				}
			}
		}
	}
	for _, w := range []*httptest.ResponseRecorder{
		call(smallCrawl(), http.MethodGet, "/"+token+"/", ""),
		call(smallCrawl(), http.MethodGet, "/api/status", "", "Authorization", "Bearer "+token),
	} {
		if w.Code != http.StatusOK || !strings.Contains(w.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("with the token: status %d, headers %v", w.Code, w.Header())
		}
	}
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	for _, c := range []struct {
		header, value string
		status        int
	}{
		{"Host", "localhost:9000", 200}, {"Host", "[::1]:7330", 200}, {"Origin", "http://127.0.0.1:7330", 200},
		{"Host", "site.test:7330", 403}, {"Host", "localhost.site.test", 403}, {"Host", "192.0.2.1:7330", 403},
		{"Origin", "http://site.test", 403}, {"Origin", "http://127.0.0.1:8080", 403}, {"Origin", "null", 403},
	} {
		if w := call(smallCrawl(), http.MethodGet, "/"+token+"/api/status", "", c.header, c.value); w.Code != c.status {
			t.Errorf("%s: %s gives status %d, want %d", c.header, c.value, w.Code, c.status)
		}
	}
	if g := newGuard(must(ParseOptions("0.0.0.0:0", "")), nil); !g.isOwn("192.0.2.1:7330") || g.isOwn("site.test:7330") {
		t.Error("a dashboard on every interface must answer to addresses, and still not to foreign names")
	}
}

func TestBadRequestsNameTheCauseAndChangeNothing(t *testing.T) {
	crawl := smallCrawl()
	before := must(crawl.Counts(t.Context())).Totals
	page := must(crawl.ScanPages(t.Context(), 0, 1, 0))[0].Page.URL
	for _, c := range []struct {
		request, body string
		status        int
		cause         string
	}{
		{"GET nothing", "", 404, "no route"},
		{"GET pause", "", 405, "takes POST"},
		{"POST status", "{}", 405, "takes GET"},
		{"GET status?verbose=1", "", 400, "verbose"},
		{"GET pages?limit=0", "", 400, "the least is 1"},
		{"GET pages?limit=1001", "", 400, "the most is 1000"},
		{"GET pages?limit=1&limit=2", "", 400, "more than once"},
		{"GET pages?before=-1", "", 400, "before"},
		{"GET pages?min_score=NaN", "", 400, "from 0 to 1"},
		{"GET pages?label=wasps", "", 400, "relevant, other"},
		{"GET pages?words=%zz", "", 400, "escape"},
		{"GET pages?since=monday", "", 400, "a time such as"},
		{"GET page", "", 400, "url is missing"},
		{"GET page?url=http://none.test/", "", 404, "no crawled page"},
		{"GET similar?url=http://none.test/", "", 404, "no stored page"},
		{"GET hubs?on_topic=perhaps", "", 400, "true nor false"},
		{"GET export?format=xml", "", 400, "parquet"},
		{"GET export?content=all", "", 400, "markdown"},
		{"POST pause", "", 400, "one JSON object"},
		{"POST pause", "null", 400, "one JSON object"},
		{"POST pause", `{"paused":true} {}`, 400, "one JSON object"},
		{"POST pause", `{}`, 400, "missing"},
		{"POST pause", `{"paused":"yes"}`, 400, "cannot be a JSON string"},
		{"POST pause", `{"paused":true,"for":1}`, 400, "unknown field"},
		{"POST label", `{"url":"` + page + `"}`, 400, "missing"},
		{"POST label", `{"url":"javascript:alert(1)","label":"x"}`, 400, "not an http"},
		{"POST label", `{"url":"` + page + `","label":"` + strings.Repeat("x", 300) + `"}`, 400, "longer"},
		{"POST label", `{"url":"` + strings.Repeat("x", mostBytes) + `"}`, 413, "limit"},
		{"POST answer", `{"url":"` + page + `","label":" "}`, 400, "needs a label"},
		{"POST answer", `{"url":"http://none.test/","label":"x"}`, 404, "no stored page"},
		{"POST seeds", `{"urls":[]}`, 400, "one or more"},
		{"POST seeds", `{"urls":["http://fine.test/","ftp://a.test/"]}`, 400, "URL 2 of 2"},
		{"POST block", `{"site":"","blocked":true}`, 400, "give a site"},
		{"POST unseed", `{"url":"http://none.test/"}`, 404, "is no seed"},
		{"POST resume", `{"max_pages":100}`, 409, "does not run the crawl"},
		{"POST label", `{"url":"` + page + `","label":"","was":"other"}`, 409, "taken back since"},
		{"GET export?view=OLD", "", 410, "list the pages again"},
		{"POST block", `{"site":"a.test"}`, 400, "missing"},
	} {
		method, route, _ := strings.Cut(c.request, " ")
		w := call(crawl, method, "/"+token+"/api/"+route, c.body)
		var answer struct{ Error string }
		if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil || w.Code != c.status || !strings.Contains(answer.Error, c.cause) {
			t.Errorf("%s %.60s: %d %.200s; want %d and %q", c.request, c.body, w.Code, w.Body, c.status, c.cause)
		}
	}
	if after := must(crawl.Counts(t.Context())).Totals; after != before {
		t.Errorf("the totals went from %+v to %+v", before, after)
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"", "label=other&min_score=0.5", "words=bee+%00&site=a.test", "before=99999999999999999999", "limit=1;x", "url=%ff"} {
		f.Add(seed)
	}
	api := newAPI(inspect.New(smallCrawl()), "")
	f.Fuzz(func(t *testing.T, query string) {
		for _, route := range []string{"pages", "page", "similar"} {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/api/"+route, nil)
			r.URL.RawQuery = query
			if api.ServeHTTP(w, r); w.Code >= 500 || !json.Valid(w.Body.Bytes()) {
				t.Errorf("%s?%s: %d %s", route, query, w.Code, w.Body)
			}
		}
	})
}

func TestDownloadsAndMetrics(t *testing.T) {
	w := call(smallCrawl(), http.MethodGet, "/"+token+"/api/export?format=csv&label=other", "")
	if name := w.Header().Get("Content-Disposition"); name != `attachment; filename="pages.csv"` || !strings.Contains(w.Body.String(), ",other,") {
		t.Errorf("download %q: %.200s", name, w.Body)
	}
	w = call(smallCrawl(), http.MethodGet, "/metrics", "", "Authorization", "Bearer "+token)
	for _, line := range []string{"forage_pages_total 40\n", `forage_labelled_pages{label="other"} `, "forage_workers 0\n", "go_goroutines "} {
		if !strings.Contains(w.Body.String(), "\n"+line) {
			t.Errorf("the metrics lack %q", line)
		}
	}
}

func TestLabelIsLearnedWithNoCrawlRunning(t *testing.T) {
	crawl := copyOfCrawl(t)
	before, page := must(crawl.Counts(t.Context())).Model, must(crawl.ScanPages(t.Context(), 5, 1, 0))[0].Page.URL
	body := strings.NewReader(`{"url":"` + page + `","label":"novel"}`)
	response, err := http.Post(serve(t, crawl)+"api/label", "application/json", body)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if answer := string(must(io.ReadAll(response.Body))); !strings.Contains(answer, `"new":["novel"]`) {
		t.Fatalf("answer = %s", answer)
	}
	await(t, "a new model, and the page counted under its label", func() bool {
		counts := must(crawl.Counts(t.Context()))
		return counts.Model > before && counts.Labels["novel"] > 0
	})
}
