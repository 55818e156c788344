package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// isURL tells a URL from a path among INPUTs. It wants the scheme, so that a mistyped file name goes to no name server.
func isURL(input string) bool {
	scheme, _, ok := strings.Cut(input, "://")
	return ok && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// addURL adds a page that Options.Fetch has yet to get.
func (in *Input) addURL(typed string) error {
	url, err := extract.Normalize(typed)
	if err != nil {
		return err
	}
	if in.options.Fetch == nil {
		return fmt.Errorf("%s is a URL, and this command reads files; crawl it, and name the crawl's folder", url)
	}
	in.urls = append(in.urls, typed)
	in.addSource(url, func(ctx context.Context, emit func(item)) error {
		it, err := fetchedPage(ctx, in.fetched, url)
		if err != nil {
			return fmt.Errorf("%s: %w", url, err)
		}
		if it.url != url {
			emit(item{url: url, redirect: it.url})
		}
		emit(it)
		return nil
	})
	return nil
}

// fetch gets the URLs before the first pass, all at once so that their hosts are paced.
func (in *Input) fetch(ctx context.Context) (err error) {
	if len(in.urls) == 0 {
		return nil
	}
	if in.fetched, err = in.options.Fetch(ctx, in.urls); err == nil {
		in.urls, in.closers = nil, append(in.closers, in.fetched.Close)
	}
	return err
}

// fetchedPage follows a URL's redirects to its page, or says why there is none.
func fetchedPage(ctx context.Context, records store.Records, url string) (item, error) {
	ends, err := store.Follow(ctx, records, url)
	if err != nil {
		return item{}, err
	}
	switch link := ends[0]; {
	case link.Seq != 0:
		pages, err := records.Pages(ctx, []store.ID{link.ID}, store.WithResponse)
		if err != nil {
			return item{}, err
		}
		it := storedItem(pages[0])
		it.Depth, it.DuplicateOf = nil, "" // they would only tell in which order the URLs were fetched
		return it, nil
	case link.State == store.Redirected:
		return item{}, errors.New("it redirects in a loop")
	case link.Reason.Kind == "":
		return item{}, whyQueued(ctx, records, link.URL)
	default:
		return item{}, notFetched(link.Reason)
	}
}

func whyQueued(ctx context.Context, records store.Records, url string) error {
	paces, err := records.Paces(ctx, []string{extract.Host(url)})
	if err != nil {
		return err
	}
	return notFetched(paces[0].Trouble)
}

func notFetched(reason store.Reason) error {
	if reason.Detail == "" || strings.Contains(reason.Detail, strings.TrimPrefix(reason.Kind, "HTTP ")) {
		return errors.New(cmp.Or(reason.Detail, reason.Kind, "its host did not answer in time"))
	}
	return fmt.Errorf("%s: %s", reason.Kind, reason.Detail)
}
