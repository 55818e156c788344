package dashboard

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"sync"

	"github.com/forage/forage/crawler/control"
)

// cached keeps a value that is read from the crawl's notes, until one of those changes. A million seeds are slow to read.
type cached[T any] struct {
	mu    sync.Mutex
	value *T
	noted int
}

func (c *cached[T]) get(noted int, read func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.value == nil || c.noted != noted {
		value, err := read()
		if err != nil {
			return value, err
		}
		c.value, c.noted = &value, noted
	}
	return *c.value, nil
}

// pinnedViews is how many lists, in all tabs, can still be continued and downloaded.
const pinnedViews = 16

// pinned gives the view that a list was made from. With no name it pins the present one, and names it.
func (a *api) pinned(ctx context.Context, name string) (*control.View, string, error) {
	if name != "" {
		if v, ok := a.views.Get(name); ok {
			return v, name, nil
		}
		return nil, "", requestError{errors.New("that list is no longer kept; list the pages again"), http.StatusGone}
	}
	v, err := a.service.View(ctx)
	if err != nil {
		return nil, "", err
	}
	v, name = v.Pin(), rand.Text()
	a.views.Add(name, v)
	return v, name, nil
}
