package scope_test

import (
	"testing"

	"github.com/forage/forage/crawler/scope"
)

func TestANameCoversTheHostsUnderIt(t *testing.T) {
	for _, c := range []struct {
		name, host string
		want       bool
	}{
		{"cs.a.edu", "cs.a.edu", true},
		{"cs.a.edu", "www.cs.a.edu:8080", true},
		{"a.edu", "cs.a.edu.", true},
		{"cs.a.edu", "physics.a.edu", false},
		{"cs.a.edu", "a.edu", false},
		{"cs.a.edu:8080", "cs.a.edu:8080", true},
		{"cs.a.edu:8080", "cs.a.edu:80", false},
		{"cs.a.edu:8080", "cs.a.edu", false},
		{"[::1]", "[::1]:8080", true},
		{"[::1]", "[::1]", true},
	} {
		if got := scope.Covers(c.name, c.host); got != c.want {
			t.Errorf("Covers(%q, %q) = %v", c.name, c.host, got)
		}
	}
}
