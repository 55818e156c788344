package fetch

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// The scriptCache spares a site from sending the same scripts and styles for each of its
// pages. Tabs share no cache of the browser's.
type scriptCache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[scriptKey, script]
	bytes   int
}

type scriptKey struct {
	url, origin string
	anonymous   bool
}

type script struct {
	response Response
	size     int
	expires  time.Time
}

func newScriptCache() *scriptCache {
	c := &scriptCache{}
	// It fails only for a size below one.
	c.entries, _ = simplelru.NewLRU(maxScripts, func(_ scriptKey, s script) { c.bytes -= s.size })
	return c
}

// get returns a script from the cache, or else from fetch. The caller must not change it.
func (c *scriptCache) get(key scriptKey, fetch func() (Response, error)) (Response, error) {
	c.mu.Lock()
	s, ok := c.entries.Get(key)
	c.mu.Unlock()
	if ok && time.Now().Before(s.expires) {
		return s.response, nil
	}
	r, err := fetch()
	if err == nil && r.Status == http.StatusOK && !strings.Contains(r.Header.Get("Cache-Control"), "no-store") {
		c.put(key, r)
	}
	return r, err
}

func (c *scriptCache) put(key scriptKey, r Response) {
	r.cookies = nil
	size := len(key.url) + len(r.Body)
	for name, values := range r.Header {
		size += len(name) + len(strings.Join(values, ""))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, script{r, size, time.Now().Add(scriptLifetime)})
	for c.bytes += size; c.bytes > maxScriptBytes; {
		c.entries.RemoveOldest()
	}
}
