package visit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler/internal/robots"
)

func TestRobotsCacheExpiresAndIsBounded(t *testing.T) {
	cache, now := NewPermits(), time.Now()
	long := robots.Parse([]byte("User-agent: *\nDisallow: /" + strings.Repeat("a", 2000)))
	origin := func(n int) string { return fmt.Sprintf("http://s%d.test", n) }
	const hosts = 30_000
	for n := range hosts {
		cache.add(&Permit{origin: origin(n), Rules: long, expires: now.Add(RobotsLife)})
	}
	if cache.Get(origin(0), now).Rules != nil || cache.size > robotsMemory {
		t.Errorf("the cache has grown to %d bytes", cache.size)
	}
	if last := origin(hosts - 1); cache.Get(last, now.Add(23*time.Hour)).Rules == nil || cache.Get(last, now.Add(25*time.Hour)).Rules != nil {
		t.Error("rules should last a day")
	}
}
