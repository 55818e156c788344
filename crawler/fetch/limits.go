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
	maxCodings     = 3
	maxZstdWindow  = 8 << 20 // RFC 9659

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

	maxCookieSites     = 4096
	maxSiteCookies     = 64
	maxSiteCookieBytes = 16 << 10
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
