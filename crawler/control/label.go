package control

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Label is the user's word on a URL. An empty one takes back what they said before.
type Label struct {
	URL   string `json:"url"`
	Label string `json:"label"`

	// Was, unless nil, is the label of theirs that the user believes the page to have, or empty for none. If it has
	// another by now, nothing is changed.
	Was *string `json:"was,omitempty"`
}

// ConflictError is a label that was not recorded, since the user has meanwhile given the page another.
type ConflictError struct {
	URL   string
	Label string // the present one, which may be empty
}

func (e ConflictError) Error() string {
	if e.Label == "" {
		return fmt.Sprintf("your label for %s has been taken back since", e.URL)
	}
	return fmt.Sprintf("you have labelled %s as %s since", e.URL, e.Label)
}

// check refuses a label that would replace one which the user has not seen.
func (l Label) check(url, held string) error {
	if l.Was == nil || strings.EqualFold(held, *l.Was) || l.Label != "" && strings.EqualFold(held, l.Label) {
		return nil
	}
	return ConflictError{url, held}
}

// Labelled is what became of some labels.
type Labelled struct {
	Labels  int      `json:"labels"`
	Removed int      `json:"removed"`
	New     []string `json:"new"`     // labels that the crawl did not know
	Waiting int      `json:"waiting"` // URLs whose pages a crawl has yet to fetch, to learn from
	Lost    []string `json:"lost"`    // URLs whose pages cannot be had, so their labels teach nothing
}

// Label records labels, all or none, and they are durable when it returns. A label in another letter case than a known
// one is that label. A running crawl retrains on them; otherwise call Retrain.
func (s *Service) Label(ctx context.Context, labels []Label) (Labelled, error) {
	s.labelling.Lock()
	defer s.labelling.Unlock()
	v, err := s.View(ctx)
	if err != nil {
		return Labelled{}, err
	}
	var typed []string
	for _, given := range labels {
		typed = append(typed, given.URL)
	}
	links, err := Find(ctx, s.records, typed...)
	if err != nil {
		return Labelled{}, err
	}
	done := Labelled{New: []string{}, Lost: []string{}}
	choices, stamped, at := v.Choices(), make([]store.Label, 0, len(labels)), time.Now()
	var unfetched []store.Link
	var withdrawn []store.Addition
	var judges []string // URLs whose labels from the judge are taken back
	for i, given := range labels {
		label, err := corpus.CleanLabel(given.Label)
		if err != nil {
			return Labelled{}, InputError{Err: err}
		}
		if err := given.check(links[i].URL, v.Labels.Users(links[i].ID)); err != nil {
			return Labelled{}, err
		}
		if known, err := corpus.MatchLabel(label, choices); err == nil {
			label = known
		} else if label != "" {
			choices, done.New = append(choices, label), append(done.New, label)
		}
		if len(done.New) > 0 && len(choices) > classify.MaxLabels {
			return Labelled{}, InputErrorf("a crawl can have %d different labels, and these are more; check that the label column holds classes", classify.MaxLabels)
		}
		stamped = append(stamped, store.Label{URL: links[i].URL, Label: label, At: at})
		if label == "" {
			held := v.Labels.Of(links[i].ID)
			if held.Label != "" {
				done.Removed++
			}
			if held.Source == store.FromJudge {
				judges = append(judges, held.URL)
			}
			if links[i].Example {
				withdrawn = append(withdrawn, store.Addition{URL: links[i].URL, Score: v.LinkModel().ScoreLink(&links[i]), Withdraw: true})
			}
			continue
		}
		if done.Labels++; links[i].Seq == 0 {
			unfetched = append(unfetched, links[i])
		}
	}
	if err := s.putLabels(ctx, links, stamped); err != nil {
		return Labelled{}, err
	}
	if err := ledger.Review(ctx, s.records, stamped, judges); err != nil {
		return Labelled{}, err
	}
	if _, err := Enqueue(ctx, s.records, withdrawn); err != nil {
		return Labelled{}, err
	}
	return done, s.askForExamples(ctx, unfetched, &done)
}

// Dismiss takes back all the judge's labels, and says how many there were. Those pages are not sent to it again.
func (s *Service) Dismiss(ctx context.Context) (Labelled, error) {
	v, err := s.View(ctx)
	if err != nil {
		return Labelled{}, err
	}
	l, err := ledger.Load(ctx, s.records)
	if err != nil {
		return Labelled{}, err
	}
	var urls []string
	for _, answer := range l.Answers {
		urls = append(urls, answer.URL)
	}
	return Labelled{Removed: v.Labels.ByJudge, New: []string{}, Lost: []string{}}, ledger.Review(ctx, s.records, nil, urls)
}

// askForExamples has the crawl fetch labelled URLs that are neither pages nor examples.
func (s *Service) askForExamples(ctx context.Context, links []store.Link, done *Labelled) error {
	var additions []store.Addition
	for _, link := range links {
		next, err := s.records.Examples(ctx, link.ID-1, 1)
		switch {
		case err != nil:
			return err
		case len(next) == 1 && store.IDOf(next[0].URL) == link.ID:
		case link.State.Open() || link.State == store.Failed:
			additions = append(additions, store.Addition{URL: link.URL, Score: store.ScoreExample, Example: true})
		default:
			done.Lost = append(done.Lost, link.URL)
		}
	}
	done.Waiting = len(additions)
	_, err := Enqueue(ctx, s.records, additions)
	return err
}

// Enqueue stores any number of additions, in scope or not.
func Enqueue(ctx context.Context, records store.Records, additions []store.Addition) ([]store.Added, error) {
	const addedAtOnce = 2000 // Each write is short, so that a running crawl commits between them.
	var outcomes []store.Added
	for batch := range slices.Chunk(additions, addedAtOnce) {
		added, err := records.Add(ctx, batch)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, added...)
	}
	return outcomes, nil
}
