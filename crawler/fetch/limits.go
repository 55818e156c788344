package fetch

import "time"

// The limits of one request.
const (
	// MaxPageBytes bounds a page's body, both as sent and decompressed.
	MaxPageBytes = 16 << 20
	// MaxRobotsBytes is how much of a robots.txt is read. RFC 9309 asks for 500 KiB.
	MaxRobotsBytes = 512 << 10
	// MaxSitemapBytes is the sitemap protocol's own limit.
	MaxSitemapBytes = 50 << 20

	maxErrorBytes  = 64 << 10
	maxHeaderBytes = 256 << 10

	connectTimeout = 10 * time.Second
	requestTimeout = 30 * time.Second
	sitemapTimeout = 60 * time.Second
	// A body that has been silent this long at its deadline has stalled, which
	// may pass. Any other is trickling, and would do so again.
	stallTime = 10 * time.Second
	// maxRetryAfter only keeps the arithmetic from overflowing.
	maxRetryAfter = 365 * 24 * time.Hour
)

// The limits of a client.
const (
	idlePerWorker = 8
	idleTimeout   = 30 * time.Second

	maxCookieSites      = 4096
	maxSiteCookies      = 64
	maxSiteCookieBytes  = 8000 // nginx and Apache refuse every request with a longer Cookie header
	maxCookieBytes      = 5000
	maxLoginCookieBytes = 16 << 10 // for a site that the user gave cookies for, where starting afresh may end the session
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

	maxPageRequests   = 300
	maxTabRequests    = 4 // at once
	maxPageTotalBytes = 64 << 20
	maxPostBytes      = 1 << 20

	maxScripts     = 2048
	maxScriptBytes = 64 << 20
	scriptLifetime = 10 * time.Minute
)

func (k Kind) timeLimit() time.Duration {
	if k == Sitemap {
		return sitemapTimeout
	}
	return requestTimeout
}

func (k Kind) byteLimit() int64 {
	switch k {
	case Robots:
		return MaxRobotsBytes
	case Sitemap:
		return MaxSitemapBytes
	default:
		return MaxPageBytes
	}
}
