package dashboard

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/forage/forage/cmd/internal/inspect"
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

// How many lists can still be continued and downloaded. A tab shows one, but its requests may overtake each other.
const (
	mostAskers    = 16
	listsOfAsker  = 3
	listsOfNobody = 16 // for the clients that give no name
)

// lists keeps the views that lists were made from, apart for each asker, so that one cannot push out another's.
type lists struct {
	mu      sync.Mutex
	byAsker *lru.Cache[string, *lru.Cache[string, *inspect.View]]
}

func newLists() *lists {
	byAsker, _ := lru.New[string, *lru.Cache[string, *inspect.View]](mostAskers) // fails only for a size under 1
	return &lists{byAsker: byAsker}
}

// add keeps a view, and gives its name, which holds the asker's.
func (l *lists) add(asker string, v *inspect.View) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	views, ok := l.byAsker.Get(asker)
	if !ok {
		size := listsOfAsker
		if asker == "" {
			size = listsOfNobody
		}
		views, _ = lru.New[string, *inspect.View](size)
		l.byAsker.Add(asker, views)
	}
	name := rand.Text() + "." + asker
	views.Add(name, v)
	return name
}

func (l *lists) get(name string) (*inspect.View, bool) {
	_, asker, _ := strings.Cut(name, ".")
	views, ok := l.byAsker.Get(asker)
	if !ok {
		return nil, false
	}
	return views.Get(name)
}

// pinned gives the view that a query names. If it names none, it pins the present one, and names that.
func (a *api) pinned(ctx context.Context, q query) (*inspect.View, string, error) {
	if q.view != "" {
		if v, ok := a.lists.get(q.view); ok {
			return v, q.view, nil
		}
		return nil, "", requestError{errors.New("that list is no longer kept; list the pages again"), http.StatusGone}
	}
	v, err := a.service.View(ctx)
	if err != nil {
		return nil, "", err
	}
	v = v.Pin()
	return v, a.lists.add(q.asker, v), nil
}
