package dashboard

import (
	"context"
	"sync"

	"github.com/forage/forage/crawler/control/teach"
)

// retrainer has the model learn from new labels in the background, so that the next question need not wait.
// Labels that come during one training share the next.
type retrainer struct {
	teacher *teach.Teacher
	due     chan struct{}

	mu      sync.Mutex
	trouble string
}

func newRetrainer(teacher *teach.Teacher) *retrainer {
	return &retrainer{teacher: teacher, due: make(chan struct{}, 1)}
}

func (r *retrainer) wake() {
	select {
	case r.due <- struct{}{}:
	default:
	}
}

// lastTrouble says why the last attempt gave no model, or is empty.
func (r *retrainer) lastTrouble() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trouble
}

func (r *retrainer) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.due:
		}
		model, err := r.teacher.Retrain(ctx)
		r.mu.Lock()
		switch {
		case err != nil:
			r.trouble = "Your labels are saved, but retraining failed: " + err.Error()
		case model.Version == 0 && !model.Pending:
			r.trouble = "There are too few pages to train on yet. Label more, or crawl on."
		default:
			r.trouble = ""
		}
		r.mu.Unlock()
	}
}
