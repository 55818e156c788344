package policy

import "github.com/forage/forage/store"

// Recent remembers the last scores of links, in a fixed room. It is not safe for concurrent use.
type Recent [1 << 15]struct {
	id      store.ID
	inLinks int32
	model   int32
	score   float32
}

// Reuse gives a link its last score, if the same model gave that and the link has not doubled its in-links
// since. On a site whose pages all link to each other, most of a commit's links have gained only one.
func (r *Recent) Reuse(link *store.Link, p *Policy) bool {
	last := &r[uint64(link.ID)%uint64(len(r))]
	if last.id != link.ID || int(last.model) != p.Model.Version() || link.InLinks >= 2*int(last.inLinks) || link.Given > 0 {
		return false
	}
	p.scoreBy(link, func(*store.Link) float32 { return last.score })
	return true
}

// Note records the score that a policy has just given a link.
func (r *Recent) Note(link *store.Link, p *Policy) {
	if link.Score <= 1 {
		last := &r[uint64(link.ID)%uint64(len(r))]
		last.id, last.score = link.ID, link.Score
		last.inLinks, last.model = int32(link.InLinks), int32(p.Model.Version())
	}
}
