package crawler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler/robots"
	"github.com/forage/forage/store"
)

func TestRobotsCacheExpiresAndIsBounded(t *testing.T) {
	cache, now := newRobotsCache(), time.Now()
	long := robots.Parse([]byte("User-agent: *\nDisallow: /" + strings.Repeat("a", 2000)))
	origin := func(n int) string { return fmt.Sprintf("http://s%d.test", n) }
	const hosts = 30_000
	for n := range hosts {
		cache.add(&job{visit: store.Visit{URL: origin(n) + "/page"}, rules: long, endedAt: now}, false)
	}
	if cache.get(origin(0), now) != nil || cache.size > robotsMemory {
		t.Errorf("the cache has grown to %d bytes", cache.size)
	}
	if last := origin(hosts - 1); cache.get(last, now.Add(23*time.Hour)) == nil || cache.get(last, now.Add(25*time.Hour)) != nil {
		t.Error("rules should last a day")
	}
}
