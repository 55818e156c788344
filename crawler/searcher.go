package crawler

import (
	"context"
	"errors"
	"fmt"
	"html"
	"strings"
	"time"

	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/internal/search"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

const (
	// The queue has run poor when, of this many pages since the last query, fewer than poorShare were wanted.
	poorPages = 20
	poorShare = 0.25
	// Queries are twice the crawl's delay apart, and at least this: the server passes each on to several engines.
	leastSearchPause = time.Second
	// A run stops searching after this many answers in a row that brought no new link.
	barrenQueries = 5
	// After this many failures in a row it waits for searchRest, which only a crawl with other work outlasts.
	searchTries = 3
	searchRest  = 5 * time.Minute
)

// searcher asks a search server for links when the crawl begins, and again when its queue runs poor.
type searcher struct {
	background[searched]
	store    store.Store
	server   *search.Server // nil if there is none
	options  *Options
	reporter *reporter

	eager     bool // the next query need not wait for a poor queue: it is the crawl's first, or the last one failed
	over      bool // the server is not to be asked again in this run
	notBefore time.Time
	labelled  int // the meter's count at the last query
	spent     int // one more than the version of the model that had no query left to offer

	barren, failures int    // in a row
	trouble          string // why the last query brought nothing, if it did
}

// searched is what came of one query. Its Text is empty if there was none to make.
type searched struct {
	search.Query
	failure *search.Error
	model   int
}

func (s *searcher) open(ctx context.Context) error {
	if s.options.Search == "" {
		return nil
	}
	log, err := search.Load(ctx, s.store)
	if err != nil {
		return err
	}
	s.eager = len(log) == 0 || log[len(log)-1].Error != ""
	s.server, err = search.New(s.options.Search, s.options.Fetch)
	return err
}

func (s *searcher) close() {
	s.abandon()
	if s.server != nil {
		s.server.Close()
	}
}

// hopeful reports whether a query may yet bring links, soon enough for a crawl with nothing else to do to wait for it.
func (s *searcher) hopeful(p *policy.Policy) bool {
	if s.server == nil {
		return false
	}
	return s.busy() || !s.over && s.spent != p.Model.Version()+1 && time.Until(s.notBefore) < lastRetries
}

// step begins a query if one is due. A starved crawl has nothing else to fetch.
func (s *searcher) step(ctx context.Context, p *policy.Policy, m *meter, starved bool) {
	if s.busy() || !s.hopeful(p) || time.Now().Before(s.notBefore) {
		return
	}
	poor := m.labelled >= s.labelled+poorPages && m.shareOfLast(poorPages) < poorShare
	if s.eager || starved || poor {
		s.labelled = m.labelled
		s.start(ctx, func(ctx context.Context) (searched, error) { return s.ask(ctx, p) })
	}
}

func (s *searcher) ask(ctx context.Context, p *policy.Policy) (searched, error) {
	done := searched{model: p.Model.Version()}
	log, err := search.Load(ctx, s.store)
	if err != nil {
		return done, err
	}
	var ok bool
	text, words := s.options.Goal.Wanted()
	if done.Query, ok = log.Next(search.Subject{Text: text, Words: words, Learned: p.Model.Keywords()}); !ok {
		return done, nil
	}
	done.At = time.Now()
	results, err := s.server.Ask(ctx, done.Query)
	if done.failure, ok = errors.AsType[*search.Error](err); ok {
		done.Error, err = done.failure.Cause, nil
	} else if err == nil {
		done.Results = len(results)
		done.Queued, err = s.queue(ctx, p, results)
	}
	if err != nil {
		return done, err
	}
	s.options.Log.Debug("searched", "query", done.Text, "page", done.Page, "results", done.Results, "queued", done.Queued, "error", done.Error)
	if done.Error != "" && s.failures == 0 {
		s.reporter.notice("The search server gave no results: %s.", done.Error)
	} else if done.Error == "" && done.Results == 0 && len(log) == 0 {
		s.reporter.notice("The search server found nothing for %q.", done.Text)
	}
	return done, search.Record(ctx, s.store, done.Query)
}

// queue reads the results as a page of links, each with its title for an anchor and its snippet beside it. So they are
// admitted and scored as any other. It returns how many it queued that the crawl had not met.
func (s *searcher) queue(ctx context.Context, p *policy.Policy, results []search.Result) (queued int, err error) {
	var list strings.Builder
	for _, r := range results {
		fmt.Fprintf(&list, `<p><a href="%s">%s</a> %s</p>`, html.EscapeString(r.URL), html.EscapeString(r.Title), html.EscapeString(r.Snippet))
	}
	doc := extract.ParseConverted(search.Source, nil, []byte("<main>"+list.String()))
	var additions []store.Addition
	for _, found := range p.Model.Read(doc, &store.Link{}).Found {
		link := store.Link{ID: found.ID, URL: found.URL, InLinks: 1, Referrals: []store.Referral{found.Referral}}
		if state, _ := p.Admit(&link); state == store.Queued {
			p.Score(&link)
			additions = append(additions, store.Addition{URL: link.URL, Score: link.Score, Referral: &link.Referrals[0]})
		}
	}
	added, err := s.store.Add(ctx, additions)
	for _, a := range added {
		if a.Before.Open() && a.Before != store.Queued {
			queued++
		}
	}
	return queued, err
}

func (s *searcher) ended(done searched) {
	if done.Text == "" {
		s.spent = done.model + 1
		return
	}
	pause := max(2*s.options.Delay, leastSearchPause)
	s.eager = done.failure != nil
	if failure := done.failure; failure != nil {
		s.trouble = "the search server gave no results: " + failure.Cause
		s.failures++
		pause = max(pause<<min(s.failures, searchTries), failure.RetryAfter)
		if s.failures >= searchTries {
			pause = max(pause, searchRest)
		}
		s.over = !failure.Passing
	} else {
		s.count(done.Query)
	}
	s.notBefore = time.Now().Add(pause)
}

func (s *searcher) count(q search.Query) {
	s.failures = 0
	s.barren++
	switch {
	case q.Queued > 0:
		s.barren, s.trouble = 0, ""
	case q.Results == 0:
		s.trouble = fmt.Sprintf("the search server found nothing for %q", q.Text)
	default:
		s.trouble = fmt.Sprintf("all that the search server found for %q is known or out of scope", q.Text)
	}
	s.over = s.barren == barrenQueries
}

// search gives a query its turn.
func (s *scheduler) search(ctx context.Context) {
	if !s.meter.paused() && s.pagesLeft() > 0 {
		s.searcher.step(ctx, s.policy, &s.meter, s.starved)
	}
}

func (s *scheduler) searched(done searched) {
	s.searcher.ended(done)
	s.leaser.outdate()
}
