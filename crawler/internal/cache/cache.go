// Package cache remembers things in bounded memory. What was used longest ago is forgotten first.
package cache

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// LRU returns a map of at most size entries, which is not safe for concurrent use.
func LRU[K comparable, V any](size int) *simplelru.LRU[K, V] {
	lru, _ := simplelru.NewLRU[K, V](size, nil) // fails only for a size under 1
	return lru
}

// A Cache keeps values until they expire or its room runs out. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[K, entry[V]]
	room    int
}

type entry[V any] struct {
	value   V
	size    int
	expires time.Time
}

// New returns a Cache for values whose sizes add up to at most room.
func New[K comparable, V any](room int) *Cache[K, V] {
	return &Cache[K, V]{entries: LRU[K, entry[V]](math.MaxInt), room: room}
}

// Get gives a key's value, or else the zero value.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries.Get(key); ok && time.Now().Before(e.expires) {
		return e.value, true
	}
	return value, false
}

// Put sets a key's value.
func (c *Cache[K, V]) Put(key K, value V, size int, expires time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, _ := c.entries.Peek(key)
	c.entries.Add(key, entry[V]{value, size, expires})
	c.room += old.size - size
	for c.room < 0 {
		_, oldest, _ := c.entries.RemoveOldest()
		c.room += oldest.size
	}
}

// Forget has a key's value expire now.
func (c *Cache[K, V]) Forget(key K) {
	var none V
	c.Put(key, none, 1, time.Time{})
}
