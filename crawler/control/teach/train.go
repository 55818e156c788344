package teach

import (
	"context"
	"math"
)

// Train trains a model whether or not the labels have changed, as a crawl that has lost its own needs. The version is
// 0 if there is nothing to learn from.
func (t *Teacher) Train(ctx context.Context) (version int, err error) {
	return t.trainAndRelabel(ctx, math.MaxInt)
}
