package control

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// Label is the user's word on a URL. An empty one takes back what they said before.
type Label struct {
	URL   string `json:"url"`
	Label string `json:"label"`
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
	v, err := s.now(ctx)
	if err != nil {
		return Labelled{}, err
	}
	links, err := s.find(ctx, mapped(labels, func(l Label) string { return l.URL })...)
	if err != nil {
		return Labelled{}, err
	}
	done := Labelled{New: []string{}, Lost: []string{}}
	choices, stamped, at := v.choices(), make([]store.Label, len(labels)), time.Now()
	var unfetched []store.Link
	var withdrawn []store.Addition
	for i, given := range labels {
		label, err := corpus.CleanLabel(given.Label)
		if err != nil {
			return Labelled{}, InputError{err}
		}
		if known, err := corpus.MatchLabel(label, choices); err == nil {
			label = known
		} else if label != "" {
			choices, done.New = append(choices, label), append(done.New, label)
		}
		if len(done.New) > 0 && len(choices) > classify.MaxLabels {
			return Labelled{}, inputErrorf("a crawl can have %d different labels, and these are more; check that the label column holds classes", classify.MaxLabels)
		}
		stamped[i] = store.Label{URL: links[i].URL, Label: label, At: at}
		if label == "" {
			if v.labels[links[i].ID] != "" {
				done.Removed++
			}
			if links[i].Example {
				withdrawn = append(withdrawn, store.Addition{URL: links[i].URL, Score: v.model.ScoreLink(&links[i]), Withdraw: true})
			}
			continue
		}
		if done.Labels++; links[i].Seq == 0 {
			unfetched = append(unfetched, links[i])
		}
	}
	if stamped, err = s.withAliases(ctx, stamped); err != nil {
		return Labelled{}, err
	}
	if err := s.records.PutLabels(ctx, stamped); err != nil {
		return Labelled{}, err
	}
	if err := s.addInBatches(ctx, withdrawn, func(store.Added) {}); err != nil {
		return Labelled{}, err
	}
	return done, s.askForExamples(ctx, unfetched, &done)
}

// withAliases takes back the earlier labels that reach the same pages through redirects, which would else outlive
// the new ones.
func (s *Service) withAliases(ctx context.Context, labels []store.Label) ([]store.Label, error) {
	earlier, ends, err := labelsWithEnds(ctx, s.records)
	relabelled := make(map[store.ID]bool, len(labels))
	for _, label := range labels {
		relabelled[store.IDOf(label.URL)] = true
	}
	for i, end := range ends {
		if relabelled[end.ID] && store.IDOf(earlier[i].URL) != end.ID {
			labels = append(labels, store.Label{URL: earlier[i].URL})
		}
	}
	return labels, err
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
			additions = append(additions, store.Addition{URL: link.URL, Score: exampleScore, Example: true})
		default:
			done.Lost = append(done.Lost, link.URL)
		}
	}
	done.Waiting = len(additions)
	return s.addInBatches(ctx, additions, func(store.Added) {})
}

// hasLearned reports whether the model was trained after the last change to the labels.
func (v *snapshot) hasLearned() bool { return v.model.Labelled() >= v.counts.Labelled }

// crawlPatience is how long Retrain waits for a running crawl's model.
const crawlPatience = 10 * time.Second

// Retrained is the outcome of Retrain.
type Retrained struct {
	Version int  // of a model that has seen all the labels; 0 if there is none
	Pending bool // there is none yet, but the running crawl will train one
}

// Retrain sees to it that the model learns from all the labels. If the crawl is running it waits a little for that
// crawl's model. Otherwise it trains one, and brings the stored pages up to date.
func (s *Service) Retrain(ctx context.Context) (Retrained, error) {
	for began := time.Now(); ; {
		v, err := s.now(ctx)
		if err != nil {
			return Retrained{}, err
		}
		if v.hasLearned() {
			return Retrained{Version: v.model.Version()}, nil
		}
		workers, err := s.records.Workers(ctx)
		if err != nil {
			return Retrained{}, err
		}
		if len(workers) == 0 {
			version, err := s.trainAndRelabel(ctx)
			if !errors.Is(err, store.ErrStaleModel) { // else another process trained one first
				return Retrained{Version: version}, err
			}
		} else if time.Since(began) > crawlPatience {
			return Retrained{Pending: true}, nil
		}
		if err := sleep(ctx, 100*time.Millisecond); err != nil {
			return Retrained{}, err
		}
	}
}

func (s *Service) trainAndRelabel(ctx context.Context) (version int, err error) {
	model, err := s.train(ctx)
	if err != nil || model == nil {
		return 0, err
	}
	return model.Version(), s.relabel(ctx, model)
}

func (s *Service) train(ctx context.Context) (*learn.Model, error) {
	s.training.Lock()
	defer s.training.Unlock()
	goal, err := learn.LoadGoal(ctx, s.records)
	if err != nil {
		return nil, err
	}
	if s.learner == nil || !reflect.DeepEqual(goal, s.goal) {
		s.learner, s.goal = learn.NewLearner(s.records, goal), goal
	}
	model, err := s.learner.Train(ctx)
	if err != nil {
		s.learner = nil
	}
	return model, err
}

// relabel stores a model's verdicts, which the running counts are made of. It gives way to a newer label, since
// whoever gave that one trains again and relabels every page.
func (s *Service) relabel(ctx context.Context, model *learn.Model) error {
	const step = 512
	for after := uint64(0); ; {
		next, err := learn.Relabel(ctx, s.records, model, after, step)
		if err != nil || next == 0 {
			return err
		}
		counts, err := s.records.Counts(ctx)
		if err != nil || counts.Model > model.Version() || counts.Labelled > model.Labelled() {
			return err
		}
		after = next
	}
}

// labelsWithEnds gives the user's labels, oldest first, and the link at the end of each one's redirects.
func labelsWithEnds(ctx context.Context, records store.Records) ([]store.Label, []store.Link, error) {
	labels, err := records.Labels(ctx)
	if err != nil {
		return nil, nil, err
	}
	ends, err := follow(ctx, records, mapped(labels, func(l store.Label) string { return l.URL }))
	return labels, ends, err
}

// Labels gives the user's last word on each page, oldest first.
func (s *Service) Labels(ctx context.Context) ([]Label, error) {
	stored, ends, err := labelsWithEnds(ctx, s.records)
	labels, seen := []Label{}, map[store.ID]bool{}
	for i, end := range slices.Backward(ends) {
		if !seen[end.ID] {
			seen[end.ID] = true
			labels = append(labels, Label{end.URL, stored[i].Label})
		}
	}
	slices.Reverse(labels)
	return labels, err
}
