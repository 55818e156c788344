package crawler

import (
	"github.com/forage/forage/crawler/internal/frontier"
	"github.com/forage/forage/crawler/internal/visit"
)

// Shared is what runs that ask the same web have in common: each host's pace, back-off and robots.txt. Give one to all
// the runs of a program, and a site sees them as one crawler. It is safe for concurrent use.
type Shared struct {
	pacer   frontier.Pacer
	permits *visit.Permits
}

// NewShared knows nothing of any host yet.
func NewShared() *Shared { return &Shared{permits: visit.NewPermits()} }
