package crawler

import (
	"context"
	"fmt"
	"slices"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/internal/policy"
	"github.com/forage/forage/crawler/internal/visit"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// noteAdmitted identifies the settings that the Outside links were last ranked under.
const noteAdmitted = "admitted"

// watcher follows what others change in the store: the scope, the budget, the pause, the labels and the model.
// The totals say when.
type watcher struct {
	background[news]
	store   store.Store
	client  *fetch.Client
	options *Options

	noted, labelled int         // the totals that it has followed
	walk            readmission // the last
}

// readmission is a walk over the Outside links, to queue those that qualify under new settings.
type readmission struct {
	scope   *scope.Scope
	after   store.ID // 0 once it is over
	covered string   // the settings that it has been completed under, if it has
}

// news is what the watcher found. Each part may be missing.
type news struct {
	scope    *scope.Scope
	rescoped bool // it is another than the policy had
	paused   bool
	budget   Budget // comes with the scope, as does paused
	model    *learn.Model

	walk       readmission // after a step of it
	readmitted bool        // the step changed links
}

// watch starts on what has changed, the user's word first. A model is left to a trainer that is at work, and the links
// are not gone through while a commit lags that may leave more of them Outside.
func (w *watcher) watch(ctx context.Context, totals store.Totals, p *policy.Policy, training bool, lags func(*policy.Policy) bool) {
	switch {
	case w.busy():
	case totals.Noted > w.noted:
		w.noted = totals.Noted
		w.start(ctx, func(ctx context.Context) (news, error) { return w.readNotes(ctx, p.Scope) })
	case totals.Labelled > w.labelled:
		w.labelled = totals.Labelled
		w.start(ctx, func(ctx context.Context) (news, error) { return news{}, w.queueExamples(ctx, false) })
	case totals.Model > p.Model.Version() && !training:
		w.start(ctx, func(ctx context.Context) (news, error) {
			model, err := w.loadModel(ctx)
			return news{model: model}, err
		})
	case w.owesWalk(p) && !lags(p):
		from := w.walk
		w.start(ctx, func(ctx context.Context) (news, error) { return w.readmit(ctx, p, from) })
	}
}

// from has the watcher follow the changes after these totals.
func (w *watcher) from(totals store.Totals) { w.noted, w.labelled = totals.Noted, totals.Labelled }

// walked notes how far a step of readmission came, if the news has one.
func (w *watcher) walked(n news) {
	if n.walk.scope != nil {
		w.walk = n.walk
	}
}

// hasWork reports whether a change is being followed, or has yet to be.
func (w *watcher) hasWork(totals store.Totals, p *policy.Policy) bool {
	return w.busy() || totals.Noted > w.noted || totals.Labelled > w.labelled || w.owesWalk(p)
}

// owesWalk reports whether the Outside links have yet to be gone through under a policy's scope.
func (w *watcher) owesWalk(p *policy.Policy) bool {
	return w.walk.scope != p.Scope || w.walk.after != 0
}

func (w *watcher) loadModel(ctx context.Context) (*learn.Model, error) {
	model, err := learn.Load(ctx, w.store)
	if err != nil {
		return nil, err
	}
	return model.WithVectors(w.options.Goal.Vectors), nil
}

func (w *watcher) readNotes(ctx context.Context, last *scope.Scope) (news, error) {
	paused, err := w.store.Note(ctx, store.NotePaused)
	if err != nil {
		return news{}, err
	}
	rules, err := scope.Reload(ctx, w.store, last)
	if err != nil {
		return news{}, err
	}
	if rules != last {
		w.trust(rules.Seeds())
	}
	budget, err := LoadBudget(ctx, w.store)
	return news{scope: rules, rescoped: rules != last, paused: len(paused) > 0, budget: budget}, err
}

// trust tells the address guard of the origins that the user has named.
func (w *watcher) trust(urls []string) {
	told := map[string]bool{}
	for _, url := range urls {
		if origin := visit.Origin(url); !told[origin] {
			told[origin] = true
			w.client.Trust(url)
		}
	}
}

// readmit takes one step, so that a pause or a block is heard between any two.
func (w *watcher) readmit(ctx context.Context, p *policy.Policy, from readmission) (news, error) {
	n := news{walk: readmission{scope: p.Scope}}
	settings := fmt.Sprint(p.Scope.Digest(), w.options.Fetch.AllowPrivate)
	if from.scope == nil { // Later the note may be another worker's, and says nothing of the links that this one left Outside.
		last, err := w.store.Note(ctx, noteAdmitted)
		if err != nil {
			return n, err
		}
		from.covered = string(last)
	}
	if from.covered == settings {
		n.walk.covered = settings
		return n, nil
	}
	if from.scope != p.Scope {
		from.after = 0
	}
	sweeper := p.Sweeper()
	rank := func(link *store.Link) {
		if !p.Scope.StaysAFile(link) { // as a PDF does not, once PDFs are read
			sweeper(link)
		}
	}
	var err error
	scan := store.LinkScan{States: []store.State{store.Outside, store.File}, After: from.after, Limit: sweepLinks}
	if n.walk.after, err = w.store.Sweep(ctx, scan, rank); err != nil || n.walk.after != 0 {
		return n, err
	}
	n.walk.covered = settings
	n.readmitted = true
	return n, w.store.PutNote(ctx, noteAdmitted, []byte(settings))
}

// queueExamples queues the URLs that the user has labelled, and that have neither a page nor an example yet.
func (w *watcher) queueExamples(ctx context.Context, retryFailed bool) error {
	labels, err := w.store.Labels(ctx)
	if err != nil {
		return err
	}
	var urls []string
	for _, label := range labels {
		if label.Source != store.FromUser {
			continue // only the user's word makes an address trusted, and the judge's pages are stored
		}
		if _, err := extract.Normalize(label.URL); err != nil || label.Label == "" {
			continue // an example from a file may have a name and no URL
		}
		w.client.Trust(label.URL)
		urls = append(urls, label.URL)
	}
	ends, err := store.Follow(ctx, w.store, urls...)
	if err != nil {
		return err
	}
	var additions []store.Addition
	for i, end := range ends {
		missing, err := w.lacksExample(ctx, urls[i], end, retryFailed)
		if err != nil {
			return err
		}
		if missing {
			additions = append(additions, store.Addition{URL: urls[i], Score: store.ScoreExample, Example: true})
		}
	}
	if len(additions) > 0 {
		_, err = w.store.Add(ctx, additions)
	}
	return err
}

// lacksExample looks at a labelled URL, and at the end of its redirects.
func (w *watcher) lacksExample(ctx context.Context, url string, end store.Link, retryFailed bool) (bool, error) {
	fetchable := end.State.Open() || end.State == store.Failed && retryFailed
	if !fetchable || end.Seq != 0 {
		return false, nil
	}
	for _, id := range slices.Compact([]store.ID{store.IDOf(url), end.ID}) {
		next, err := w.store.Examples(ctx, id-1, 1)
		if err != nil || len(next) > 0 && store.IDOf(next[0].URL) == id {
			return false, err
		}
	}
	return true, nil
}
