package session

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store/corpus"
)

// Spec describes a crawl. Its Options and Settings are saved with the crawl, but for their secrets and the fields tagged
// json:"-". The rest is for one session.
type Spec struct {
	// Options are the engine's, with two differences. A MaxPages of 0 is DefaultMaxPages unless another budget is set,
	// and a Delay of 0 is no pause under Replay. A seed may hold a user name and password.
	crawler.Options
	Settings
	Hooks `json:"-"`

	// What these files hold goes into the crawl, so their names need no saving.
	Labels   string         `json:"-"` // a file of URLs and their labels
	Examples []string       `json:"-"` // inputs that hold the labelled pages, which are then not fetched
	Input    corpus.Options `json:"-"` // how Examples are read
	Model    string         `json:"-"` // a classifier's file, for Goal.Fixed

	Download bool `json:"-"` // the word vectors may be fetched
}

// Settings are what a session saves beside the engine's options.
type Settings struct {
	// Embedding names the word vectors, as embedding.Open takes them, unless Goal.Vectors gives them.
	Embedding string
	Judge     judge.Options

	Replay []string // archives that answer in the network's place
	Demo   bool     // DemoWeb does

	Headers []string // "Name: value" for the seeds' host, or "HOST=Name: value"
	Cookies string   // a cookies.txt file
	Logins  []string // hosts whose seeds came with credentials; clear it to go on without them
}

// Hooks are a session's callbacks, beside the engine's. Any may be nil.
type Hooks struct {
	OnDownload func(done, total int64)
	OnJudging  func(read, budget int) // while the judge finishes its work, after the crawl

	// OpenVectors stands in for embedding.Open, as for a program that keeps one copy for all its crawls.
	OpenVectors func(context.Context, string, embedding.Options) (*vectors.Table, error)
}

// WithDefaults fills in the defaults that depend on no other setting.
func (s Spec) WithDefaults() Spec {
	s.Scope.Mode = cmp.Or(s.Scope.Mode, scope.Web)
	s.Goal.Method = s.Goal.Method.WithDefaults()
	s.Workers = cmp.Or(s.Workers, crawler.DefaultWorkers)
	s.PerHost = cmp.Or(s.PerHost, 1)
	s.Judge.Budget = cmp.Or(s.Judge.Budget, judge.DefaultBudget)
	return s
}

// Stored is the Spec as it is saved and shown: with no secrets, and with paths that survive a change of folder.
func (s Spec) Stored() Spec {
	s.Labels, s.Examples, s.Model = "", nil, ""
	s.Refresh, s.Every, s.Accept = false, 0, nil
	s.Options = s.Redacted()
	s.Judge.Key = ""
	if len(s.Headers) > 0 || len(s.Fetch.Headers) > 0 {
		s.Headers = []string{crawler.Redaction}
	}
	if s.Cookies != "" || len(s.Fetch.Cookies) > 0 {
		s.Cookies = crawler.Redaction
	}
	s.Fetch.Headers, s.Fetch.Cookies = nil, nil

	var archives []string
	for _, path := range s.Replay {
		archives = append(archives, absolute(path))
	}
	s.Replay = archives
	s.Embedding = embedding.Absolute(s.Embedding)
	if browser := s.Fetch.Browser; browser != "" && filepath.Base(browser) != browser { // a bare name is looked up on PATH
		s.Fetch.Browser = absolute(browser)
	}
	return s
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
