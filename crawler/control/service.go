package control

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Service answers questions about a crawl and takes the user's word on it, through its records alone. The commands
// print its results and the dashboard serves them as JSON. It is safe for concurrent use.
type Service struct {
	records store.Records

	mu      sync.Mutex
	latest  *snapshot
	skipped map[store.ID]bool
	asked   []string // the sites of the last few pages that were answered or skipped

	comparing sync.Mutex
	compared  *learn.Model // the newest that change covers
	change    *Change

	writing sync.Mutex // held while a note is read, changed and written back

	training sync.Mutex
	learner  *learn.Learner // kept between trainings, since it has read its sample
	goal     learn.Goal     // the learner's
}

// New makes a Service. The caller closes the records.
func New(records store.Records) *Service {
	return &Service{records: records, skipped: map[store.ID]bool{}}
}

// InputError is a request that cannot be right, whatever the crawl holds. It has changed nothing.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

func inputErrorf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// MissingError is a request for something that the crawl does not have, or not yet.
type MissingError struct{ error }

func missingf(format string, args ...any) error { return MissingError{fmt.Errorf(format, args...)} }

// snapshot is the newest model with the user's labels, which may be newer still. It is immutable.
type snapshot struct {
	records store.Records
	counts  store.Counts
	labels  map[store.ID]string // by the end of each labelled URL's redirects

	model      *learn.Model
	classifier *classify.Model // the model's, or nil
	targets    []string
}

// now takes a snapshot. It reads the model and the labels only if they have changed.
func (s *Service) now(ctx context.Context) (*snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	counts, err := s.records.Counts(ctx)
	if err != nil {
		return nil, err
	}
	next, last := &snapshot{records: s.records, counts: counts}, s.latest

	// A model takes its targets from the goal, which is a note.
	if last != nil && last.model.Version() >= counts.Model && last.counts.Noted == counts.Noted {
		next.model = last.model
	} else if next.model, err = learn.Load(ctx, s.records); err != nil {
		return nil, err
	}
	if last != nil && last.counts.Labelled == counts.Labelled && last.model == next.model {
		next.labels = last.labels
	} else if next.labels, err = userLabels(ctx, s.records); err != nil {
		return nil, err
	}
	next.classifier, next.targets = next.model.Classifier(), next.model.Targets()
	s.latest = next
	return next, nil
}

func userLabels(ctx context.Context, records store.Records) (map[store.ID]string, error) {
	labels, ends, err := labelsWithEnds(ctx, records)
	byID := make(map[store.ID]string, len(labels))
	for i, end := range ends {
		byID[end.ID] = labels[i].Label
	}
	return byID, err
}

// choices are the labels that the crawl knows: the targets, then the rest by name, then other.
func (v *snapshot) choices() []string {
	var rest []string
	if c := v.classifier; c != nil {
		rest = slices.Clone(c.Labels())
	}
	for _, label := range v.labels {
		rest = append(rest, label)
	}
	slices.Sort(rest)
	targets := v.targets
	rest = slices.DeleteFunc(slices.Compact(rest), func(l string) bool { return l == learn.Other || slices.Contains(targets, l) })
	if !slices.Contains(targets, learn.Other) {
		rest = append(rest, learn.Other)
	}
	return slices.Concat(targets, rest)
}

// forModel are the parts of a record that the model reads.
const forModel = store.WithLink | store.WithFeatures

// read gives the records of pages, ready for the model: with their responses if their features are out of date.
func (v *snapshot) read(ctx context.Context, ids []store.ID) ([]store.Record, error) {
	records, err := v.records.Pages(ctx, ids, forModel)
	if err != nil {
		return nil, err
	}
	var stale []*store.Record
	for i := range records {
		if r := &records[i]; r.Page.Seq != 0 && v.model.Stale(r) {
			stale = append(stale, r)
		}
	}
	return records, v.addResponses(ctx, stale)
}

// addResponses reads the responses that records do not have yet.
func (v *snapshot) addResponses(ctx context.Context, records []*store.Record) error {
	lacking := slices.DeleteFunc(records, func(r *store.Record) bool { return r.Response.Status != 0 })
	if len(lacking) == 0 {
		return nil
	}
	whole, err := v.records.Pages(ctx, mapped(lacking, func(r *store.Record) store.ID { return r.Page.ID }), store.WithResponse)
	for i := range whole {
		lacking[i].Response = whole[i].Response
	}
	return err
}

// guess is what the model makes of a page, whatever the user said.
func (v *snapshot) guess(r *store.Record) corpus.Verdict {
	c := v.classifier
	if c == nil {
		return corpus.Verdict{}
	}
	return corpus.NewVerdict(c.Labels(), c.Predict(v.model.Terms(r)), v.targets)
}

// verdict is the user's label for a page or that of a seed, which are certain, or else the model's guess.
func (v *snapshot) verdict(r *store.Record) corpus.Verdict {
	label, given := v.labels[r.Page.ID]
	if label = cmp.Or(label, v.model.Implied(&r.Link)); label == "" {
		return v.guess(r)
	}
	verdict := corpus.NewVerdict([]string{label}, []float64{1}, v.targets)
	verdict.ByUser = given
	if c := v.classifier; c != nil {
		for _, other := range c.Labels() {
			if other != label {
				verdict.Scores[other] = 0
			}
		}
	}
	return verdict
}

// linkScore is the newest model's score for a link, from 0 to 1.
func (v *snapshot) linkScore(l *store.Link) float64 {
	switch {
	case l.State == store.File: // the link model has learned from pages only
		return float64(bestReferral(l).Relevance)
	case l.State == store.Queued && l.Score > 1:
		return 1
	}
	return float64(v.model.ScoreLink(l))
}

// maxHops ends a walk over redirects that loop.
const maxHops = 20

// follow gives the link at the end of each URL's known redirects. An unknown link has its ID and URL too.
func follow(ctx context.Context, records store.Records, urls []string) ([]store.Link, error) {
	ends := make([]store.Link, len(urls))
	var moving []*store.Link
	for i, url := range urls {
		ends[i].Target = url
		moving = append(moving, &ends[i])
	}
	for hop := 0; hop <= maxHops && len(moving) > 0; hop++ {
		ids := mapped(moving, func(l *store.Link) store.ID { return store.IDOf(l.Target) })
		links, err := records.Links(ctx, ids)
		if err != nil {
			return nil, err
		}
		for i, end := range moving {
			if links[i].State == store.Unknown {
				links[i].ID, links[i].URL = ids[i], end.Target
			}
			*end = links[i]
		}
		moving = slices.DeleteFunc(moving, func(l *store.Link) bool { return l.State != store.Redirected || l.Target == "" })
	}
	return ends, nil
}

// parseURLs reads URLs as users type them. Its InputError names a bad one by its place, since it may hold a password.
func parseURLs(typed []string) ([]string, error) {
	urls := make([]string, len(typed))
	for i, text := range typed {
		var err error
		if urls[i], err = corpus.ParseURL(text); err != nil {
			if len(typed) > 1 {
				err = fmt.Errorf("URL %d of %d: %w", i+1, len(typed), err)
			}
			return nil, InputError{err}
		}
	}
	return urls, nil
}

// find reads URLs as users type them, and gives the links at the end of their redirects. One with no scheme is over
// http if the crawl met it so.
func (s *Service) find(ctx context.Context, typed ...string) ([]store.Link, error) {
	urls, err := parseURLs(typed)
	if err != nil {
		return nil, err
	}
	var bare []int
	for i, text := range typed {
		if plain, ok := overHTTP(text); ok {
			bare, urls = append(bare, i), append(urls, plain)
		}
	}
	links, err := follow(ctx, s.records, urls)
	if err != nil {
		return nil, err
	}
	for n, i := range bare {
		secure, plain := links[i], links[len(typed)+n]
		if secure.Seq == 0 && plain.Seq != 0 || secure.State == store.Unknown && plain.State != store.Unknown {
			links[i] = plain
		}
	}
	return links[:len(typed)], nil
}

// overHTTP gives the http URL that the user may have meant if they typed no scheme.
func overHTTP(typed string) (url string, ok bool) {
	if strings.Contains(typed, "://") {
		return "", false
	}
	url, err := extract.Normalize("http://" + typed)
	return url, err == nil
}

func mapped[A, B any](items []A, f func(A) B) []B {
	results := make([]B, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
