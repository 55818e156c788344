package teach

import (
	"context"
	"errors"
	"math"
	"reflect"
	"time"

	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
)

// crawlPatience is how long Retrain waits for a running crawl's model.
const crawlPatience = 10 * time.Second

// Retrained is the outcome of Retrain.
type Retrained struct {
	Version int  // of a model that has seen all the labels; 0 if there is none
	Pending bool // there is none yet, but the running crawl will train one
}

// Retrain sees to it that the model learns from all the labels. If the crawl is running it waits a little for that
// crawl's model. Otherwise it trains one, and brings the stored pages up to date.
func (t *Teacher) Retrain(ctx context.Context) (Retrained, error) { return t.retrain(ctx, math.MaxInt) }

// RetrainBetweenQuestions is Retrain for a caller that has more labels coming. It leaves the stored pages of a large
// crawl as they are, until Recover.
func (t *Teacher) RetrainBetweenQuestions(ctx context.Context) (Retrained, error) {
	return t.retrain(ctx, poolSize)
}

func (t *Teacher) retrain(ctx context.Context, mostRelabelled int) (Retrained, error) {
	for began := time.Now(); ; {
		v, err := t.service.View(ctx)
		if err != nil {
			return Retrained{}, err
		}
		if v.Learned() && v.Model.Version() > 0 {
			return Retrained{Version: v.Model.Version()}, nil
		}
		workers, err := t.records.Workers(ctx)
		if err != nil {
			return Retrained{}, err
		}
		if len(workers) == 0 {
			version, err := t.trainAndRelabel(ctx, mostRelabelled)
			if !errors.Is(err, store.ErrStaleModel) { // else another process trained one first
				return Retrained{Version: version}, err
			}
		} else if time.Since(began) > crawlPatience {
			return Retrained{Pending: true}, nil
		}
		select {
		case <-ctx.Done():
			return Retrained{}, ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// noteRetraining is set while the stored verdicts, and so the counts, may trail the labels.
const noteRetraining = "retraining"

// Recover finishes a retraining that left stored pages behind, as when its process was killed. It calls begin first, if there is one to finish.
func (t *Teacher) Recover(ctx context.Context, begin func()) error {
	mark, err := t.records.Note(ctx, noteRetraining)
	if err != nil || len(mark) == 0 {
		return err
	}
	workers, err := t.records.Workers(ctx)
	if err != nil || len(workers) > 0 {
		return err
	}
	begin()
	_, err = t.trainAndRelabel(ctx, math.MaxInt)
	if errors.Is(err, store.ErrStaleModel) { // that process is alive after all
		return nil
	}
	return err
}

// Train trains a model whether or not the labels have changed, as a crawl that has lost its own needs. The version is
// 0 if there is nothing to learn from.
func (t *Teacher) Train(ctx context.Context) (version int, err error) {
	return t.trainAndRelabel(ctx, math.MaxInt)
}

func (t *Teacher) trainAndRelabel(ctx context.Context, mostRelabelled int) (version int, err error) {
	if err := t.records.PutNote(ctx, noteRetraining, []byte("begun")); err != nil {
		return 0, err
	}
	model, err := t.train(ctx)
	if err == nil && model != nil {
		version = model.Version()
		if model.TrainedOn() > mostRelabelled {
			return version, nil
		}
		err = t.relabel(ctx, model)
	}
	if err != nil {
		return 0, err
	}
	return version, t.records.PutNote(ctx, noteRetraining, nil)
}

func (t *Teacher) train(ctx context.Context) (*learn.Model, error) {
	t.training.Lock()
	defer t.training.Unlock()
	v, err := t.service.View(ctx)
	if err != nil {
		return nil, err
	}
	goal := v.Goal
	goal.Vectors = v.Vectors()
	if t.learner == nil || !reflect.DeepEqual(goal, t.goal) {
		t.learner, t.goal = learn.NewLearner(t.records, goal), goal
	}
	model, err := t.learner.Train(ctx)
	if err != nil {
		t.learner = nil
	}
	return model, err
}

// relabel stores a model's verdicts, which the running counts are made of. It gives way to a newer label, since
// whoever gave that one trains again and relabels every page.
func (t *Teacher) relabel(ctx context.Context, model *learn.Model) error {
	const step = 512
	for after := uint64(0); ; {
		next, err := learn.Relabel(ctx, t.records, model, after, step)
		if err != nil || next == 0 {
			return err
		}
		counts, err := t.records.Counts(ctx)
		if err != nil || counts.Model > model.Version() || counts.Labelled > model.Labelled() {
			return err
		}
		after = next
	}
}
