package cache

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestACacheKeepsTheLatestValuesWithinItsRoom(t *testing.T) {
	const room = 10
	rapid.Check(t, func(t *rapid.T) {
		c, sizes := New[int, int](room), map[int]int{}
		for _, key := range rapid.SliceOf(rapid.IntRange(0, 7)).Draw(t, "keys") {
			sizes[key] = rapid.IntRange(1, room+2).Draw(t, "size")
			c.Put(key, sizes[key], sizes[key], time.Now().Add(time.Hour))
			if _, kept := c.Get(key); kept != (sizes[key] <= room) {
				t.Fatalf("a value of size %d was kept: %v", sizes[key], kept)
			}
			used := 0
			for key := range 8 {
				size, kept := c.Get(key)
				if kept && size != sizes[key] {
					t.Fatalf("key %d has %d, want %d", key, size, sizes[key])
				}
				used += size
			}
			if used > room || used != room-c.room {
				t.Fatalf("it holds %d, and has room for %d more", used, c.room)
			}
		}
	})
}

func TestValuesExpireAndAreForgotten(t *testing.T) {
	c := New[string, bool](10)
	c.Put("expired", true, 1, time.Now().Add(-time.Second))
	c.Put("forgotten", true, 1, time.Now().Add(time.Hour))
	c.Forget("forgotten")
	for _, key := range []string{"expired", "forgotten"} {
		if _, kept := c.Get(key); kept {
			t.Errorf("the %s value is kept", key)
		}
	}
}
