package store

import (
	"context"
	"slices"
)

// Follow gives, for each URL, the link at the end of its known redirects. One that the store does not know is Unknown,
// with its ID and URL. One that is still Redirected leads round in a loop.
func Follow(ctx context.Context, records Records, urls ...string) ([]Link, error) {
	ends := make([]Link, len(urls))
	moving := make([]*Link, len(urls))
	for i, url := range urls {
		ends[i].Target = url
		moving[i] = &ends[i]
	}
	for hop := 0; hop < maxChain && len(moving) > 0; hop++ {
		ids := make([]ID, len(moving))
		for i, end := range moving {
			ids[i] = IDOf(end.Target)
		}
		links, err := records.Links(ctx, ids)
		if err != nil {
			return nil, err
		}
		for i, end := range moving {
			if links[i].State == Unknown {
				links[i].ID, links[i].URL = ids[i], end.Target
			}
			*end = links[i]
		}
		moving = slices.DeleteFunc(moving, func(l *Link) bool { return l.State != Redirected })
	}
	return ends, nil
}
