// Package service owns the crawls that a process runs. The crawl command, the dashboard and the MCP server are adapters
// of it: they describe a crawl, pass on what the user asks, and word its events.
//
// All its crawls and single fetches share each host's pace, back-off and robots.txt, the word vectors and the browser.
package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

// Service is safe for concurrent use. Its zero value is ready.
type Service struct {
	browsers fetch.Browsers

	mu     sync.Mutex
	crawls map[control.Location]*Crawl // the last that was opened at each
	webs   map[string]*crawler.Shared  // for the network, and for each set of archives in its place

	opening sync.Mutex // is held while vectors are opened, which may take a download
	tables  map[string]*vectors.Table
}

// Events are what a crawl tells its adapter. Any may be nil.
type Events struct {
	Page     func(crawler.Page)
	Progress func(crawler.Progress)
	Notice   func(string)
	Download func(done, total int64)
	Judging  func(read, budget int)
	Budget   func(crawler.Budget) // when GoOn has changed it
	// Stopped comes each time that the crawl comes to rest. Its error ends the crawl.
	Stopped func(crawler.Result) error
}

// Open creates the crawl at a location, or takes up the one that is there, as session.Open does.
func (s *Service) Open(ctx context.Context, at control.Location, describe session.Describe, events Events) (*Crawl, error) {
	c := newCrawl(events)
	var err error
	c.Session, err = session.Open(ctx, at, func(spec *session.Spec) error {
		spec.OnPage, spec.OnProgress, spec.OnNotice = events.Page, events.Progress, c.notice
		spec.OnDownload, spec.OnJudging = events.Download, events.Judging
		err := describe(spec)
		s.share(spec)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.crawls == nil {
		s.crawls = map[control.Location]*Crawl{}
	}
	s.crawls[at] = c
	return c, nil
}

// Fetch is session.Fetch, at the pace of the service's crawls.
func (s *Service) Fetch(ctx context.Context, spec session.Spec) (store.Records, error) {
	s.share(&spec)
	return session.Fetch(ctx, spec)
}

// share gives a Spec what the service keeps for all. What an archive says of a host is no word on the real one.
func (s *Service) share(spec *session.Spec) {
	s.mu.Lock()
	defer s.mu.Unlock()
	web := fmt.Sprint(spec.Demo, spec.Stored().Replay)
	if s.webs == nil {
		s.webs = map[string]*crawler.Shared{}
	}
	if s.webs[web] == nil {
		s.webs[web] = crawler.NewShared()
	}
	spec.Shared = s.webs[web]
	spec.Fetch.Browsers = &s.browsers
	spec.OpenVectors = s.openVectors
}

func (s *Service) openVectors(ctx context.Context, name string, options embedding.Options) (*vectors.Table, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	table, err := embedding.Open(ctx, name, options)
	if table == nil {
		return nil, err
	}
	if s.tables == nil {
		s.tables = map[string]*vectors.Table{}
	}
	key := table.Dir() + table.Fingerprint() // one model has several names
	if s.tables[key] == nil {
		s.tables[key] = table
	}
	return s.tables[key], err
}

// Crawl gives the crawl that was last opened at a location, which may have ended, or nil.
func (s *Service) Crawl(at control.Location) *Crawl {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.crawls[at]
}

// Live lists where the crawls are that have not ended.
func (s *Service) Live() []control.Location {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.crawls)), func(at control.Location) bool { return !s.crawls[at].IsLive() })
}

// Wait waits for the crawls that Start began, and gives the failures of those that had not ended.
func (s *Service) Wait() (err error) {
	for _, at := range s.Live() {
		_, failure := s.Crawl(at).Result()
		err = errors.Join(err, failure)
	}
	return err
}
