package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forage/forage/cmd/internal/service"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

const (
	maxRunning   = 4    // crawls at once; each takes some hundreds of megabytes
	maxTopic     = 2000 // bytes
	defaultPages = 200
)

type startInput struct {
	crawlName
	Seeds    []string `json:"seeds,omitempty" jsonschema:"URLs to start from; leave out to resume, or if the server searches for a topic. With no topic, they are examples of what is wanted"`
	Topic    string   `json:"topic,omitempty" jsonschema:"a few words or a sentence that say what is wanted"`
	All      bool     `json:"all,omitempty" jsonschema:"keep every page, in place of looking for a topic"`
	Scope    string   `json:"scope,omitempty" jsonschema:"where it may go: web (the default), or the seeds' domain, host or path"`
	MaxPages int      `json:"max_pages,omitempty" jsonschema:"stop at this many pages, over all runs; 200 for a new crawl. Raise it to resume, or give it alone to a crawl that is running"`
	Refresh  bool     `json:"refresh,omitempty" jsonschema:"bring a crawl that has pages up to date: fetch what has probably changed, and up to max_pages that are new"`
}

func (in *startInput) check() error {
	switch {
	case len(in.Topic) > maxTopic:
		return fmt.Errorf("the topic has %d bytes: give at most %d", len(in.Topic), maxTopic)
	case in.All && in.Topic != "":
		return errors.New("all and topic both say what is wanted: give one")
	}
	_, err := bounded("max_pages", in.MaxPages, 0, math.MaxInt32)
	return err
}

// describe changes only what was given, so that a crawl resumes as it was.
func (in *startInput) describe(spec *session.Spec) {
	if len(spec.Scope.Seeds) == 0 && !spec.Begun() {
		spec.MaxPages = defaultPages
	}
	spec.Seeds = in.Seeds
	spec.Refresh = in.Refresh
	spec.MaxPages = cmp.Or(in.MaxPages, spec.MaxPages)
	spec.Goal.Topic = cmp.Or(strings.TrimSpace(in.Topic), spec.Goal.Topic)
	spec.Goal.All = spec.Goal.All || in.All
	spec.Scope.Mode = cmp.Or(in.Scope, spec.Scope.Mode)
}

type started struct {
	Crawl    string   `json:"crawl"`
	Folder   string   `json:"folder"`
	Resumed  bool     `json:"resumed"`
	LooksFor string   `json:"looks_for"`
	Pages    int      `json:"pages"`
	MaxPages int      `json:"max_pages"`
	Notices  []string `json:"notices,omitempty"`
}

func (s *server) startCrawl(ctx context.Context, in startInput) (started, error) {
	at, err := s.locate(in.Crawl)
	if err != nil {
		return started{}, err
	}
	if err := in.check(); err != nil {
		return started{}, err
	}
	if in.Seeds, err = s.checkURLs(in.Seeds); err != nil {
		return started{}, err
	}
	s.starting.Lock()
	defer s.starting.Unlock()
	if running := s.crawls.Crawl(at); running.IsLive() {
		out, err := in.change(ctx, running)
		if !errors.Is(err, service.ErrEnded) {
			out.Folder = at.Dir
			return out, err
		}
		<-running.Done()
	}
	if err := s.checkRoom(); err != nil {
		return started{}, err
	}
	crawl, err := s.crawls.Open(ctx, at, func(spec *session.Spec) error {
		err := s.describe(spec)
		in.describe(spec)
		return err
	}, service.Events{})
	if err != nil {
		return started{}, adviseStart(in.Crawl, err)
	}
	out := started{
		Crawl: in.Crawl, Folder: at.Dir, Resumed: crawl.Resumed, LooksFor: session.DescribeGoal(crawl.Options.Goal),
		Pages: crawl.PagesBefore, MaxPages: crawl.Options.MaxPages, Notices: crawl.Notices,
	}
	if crawl.NoVectors != nil {
		out.Notices = append(out.Notices, fmt.Sprintf("It steers without word vectors: %v. The user can run forage download.", crawl.NoVectors))
	}
	crawl.Start(s.ctx)
	return out, nil
}

// change gives a running crawl another budget, which is all that start_crawl can change in one.
func (in *startInput) change(ctx context.Context, crawl *service.Crawl) (started, error) {
	if in.MaxPages == 0 || len(in.Seeds) > 0 || in.Topic != "" || in.All || in.Refresh || in.Scope != "" {
		return started{}, fmt.Errorf("%s is running: give max_pages alone to change its budget, or stop it first", in.Crawl)
	}
	counts, countErr := crawl.Store.Counts(ctx)       // fails if the crawl has just ended, which GoOn then says
	goal, goalErr := learn.LoadGoal(ctx, crawl.Store) // the run may be changing its own copy
	if err := cmp.Or(crawl.GoOn(ctx, service.Limits{MaxPages: &in.MaxPages}), countErr, goalErr); err != nil {
		return started{}, err
	}
	return started{Crawl: in.Crawl, Resumed: true, LooksFor: session.DescribeGoal(goal), Pages: counts.Pages, MaxPages: in.MaxPages}, nil
}

func (s *server) checkRoom() error {
	var running []string
	for _, at := range s.crawls.Live() {
		running = append(running, filepath.Base(at.Dir))
	}
	if len(running) >= maxRunning {
		slices.Sort(running)
		return fmt.Errorf("%d crawls run at once at most: stop one of %s, or wait", maxRunning, strings.Join(running, ", "))
	}
	return s.ctx.Err()
}

func adviseStart(name string, err error) error {
	_, differs := errors.AsType[*session.MismatchError](err)
	switch {
	case differs:
		return fmt.Errorf("%w: choose another name for a new crawl, or use add_urls", err)
	case errors.Is(err, session.ErrNoSeeds):
		return fmt.Errorf("there is no crawl named %s to resume: give seeds to start one", name)
	case errors.Is(err, store.ErrInUse):
		return fmt.Errorf("another program is running %s", name)
	}
	return err
}

// runOf gives the crawl of a name that this server last started, or nil.
func (s *server) runOf(name string) *service.Crawl {
	s.starting.Lock()
	defer s.starting.Unlock()
	return s.crawls.Crawl(control.Location{Dir: filepath.Join(s.Root, name)})
}

func (s *server) stopCrawl(ctx context.Context, in crawlName) (status, error) {
	if _, err := s.locate(in.Crawl); err != nil {
		return status{}, err
	}
	if r := s.runOf(in.Crawl); r != nil {
		r.Stop()
	}
	out, err := s.crawlStatus(ctx, statusInput{crawlName: in})
	if err == nil && out.Running && !s.runOf(in.Crawl).IsLive() {
		err = fmt.Errorf("another program is running %s, and only that can stop it", in.Crawl)
	}
	return out, err
}
