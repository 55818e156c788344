package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

const (
	maxRunning   = 4 // crawls at once; each takes some hundreds of megabytes
	maxNotices   = 10
	maxTopic     = 2000 // bytes
	defaultPages = 200
)

// run is the latest run of a crawl that this server started.
type run struct {
	stop context.CancelFunc
	done chan struct{} // closed once the crawl's folder is released
	err  error         // may be read after that

	mu      sync.Mutex
	notices []string
}

// isLive is false of a nil run.
func (r *run) isLive() bool {
	if r == nil {
		return false
	}
	select {
	case <-r.done:
		return false
	default:
		return true
	}
}

func (r *run) notice(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notices = append(r.notices, line)
	r.notices = r.notices[max(0, len(r.notices)-maxNotices):]
}

func (r *run) lastNotices() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.notices)
}

type startInput struct {
	crawlName
	Seeds    []string `json:"seeds,omitempty" jsonschema:"URLs to start from; leave out to resume, or if the server searches for a topic. With no topic, they are examples of what is wanted"`
	Topic    string   `json:"topic,omitempty" jsonschema:"a few words or a sentence that say what is wanted"`
	All      bool     `json:"all,omitempty" jsonschema:"keep every page, in place of looking for a topic"`
	Scope    string   `json:"scope,omitempty" jsonschema:"where it may go: web (the default), or the seeds' domain, host or path"`
	MaxPages int      `json:"max_pages,omitempty" jsonschema:"stop at this many pages, over all runs; 200 for a new crawl. Raise it to resume"`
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
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkRoom(in.Crawl); err != nil {
		return started{}, err
	}
	r := &run{done: make(chan struct{})}
	crawl, err := session.Open(ctx, at, func(spec *session.Spec) error {
		err := s.describe(spec)
		in.describe(spec)
		spec.OnNotice = r.notice
		return err
	})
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
	s.runs[in.Crawl] = r
	r.begin(s.ctx, crawl)
	return out, nil
}

func (r *run) begin(ctx context.Context, crawl *session.Session) {
	ctx, r.stop = context.WithCancel(ctx)
	go func() {
		defer close(r.done)
		defer r.stop()
		_, err := crawl.Run(ctx)
		r.err = errors.Join(err, crawl.Close())
	}()
}

// checkRoom needs the lock.
func (s *server) checkRoom(name string) error {
	if s.runs[name].isLive() {
		return fmt.Errorf("%s is running: stop it first to change it", name)
	}
	var running []string
	for other, r := range s.runs {
		if r.isLive() {
			running = append(running, other)
		}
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

func (s *server) runOf(name string) *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[name]
}

func (s *server) stopCrawl(ctx context.Context, in crawlName) (status, error) {
	if r := s.runOf(in.Crawl); r != nil {
		r.stop()
		<-r.done
	}
	out, err := s.crawlStatus(ctx, statusInput{crawlName: in})
	if err == nil && out.Running && !s.runOf(in.Crawl).isLive() {
		err = fmt.Errorf("another program is running %s, and only that can stop it", in.Crawl)
	}
	return out, err
}

// waitForRuns gives the failures of the runs that had not ended.
func (s *server) waitForRuns() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.runs {
		if r.isLive() {
			<-r.done
			err = errors.Join(err, r.err)
		}
	}
	return err
}
