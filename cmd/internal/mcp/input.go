package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

// maxURLs is the most that one call may give.
const maxURLs = 1000

// A name is in lower case, so that it is one crawl on every file system.
var isName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`).MatchString

// crawlName is the argument that most tools have.
type crawlName struct {
	Crawl string `json:"crawl" jsonschema:"the crawl's name: up to 64 lower-case letters, digits, - and _"`
}

// locate gives a crawl's folder, which need not exist.
func (s *server) locate(name string) (control.Location, error) {
	if !isName(name) || !filepath.IsLocal(name) {
		return control.Location{}, fmt.Errorf("%.80q is no name for a crawl: use up to 64 lower-case letters, digits, - and _", name)
	}
	dir := filepath.Join(s.Root, name)
	info, err := os.Lstat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return control.Location{}, err
	case !info.IsDir():
		return control.Location{}, fmt.Errorf("%s is a file or a link, not a crawl's folder: choose another name", name)
	}
	return control.Location{Dir: dir}, nil
}

// query opens a crawl for one call, whether or not it is running.
func query[Out any](ctx context.Context, s *server, name string, ask func(*inspect.Service) (Out, error)) (out Out, err error) {
	at, err := s.locate(name)
	if err != nil {
		return out, err
	}
	records, err := control.Open(ctx, at)
	if errors.Is(err, store.ErrNoCrawl) {
		return out, fmt.Errorf("there is no crawl named %s: list_crawls gives the names", name)
	}
	if err != nil {
		return out, err
	}
	defer func() { err = errors.Join(err, records.Close()) }()
	return ask(inspect.New(records))
}

// checkURLs normalises URLs, and refuses at once those that are private by their spelling. The guard refuses the rest
// when they are fetched.
func (s *server) checkURLs(typed []string) ([]string, error) {
	if len(typed) > maxURLs {
		return nil, fmt.Errorf("give at most %d URLs in one call, not %d", maxURLs, len(typed))
	}
	urls, err := control.ParseURLs(typed)
	if err != nil {
		return nil, err
	}
	var spec session.Spec
	if err := s.describe(&spec); err != nil {
		return nil, err
	}
	client, err := fetch.New(spec.Fetch)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	for _, url := range urls {
		if client.Refuses(url) {
			return nil, fmt.Errorf("%s is on this machine or a private network, and the server was not started with --allow-private", url)
		}
	}
	return urls, nil
}

// bounded checks an optional number. Zero stands for its default.
func bounded(name string, value, preset, most int) (int, error) {
	if value < 0 || value > most {
		return 0, fmt.Errorf("%s is %d: give 0 to %d", name, value, most)
	}
	return cmp.Or(value, preset), nil
}
