package fetch

import (
	"time"

	"github.com/forage/forage/extract/readers"
)

// The limits of one request.
const (
	// maxPageBytes bounds a page's body, both as sent and decompressed.
	maxPageBytes = readers.MaxPageBytes
	// maxRobotsBytes is how much of a robots.txt is read. RFC 9309 asks for 500 KiB.
	maxRobotsBytes = 512 << 10
	// maxSitemapBytes is the sitemap protocol's own limit. No other document may be larger.
	maxSitemapBytes = 50 << 20

	maxErrorBytes  = 64 << 10
	maxHeaderBytes = 256 << 10

	connectTimeout = 10 * time.Second
	requestTimeout = 30 * time.Second
	largeTimeout   = 2 * time.Minute // for a document that may be larger than a page
	// A body that has been silent this long at its deadline has stalled, which
	// may pass. Any other is trickling, and would do so again.
	stallTime = 10 * time.Second
	// maxRetryAfter only keeps the arithmetic from overflowing.
	maxRetryAfter = 365 * 24 * time.Hour
)

// The limits of a client.
const (
	maxConnections = 2048 // kept for reuse
	idleTimeout    = 60 * time.Second
	maxUnreadBytes = 1 << 20 // that an HTTP/2 server may send ahead, and so that a file which is turned down may cost
	maxSessions    = 8192    // of TLS, to resume
	maxNames       = 16384
	nameLifetime   = 5 * time.Minute // The system's resolver does not tell an answer's own.
	maxAddresses   = 6               // tried for one connection
	headStart      = 300 * time.Millisecond

	maxCookieSites     = 4096
	maxSiteCookies     = 64
	maxSiteCookieBytes = 8000 // nginx and Apache refuse every request with a longer Cookie header
	maxCookieBytes     = 5000
	maxCookieSeconds   = 400 * 24 * 60 * 60 // as browsers cap it
	// A site's first few cookies are the last to be evicted, unless they are large.
	earlyCookies  = 8
	maxEarlyBytes = (maxSiteCookieBytes - maxCookieBytes) / 2
)

// The limits of rendering.
const (
	maxTabs = 4
	// A page is taken as it stands after half this time, and given up after all of it.
	renderTimeout = 30 * time.Second
	// A page is done when it has neither changed nor asked for anything for one
	// step. An empty or ever-changing one is given until maxQuiet.
	settleStep = 200 * time.Millisecond
	maxQuiet   = 3 * time.Second

	// A page that changes a cookie and reloads is asked for again only if it has less text than this.
	maxNotice = 400

	maxPageRequests   = 300
	maxTabRequests    = 4 // at once
	maxPageTotalBytes = 64 << 20
	maxPostBytes      = 1 << 20

	maxScriptBytes = 64 << 20
	scriptOverhead = 1 << 10 // of a cached script, beside its URL, header and body
	scriptLifetime = 10 * time.Minute
)

func (k Kind) timeLimit() time.Duration {
	if k == Sitemap {
		return largeTimeout
	}
	return requestTimeout
}

func (k Kind) byteLimit() int64 {
	switch k {
	case Robots:
		return maxRobotsBytes
	case Sitemap, Page: // A page's is lowered once its type is known.
		return maxSitemapBytes
	default:
		return maxPageBytes
	}
}
