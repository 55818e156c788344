package dashboard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/session"
)

// budget is how far the crawl may go. A limit of 0 is none.
type budget struct {
	MaxPages    int     `json:"max_pages"`
	MaxRelevant int     `json:"max_relevant"`
	MaxSeconds  float64 `json:"max_seconds"` // of one run
	Hosted      bool    `json:"hosted"`      // this process runs the crawl, so resume works
	Command     string  `json:"command"`     // goes on with the crawl once it has stopped
}

// resumeRequest changes the limits that it names.
type resumeRequest struct {
	MaxPages    *int `json:"max_pages"`
	MaxRelevant *int `json:"max_relevant"`
}

// order is a resumeRequest on its way to Host.
type order struct {
	resumeRequest
	ifDry bool // it holds only for a crawl that ran out of links
	done  chan error
}

func (a *api) budget(ctx context.Context) (budget, error) {
	counts, err := a.records.Counts(ctx)
	if err != nil {
		return budget{}, err
	}
	o, err := a.options.get(counts.Noted, func() (crawler.Options, error) { return crawler.LoadOptions(ctx, a.records) })
	b := budget{MaxPages: o.MaxPages, MaxRelevant: o.MaxRelevant, MaxSeconds: o.MaxTime.Seconds(), Hosted: a.orders != nil, Command: "forage crawl" + a.where}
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

func (a *api) resume(ctx context.Context, r resumeRequest) (budget, error) {
	if a.orders == nil {
		return budget{}, requestError{errors.New("this dashboard does not run the crawl; forage crawl --ui does"), http.StatusConflict}
	}
	for _, limit := range []*int{r.MaxPages, r.MaxRelevant} {
		if limit != nil && *limit < 0 {
			return budget{}, badRequestf("a limit must be 0, for none, or more")
		}
	}
	if err := a.order(order{resumeRequest: r}); err != nil {
		return budget{}, err
	}
	return a.budget(ctx)
}

// order waits until Host has acted on it. With no Host it does nothing.
func (a *api) order(o order) error {
	if a.orders == nil {
		return nil
	}
	o.done = make(chan error, 1)
	select {
	case a.orders <- o:
		return <-o.done
	case <-a.hostLeft:
		return errors.New("the crawl's process is ending")
	}
}

// Host runs a crawl and serves its dashboard until ctx ends. The dashboard outlives each run, so that the user can go
// on teaching, raise the budget and crawl on. stopped is called after each run that ends by itself or with ctx, and its
// error ends all.
func (s *Server) Host(ctx context.Context, crawl *session.Session, stopped func(crawler.Result) error) (err error) {
	a := newAPI(control.New(crawl.Store), s.options.Where)
	a.orders, a.hostLeft = make(chan order), make(chan struct{})
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	served := make(chan error, 1)
	go func() { served <- s.serve(serving, a) }()
	defer func() {
		close(a.hostLeft)
		stop()
		err = errors.Join(err, <-served)
	}()

	running := crawl.Start(ctx)
	ended, interrupted := running.Done(), (<-chan struct{})(nil)
	var result crawler.Result
	for {
		select {
		case <-interrupted:
			return nil
		case <-ended:
			if result, err = running.Wait(); err != nil {
				return err
			}
			if err := stopped(result); err != nil {
				return err
			}
			ended, interrupted = nil, ctx.Done()
		case o := <-a.orders:
			if o.ifDry && (ended != nil || result.Stop != crawler.StopExhausted && result.Stop != crawler.StopHostsFailing) {
				o.done <- nil
				continue
			}
			if result, err = running.Stop(); err != nil {
				o.done <- err
				return err
			}
			o.done <- crawl.Change(ctx, o.describe(result.Stop))
			running = crawl.Start(ctx)
			ended, interrupted = running.Done(), nil
		}
	}
}

// describe also lifts a rule that stopped the last run, and would stop the next at once.
func (r resumeRequest) describe(last crawler.Stop) session.Describe {
	return func(spec *session.Spec) error {
		if r.MaxPages != nil {
			spec.MaxPages = cmp.Or(*r.MaxPages, session.NoLimit)
		}
		if r.MaxRelevant != nil {
			spec.MaxRelevant = *r.MaxRelevant
		}
		if last == crawler.StopBelow {
			spec.StopBelow = 0
		}
		if last == crawler.StopMinLinkScore {
			spec.MinLinkScore = 0
		}
		return nil
	}
}
