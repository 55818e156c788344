package crawler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler/robots"
)

func TestRobotsCacheExpiresAndIsBounded(t *testing.T) {
	cache, now := newRobotsCache(), time.Now()
	long := robots.Parse([]byte("User-agent: *\nDisallow: /" + strings.Repeat("a", 2000)))
	origin := func(n int) string { return fmt.Sprintf("http://s%d.test", n) }
	const hosts = 30_000
	for n := range hosts {
		cache.add(&permit{origin: origin(n), rules: long, expires: now.Add(robotsLife)})
	}
	if cache.get(origin(0), now).rules != nil || cache.size > robotsMemory {
		t.Errorf("the cache has grown to %d bytes", cache.size)
	}
	if last := origin(hosts - 1); cache.get(last, now.Add(23*time.Hour)).rules == nil || cache.get(last, now.Add(25*time.Hour)).rules != nil {
		t.Error("rules should last a day")
	}
}
