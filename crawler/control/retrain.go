package control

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
func (s *Service) Retrain(ctx context.Context) (Retrained, error) { return s.retrain(ctx, math.MaxInt) }

// RetrainBetweenQuestions is Retrain for a caller that has more labels coming. It leaves the stored pages of a large
// crawl as they are, until Recover.
func (s *Service) RetrainBetweenQuestions(ctx context.Context) (Retrained, error) {
	return s.retrain(ctx, poolSize)
}

func (s *Service) retrain(ctx context.Context, mostRelabelled int) (Retrained, error) {
	for began := time.Now(); ; {
		v, err := s.View(ctx)
		if err != nil {
			return Retrained{}, err
		}
		if v.Learned() && v.Model.Version() > 0 {
			return Retrained{Version: v.Model.Version()}, nil
		}
		workers, err := s.records.Workers(ctx)
		if err != nil {
			return Retrained{}, err
		}
		if len(workers) == 0 {
			version, err := s.trainAndRelabel(ctx, mostRelabelled)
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
func (s *Service) Recover(ctx context.Context, begin func()) error {
	mark, err := s.records.Note(ctx, noteRetraining)
	if err != nil || len(mark) == 0 {
		return err
	}
	workers, err := s.records.Workers(ctx)
	if err != nil || len(workers) > 0 {
		return err
	}
	begin()
	_, err = s.trainAndRelabel(ctx, math.MaxInt)
	if errors.Is(err, store.ErrStaleModel) { // that process is alive after all
		return nil
	}
	return err
}

// Train trains a model whether or not the labels have changed, as a crawl that has lost its own needs. The version is
// 0 if there is nothing to learn from.
func (s *Service) Train(ctx context.Context) (version int, err error) {
	return s.trainAndRelabel(ctx, math.MaxInt)
}

func (s *Service) trainAndRelabel(ctx context.Context, mostRelabelled int) (version int, err error) {
	if err := s.records.PutNote(ctx, noteRetraining, []byte("begun")); err != nil {
		return 0, err
	}
	model, err := s.train(ctx)
	if err == nil && model != nil {
		version = model.Version()
		if model.TrainedOn() > mostRelabelled {
			return version, nil
		}
		err = s.relabel(ctx, model)
	}
	if err != nil {
		return 0, err
	}
	return version, s.records.PutNote(ctx, noteRetraining, nil)
}

func (s *Service) train(ctx context.Context) (*learn.Model, error) {
	s.training.Lock()
	defer s.training.Unlock()
	v, err := s.View(ctx)
	if err != nil {
		return nil, err
	}
	goal := v.Goal
	goal.Vectors = v.Vectors()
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
