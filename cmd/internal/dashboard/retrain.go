package dashboard

import "context"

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
		switch model, err := a.teacher.Retrain(ctx); {
		case err != nil:
			a.trouble.Store(new("Your labels are saved, but retraining failed: " + err.Error()))
		case model.Version == 0 && !model.Pending:
			a.trouble.Store(new("There are too few pages to train on yet. Label more, or crawl on."))
		default:
			a.trouble.Store(nil)
		}
	}
}
