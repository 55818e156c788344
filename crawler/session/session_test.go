package session_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

const seed = "http://a.test/"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func describe(change func(*session.Spec)) session.Describe {
	return func(spec *session.Spec) error {
		change(spec)
		return nil
	}
}

// plan opens a session only to see what it would do.
func plan(t *testing.T, dir string, change func(*session.Spec)) (*session.Plan, error) {
	t.Helper()
	s, err := session.Open(t.Context(), control.Location{Dir: dir}, describe(change))
	if err != nil {
		return nil, err
	}
	must(t, s.Close())
	return s.Plan, nil
}

func TestTheDefaultBudgetGivesWayInALaterRun(t *testing.T) {
	dir := t.TempDir()
	for _, step := range []struct {
		change func(*session.Spec)
		want   int
	}{
		{func(s *session.Spec) { s.Seeds = []string{seed} }, crawler.DefaultMaxPages},
		{func(s *session.Spec) { s.MaxRelevant = 5 }, 0},
		{func(s *session.Spec) { s.MaxPages = 70 }, 70},
		{func(*session.Spec) {}, 70},
		{func(s *session.Spec) { s.MaxPages, s.MaxRelevant = crawler.NoLimit, 0 }, 0},
		{func(*session.Spec) {}, 0},
	} {
		p, err := plan(t, dir, step.change)
		must(t, err)
		if p.Options.MaxPages != step.want {
			t.Errorf("the budget is %d pages, want %d", p.Options.MaxPages, step.want)
		}
	}
}

func TestASessionResumesWhatTheLibraryBegan(t *testing.T) {
	dir, web := t.TempDir(), replay.Generate(replay.WebOptions{})
	crawl, err := store.Open(dir, true)
	must(t, err)
	_, err = crawler.Run(t.Context(), crawl, crawler.Options{
		Seeds: web.Seeds("beekeeping", 2), Goal: learn.Goal{Topic: "bees"}, Scope: scope.Rules{Deny: []string{"zzz"}},
		MaxPages: 10, Delay: crawler.NoDelay, Fetch: fetch.Options{Transport: web, UserAgent: "Mine"},
	})
	must(t, errors.Join(err, crawl.Close()))

	if _, err := plan(t, dir, func(*session.Spec) {}); !errors.As(err, new(*session.SecretError)) {
		t.Fatalf("resuming without its transport: %v", err)
	}
	s, err := session.Open(t.Context(), control.Location{Dir: dir}, describe(func(s *session.Spec) {
		s.Fetch.Transport, s.Fetch.Proxy, s.MaxPages = web, "", 20
	}))
	must(t, err)
	defer s.Close()
	got := []any{s.PagesBefore, s.Options.Goal.Topic, s.Options.Scope.Deny, s.Options.Delay, s.Options.Fetch.UserAgent}
	if want := []any{10, "bees", []string{"zzz"}, crawler.NoDelay, "Mine"}; !reflect.DeepEqual(got, want) {
		t.Errorf("resumed with %v, want %v", got, want)
	}
	for _, budget := range []int{20, 25} {
		must(t, crawler.SetBudget(t.Context(), s.Store, crawler.Budget{MaxPages: budget}))
		result, err := s.Start(t.Context()).Wait()
		must(t, err)
		if result.Totals.Pages != budget {
			t.Errorf("stopped at %d pages, want %d", result.Totals.Pages, budget)
		}
	}
	result, err := s.Start(t.Context()).Stop()
	must(t, err)
	if result.Totals.Pages != 25 {
		t.Errorf("a stopped run left %d pages", result.Totals.Pages)
	}
}

func TestSecretsAreNotSavedAndAreAskedForAgain(t *testing.T) {
	cookies := filepath.Join(t.TempDir(), "hunter.txt")
	must(t, os.WriteFile(cookies, []byte("a.test\tFALSE\t/\tFALSE\t0\tid\thunter\n"), 0o600))
	for name, give := range map[string]func(*session.Spec){
		"header":  func(s *session.Spec) { s.Headers = []string{"X-Key: hunter"} },
		"cookies": func(s *session.Spec) { s.Cookies = cookies },
		"proxy":   func(s *session.Spec) { s.Fetch.Proxy = "http://me:hunter@127.0.0.1:1" },
		"login":   func(s *session.Spec) { s.Seeds = []string{"http://me:hunter@a.test/"} },
	} {
		dir := t.TempDir()
		_, err := plan(t, dir, func(s *session.Spec) {
			s.Seeds = []string{seed}
			give(s)
		})
		must(t, err)
		crawl, err := store.Open(dir, false)
		must(t, err)
		for _, note := range []string{"session", "options", "goal", "scope"} {
			data, err := crawl.Note(t.Context(), note)
			must(t, err)
			if text := string(data); text == "" || strings.Contains(text, "hunter") || strings.Contains(text, "Basic") {
				t.Errorf("%s: the note %s is %q", name, note, text)
			}
		}
		must(t, crawl.Close())

		if _, err := plan(t, dir, func(*session.Spec) {}); !errors.As(err, new(*session.SecretError)) {
			t.Errorf("resuming without the %s: %v", name, err)
		}
		if _, err := plan(t, dir, give); err != nil {
			t.Errorf("resuming with the %s: %v", name, err)
		}
	}
}

func TestAnUnsoundSpecCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "crawl")
	_, err := plan(t, dir, func(s *session.Spec) { s.Seeds, s.Goal.Targets = []string{seed}, []string{"birds"} })
	if !errors.As(err, new(*session.InvalidError)) {
		t.Errorf("an unknown target: %v", err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder was created")
	}
}

func TestTheFirstReleasesSettingsAreRead(t *testing.T) {
	crawl := store.Memory()
	defer crawl.Close()
	must(t, scope.Save(t.Context(), crawl, scope.Rules{Seeds: []string{seed}}))
	must(t, crawl.PutNote(t.Context(), "settings", []byte(`{"Logins":["a.test"],"Flags":{"max-pages":["0"],"max-relevant":["9"],
		"delay":["1.5s"],"revisit":["7d"],"max-time":["30m"],"stop-below":["0.05"],"order":["breadth"],"render":["auto"],
		"sitemaps":["true"],"per-host":["2"],"proxy":["***@proxy.test"],"header":["***"],"cookies":[],"user-agent":["Mine 1"]}}`)))
	got, err := session.Saved(t.Context(), crawl)
	must(t, err)
	want := session.Spec{Settings: session.Settings{Logins: []string{"a.test"}, Headers: []string{"***"}}, Options: crawler.Options{
		Seeds: []string{seed}, Scope: scope.Rules{Seeds: []string{seed}}, MaxPages: crawler.NoLimit, MaxRelevant: 9,
		Delay: 1500 * time.Millisecond, Revisit: 7 * 24 * time.Hour, MaxTime: 30 * time.Minute, StopBelow: 0.05, Breadth: true,
		Render: crawler.RenderAuto, Sitemaps: true, PerHost: 2, Fetch: fetch.Options{Proxy: "***@proxy.test", UserAgent: "Mine 1"},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestARunSavesOnlyWhatWasSetAndEachSettingOnce(t *testing.T) {
	s, err := session.Open(t.Context(), control.Location{Dir: t.TempDir()}, describe(func(s *session.Spec) {
		s.Demo, s.Seeds, s.MaxRelevant = true, session.DemoWeb().Seeds("beekeeping", 1), 1
		s.Fetch.UserAgent = "Mine"
	}))
	must(t, err)
	defer s.Close()
	_, err = s.Run(t.Context())
	must(t, err)
	saved, err := session.Saved(t.Context(), s.Store)
	must(t, err)
	got := []any{saved.Demo, saved.Fetch.UserAgent, saved.Fetch.Proxy, saved.Delay, saved.MaxPages}
	if want := []any{true, "Mine", "", time.Duration(0), 0}; !reflect.DeepEqual(got, want) {
		t.Errorf("saved %v, want %v", got, want)
	}
	own, err := s.Store.Note(t.Context(), "session")
	must(t, err)
	if strings.Contains(string(own), "Mine") {
		t.Errorf("the session's note repeats the options: %s", own)
	}
}

func TestTheSecondReleasesSettingsAreReadAndThenStoredOnce(t *testing.T) {
	dir := t.TempDir()
	crawl, err := store.Open(dir, true)
	must(t, err)
	must(t, scope.Save(t.Context(), crawl, scope.Rules{Seeds: []string{seed}}))
	must(t, crawl.PutNote(t.Context(), "options", []byte(`{"MaxPages":1000,"Delay":1000000000,"Workers":3,"Fetch":{"Proxy":"***"}}`)))
	must(t, crawl.PutNote(t.Context(), "session", []byte(`{"MaxPages":0,"Delay":0,"Workers":3,"Fetch":{"Proxy":""},"Demo":true}`)))
	must(t, crawl.Close())
	for range 2 {
		p, err := plan(t, dir, func(*session.Spec) {})
		must(t, err)
		got := []any{p.Spec.Demo, p.Spec.Workers, p.Spec.MaxPages, p.Spec.Delay, p.Options.DefaultBudget}
		if want := []any{true, 3, 0, time.Duration(0), true}; !reflect.DeepEqual(got, want) {
			t.Errorf("resumed with %v, want %v", got, want)
		}
	}
}
