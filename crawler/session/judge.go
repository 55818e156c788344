package session

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
)

// openJudge makes sure of the judge's key and model, unless it will be asked nothing.
func (p *plan) openJudge(ctx context.Context) (err error) {
	o := p.Spec.Judge
	switch {
	case o.Model == "":
		return nil
	case p.Options.Goal.All:
		return &SettingError{"judge", errors.New("a crawl that keeps every page has nothing to judge")}
	}
	if p.judge, err = judge.New(o); err != nil {
		return &SettingError{"judge", err}
	}
	if asked := &p.history.ledger; asked.Spent() >= p.judge.Budget() || asked.Standing(o.Model) == ledger.Failed {
		return nil
	}
	warning, err := p.judge.Greet(ctx)
	if err != nil {
		return &SettingError{"judge", err}
	}
	if warning != "" {
		p.note("%s", warning)
	}
	return nil
}

// runJudged runs the crawl with its judge beside it. Unless time is up, the judge then finishes its work.
func (s *Session) runJudged(ctx context.Context, o crawler.Options) (crawler.Result, error) {
	began := time.Now()
	var calling sync.Mutex // the callbacks are still called one at a time
	o.OnNotice = inTurn(&calling, o.OnNotice)
	onPage, onProgress := inTurn(&calling, o.OnPage), inTurn(&calling, o.OnProgress)
	var deadline time.Time
	if o.MaxTime > 0 {
		deadline = began.Add(o.MaxTime)
	}
	run := s.plan.judge.Start(ctx, judge.Crawl{
		Records:  s.Store,
		Progress: func(totals store.Totals) float64 { return progress(&s.Options, totals, time.Since(began)) },
		Deadline: deadline,
		OnNotice: o.OnNotice,
		OnRound:  s.Spec.OnJudging,
	})
	o.OnPage = func(p crawler.Page) {
		run.Wake()
		onPage(p)
	}
	o.OnProgress = func(p crawler.Progress) {
		run.Wake()
		onProgress(p)
	}
	result, err := crawler.Run(ctx, s.Store, o)
	if err != nil || result.Stop == crawler.StopInterrupted || result.Stop == crawler.StopMaxTime || result.Stop == crawler.StopDiskFull {
		return result, errors.Join(err, run.Stop())
	}
	if err := run.Finish(); err != nil || ctx.Err() != nil {
		return result, err
	}
	counts, err := s.Store.Counts(ctx)
	result.Totals = counts.Totals
	return result, err
}

// inTurn has a callback, which may be nil, hold a lock while it runs.
func inTurn[T any](lock *sync.Mutex, callback func(T)) func(T) {
	return func(value T) {
		lock.Lock()
		defer lock.Unlock()
		if callback != nil {
			callback(value)
		}
	}
}

// progress is the share that is spent of the budget nearest its end. With no budget it nears 1 ever more slowly.
func progress(o *crawler.Options, totals store.Totals, elapsed time.Duration) float64 {
	share := func(spent, budget float64) float64 {
		if budget <= 0 {
			return 0
		}
		return spent / budget
	}
	pages := float64(totals.Pages)
	if o.MaxPages == 0 && o.MaxRelevant == 0 && o.MaxTime == 0 {
		return pages / (pages + 10*crawler.DefaultMaxPages)
	}
	return max(share(pages, float64(o.MaxPages)), share(float64(totals.Wanted), float64(o.MaxRelevant)), share(elapsed.Seconds(), o.MaxTime.Seconds()))
}
