package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/service"
	"github.com/forage/forage/crawler"
)

// budget is how far the crawl may go. A limit of 0 is none.
type budget struct {
	MaxPages    int     `json:"max_pages"`
	MaxRelevant int     `json:"max_relevant"`
	MaxSeconds  float64 `json:"max_seconds"` // of one run
	Hosted      bool    `json:"hosted"`      // this process runs the crawl, so resume works
	Command     string  `json:"command"`     // goes on with the crawl once it has stopped
	Look        string  `json:"look"`        // shows its dashboard without crawling
}

func (a *api) budget(ctx context.Context) (budget, error) {
	counts, err := a.records.Counts(ctx)
	if err != nil {
		return budget{}, err
	}
	o, err := a.options.get(counts.Noted, func() (crawler.Options, error) {
		o, err := crawler.LoadOptions(ctx, a.records)
		inForce, budgetErr := crawler.LoadBudget(ctx, a.records)
		o.SetBudget(inForce)
		return o, errors.Join(err, budgetErr)
	})
	b := budget{MaxPages: o.MaxPages, MaxRelevant: o.MaxRelevant, MaxSeconds: o.MaxTime.Seconds(), Hosted: a.crawl != nil, Command: "forage crawl" + a.where}
	b.Look = "forage ui" + a.where
	if o.MaxPages > 0 && counts.Pages >= o.MaxPages {
		b.Command += fmt.Sprint(" --max-pages ", 2*counts.Pages)
	}
	if o.MaxRelevant > 0 && counts.Wanted >= o.MaxRelevant {
		b.Command += fmt.Sprint(" --max-relevant ", 2*counts.Wanted)
	}
	if o.StopBelow > 0 {
		b.Command += " --stop-below 0"
	}
	if o.MinLinkScore > 0 {
		b.Command += " --min-link-score 0"
	}
	return b, err
}

func (a *api) resume(ctx context.Context, limits service.Limits) (budget, error) {
	if a.crawl == nil {
		return budget{}, requestError{errors.New("this dashboard does not run the crawl; forage crawl --ui does"), http.StatusConflict}
	}
	for _, limit := range []*int{limits.MaxPages, limits.MaxRelevant} {
		if limit != nil && *limit < 0 {
			return budget{}, badRequestf("a limit must be 0, for none, or more")
		}
	}
	if err := a.crawl.GoOn(ctx, limits); err != nil {
		return budget{}, err
	}
	return a.budget(ctx)
}

// Host runs a crawl and serves its dashboard until ctx ends. The dashboard outlives each stop, so that the user can go
// on teaching, raise the budget and crawl on.
func (s *Server) Host(ctx context.Context, crawl *service.Crawl) error {
	a := newAPI(inspect.New(crawl.Store), s.options.Where)
	a.crawl = crawl
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- s.serve(serving, a) }()
	err := crawl.Run(ctx, true)
	stop()
	return errors.Join(err, <-served)
}
