package crawler

import "testing"

// RationSitemaps lowers the limits on sitemaps for one test, which then needs fewer links to reach them.
func RationSitemaps(t *testing.T, links, sitemaps int) {
	oldLinks, oldSitemaps := floodedAt, satedAt
	t.Cleanup(func() { floodedAt, satedAt = oldLinks, oldSitemaps })
	floodedAt, satedAt = links, sitemaps
}
