package dashboard

import (
	"context"
	"errors"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/store"
)

// wake has the model learn from new labels in the background, so that the next question need not wait. Labels that
// come during one training share the next.
func (a *api) wake() {
	select {
	case a.due <- struct{}{}:
	default:
	}
}

// retrain does that work, until ctx ends.
func (a *api) retrain(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-a.due:
		}
		switch model, err := a.nextModel(ctx); {
		case err != nil:
			a.trouble.Store(new("Your labels are saved, but retraining failed: " + err.Error()))
		case model.Version == 0 && !model.Pending:
			a.trouble.Store(new("There are too few pages to train on yet. Label more, or crawl on."))
		default:
			a.trouble.Store(nil)
		}
	}
}

// nextModel trains even with no new label if the targets have changed, since the stored pages say whether they are wanted.
func (a *api) nextModel(ctx context.Context) (control.Retrained, error) {
	for a.retargeted.Swap(false) {
		_, err := a.service.Train(ctx)
		if errors.Is(err, store.ErrStaleModel) { // the model that came first may have the old targets
			a.retargeted.Store(true)
		} else if err != nil {
			return control.Retrained{}, err
		}
	}
	return a.service.Retrain(ctx)
}
