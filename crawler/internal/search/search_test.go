package search_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/search"
	"github.com/forage/forage/store"
)

type standIn http.HandlerFunc

func (s standIn) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s(w, r)
	return w.Result(), r.Context().Err()
}

func ask(t *testing.T, address string, o fetch.Options) ([]search.Result, error) {
	t.Helper()
	server, err := search.New(address, o)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	return server.Ask(t.Context(), search.Query{Text: "bees & wasps", Page: 2})
}

func TestAQueryAndItsResults(t *testing.T) {
	for _, path := range []string{"/sx", "/sx/", "/sx/search"} {
		var asked string
		results, err := ask(t, "https://ann:hunter%402@s.test"+path+"?language=de&q=old", fetch.Options{
			Headers: []fetch.Header{{Host: "s.test", Name: "X-Key", Value: "the crawl's"}},
			Transport: standIn(func(w http.ResponseWriter, r *http.Request) {
				_, password, _ := r.BasicAuth()
				asked = fmt.Sprint(r.URL, " ", password, r.Header.Get("X-Key"))
				fmt.Fprint(w, `{"results": [{"url": "magnet:?x"}, {"url": "http://A.test/#/x", "title": "Bees", "content": 7}], "unresponsive_engines": [["b", "timeout"]]}`)
			}),
		})
		if want := "https://s.test/sx/search?format=json&language=de&pageno=2&q=bees+%26+wasps hunter@2"; asked != want {
			t.Errorf("%s: asked %s", path, asked)
		}
		if err != nil || !slices.Equal(results, []search.Result{{URL: "http://a.test/", Title: "Bees"}}) {
			t.Errorf("%s: got %v, %v", path, results, err)
		}
	}
}

func TestEachFailureNamesItsCause(t *testing.T) {
	answer := func(status int, body string) standIn {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "https://new.test/search?q=x")
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	for _, tc := range []struct {
		server  standIn
		cause   string
		passing bool
	}{
		{answer(403, ""), "JSON turned off", false},
		{answer(200, "<html>"), "not SearXNG's JSON", false},
		{answer(200, `{"ok": true}`), "not SearXNG's JSON", false},
		{answer(301, ""), "redirects to https://new.test/search;", false},
		{answer(429, ""), "limits the rate", true},
		{answer(400, `{"error": "Invalid value for parameter language"}`), "parameter language", false},
		{answer(502, ""), "502", true},
		{answer(200, `{"results": [], "unresponsive_engines": [["big", "CAPTCHA"]]}`), "big: CAPTCHA", true},
		{func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "did not answer in time", true},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, err := ask(t, "http://s.test", fetch.Options{Transport: tc.server})
			if e, ok := errors.AsType[*search.Error](err); !ok || e.Passing != tc.passing || !strings.Contains(e.Cause, tc.cause) {
				t.Errorf("want %q, got %+v", tc.cause, err)
			}
		})
	}

	down := httptest.NewServer(nil)
	down.Close()
	if _, err := ask(t, down.URL, fetch.Options{Transport: answer(200, `{"results": []}`)}); !strings.Contains(fmt.Sprint(err), "cannot be reached") {
		t.Errorf("a server on this machine that is down: %v", err)
	}
	for _, address := range []string{"localhost:8888", "ftp://s.test", "http://ann:hunter2%@s.test"} {
		if _, err := search.New(address, fetch.Options{}); !errors.Is(err, search.ErrBadAddress) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestTheOrderOfQueries(t *testing.T) {
	var log search.Log
	var asked []string
	var learned []string
	for {
		q, ok := log.Next(search.Subject{Text: "the keeping of bees", Words: []string{"keeping", "bees"}, Learned: learned})
		if !ok {
			break
		}
		if strings.HasSuffix(q.Text, "wax") {
			q.Queued = 1
		}
		log = append(log, q)
		asked = append(asked, fmt.Sprint(q.Text, " ", q.Page))
		learned = []string{"hive", "bees", "wax"}
	}
	want := []string{
		"the keeping of bees 1", "keeping bees 1", "bees keeping hive 1", "bees keeping wax 1", "bees keeping 1", "bees keeping wax 2", "bees keeping wax 3",
	}
	if !slices.Equal(asked, want) {
		t.Errorf("asked %q", asked)
	}
}

func TestQueriesAreBoundedAndNoneIsAnsweredTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ctx, crawl := context.Background(), store.Memory()
		defer crawl.Close()
		words := rapid.SliceOfN(rapid.StringMatching(`[!:]?[a-c]{2,4}`), 0, 6)
		topic, answered := strings.Join(words.Draw(t, "topic"), " "), map[search.Query]bool{}
		for range 80 {
			log, err := search.Load(ctx, crawl)
			q, ok := log.Next(search.Subject{Text: topic, Words: strings.Fields(topic), Learned: words.Draw(t, "learned")})
			if err != nil || answered[q] || len(log) > search.MaxQueries+5 || strings.ContainsAny(q.Text, "!:") {
				t.Fatalf("%+v after %d: %v", q, len(log), err)
			}
			if !ok {
				return
			}
			fails := rapid.IntRange(0, 4).Draw(t, "luck") == 4
			answered[q] = !fails
			if q.Queued = 1; fails {
				q.Error = "down"
			}
			if err := search.Record(ctx, crawl, q); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestABlockedEngineDoesNotHoldUpTheQueries(t *testing.T) {
	server, err := search.New("http://s.test", fetch.Options{Transport: standIn(func(w http.ResponseWriter, r *http.Request) {
		results := map[string]string{"bees": `{"url": "http://a.test/", "engines": ["small"]}`}[r.FormValue("q")]
		fmt.Fprintf(w, `{"results": [%s], "unresponsive_engines": [["big", "Suspended: CAPTCHA"]]}`, results)
	})})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	var log search.Log
	var got []string
	subject := search.Subject{Text: "all about bees", Words: []string{"bees"}}
	for q, ok := log.Next(subject); ok && len(log) < 9; q, ok = log.Next(subject) {
		results, err := server.Ask(t.Context(), q)
		if err != nil {
			q.Error = err.Error()
		}
		log = append(log, q)
		got = append(got, fmt.Sprint(q.Text, " ", len(results), err == nil))
	}
	if want := []string{"all about bees 0 false", "bees 1 true", "all about bees 0 true"}; !slices.Equal(got, want) {
		t.Errorf("asked %q", got)
	}
}

func TestWithoutSecrets(t *testing.T) {
	for address, want := range map[string]string{
		"http://s.test/?language=de":              "s.test/?language=de false",
		"http://ann:pass@s.test/?language=de":     "s.test/?language=de true",
		"http://s.test/?language=de&tokens=hush":  "s.test/ true",
		"http://ann:pass@s.test/?preferences=eJx": "s.test/ true",
		"http://s.test/?tokens=hu@sh":             " true",
	} {
		if rest, had := search.WithoutSecrets(address); fmt.Sprint(rest, " ", had) != want {
			t.Errorf("%s gives %q, %v", address, rest, had)
		}
	}
}
