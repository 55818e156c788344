package control

import (
	"context"
	"fmt"
	"strings"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// ParseURLs reads URLs as users type them. Its InputError names a bad one by its place, since it may hold a password.
func ParseURLs(typed []string) ([]string, error) {
	urls := make([]string, len(typed))
	for i, text := range typed {
		var err error
		if urls[i], err = corpus.ParseURL(text); err != nil {
			if len(typed) > 1 {
				err = fmt.Errorf("URL %d of %d: %w", i+1, len(typed), err)
			}
			return nil, InputError{err}
		}
	}
	return urls, nil
}

// Find reads URLs as users type them, and gives the links at the end of their redirects. One with no scheme is over
// http if the crawl met it so.
func Find(ctx context.Context, records store.Records, typed ...string) ([]store.Link, error) {
	urls, err := ParseURLs(typed)
	if err != nil {
		return nil, err
	}
	var bare []int
	for i, text := range typed {
		if plain, ok := overHTTP(text); ok {
			bare, urls = append(bare, i), append(urls, plain)
		}
	}
	links, err := store.Follow(ctx, records, urls...)
	if err != nil {
		return nil, err
	}
	for n, i := range bare {
		secure, plain := links[i], links[len(typed)+n]
		if secure.Seq == 0 && plain.Seq != 0 || secure.State == store.Unknown && plain.State != store.Unknown {
			links[i] = plain
		}
	}
	return links[:len(typed)], nil
}

// overHTTP gives the http URL that the user may have meant if they typed no scheme.
func overHTTP(typed string) (url string, ok bool) {
	if strings.Contains(typed, "://") {
		return "", false
	}
	url, err := extract.Normalize("http://" + typed)
	return url, err == nil
}

// ParseSite reads a site, a host or a URL on one. With www. before it, a site is still the whole site.
func ParseSite(typed string) (string, error) {
	url, err := extract.ParseSeed(typed)
	if err != nil {
		return "", InputErrorf("give a site such as example.org: %w", err)
	}
	host := extract.Host(url)
	if site := extract.Site(host); strings.TrimPrefix(host, "www.") == site {
		return site, nil
	}
	return host, nil
}

// SiteOf gives the registrable domain of a URL.
func SiteOf(url string) string { return extract.Site(extract.Host(url)) }
