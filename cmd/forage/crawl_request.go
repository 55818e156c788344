package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

// crawlRequest is what one crawl command asks for: its settings, and what their files hold.
type crawlRequest struct {
	*configs.Crawl
	input corpus.Options // how --examples are read

	seeds   []string       // normalised, so without credentials
	logins  []fetch.Header // the credentials that the seeds were typed with
	headers []fetch.Header // Host is empty where the seeds' host is meant
	cookies []fetch.Cookie
	labels  []corpus.Labelled
	model   []byte

	dropsHeaders bool // --header "" was given, to go on without the secrets of earlier runs
}

// readRequest reads all that can be read without the crawl. The error names every mistake.
func readRequest(settings *configs.Crawl, stdin io.Reader) (*crawlRequest, error) {
	if err := settings.Load(); err != nil {
		return nil, err
	}
	r := &crawlRequest{Crawl: settings, input: corpus.Options{OpenCrawl: openCrawlInput, Stdin: stdin}}
	return r, errors.Join(r.Validate(), r.readSeeds(stdin), r.readLabels(), r.readModel(), r.readHeaders(), r.readCookies())
}

func (r *crawlRequest) readSeeds(stdin io.Reader) error {
	var faults []error
	for _, typed := range r.Seeds {
		if err := r.addSeedArgument(typed); err != nil {
			faults = append(faults, fmt.Errorf("seed %q: %w", typed, err))
		}
	}
	listed, err := readSeedsFile(r.SeedsFile, stdin)
	for _, typed := range listed {
		faults = append(faults, r.addSeed(typed))
	}
	r.seeds = distinctURLs(r.seeds)
	return errors.Join(append(faults, err)...)
}

// addSeedArgument catches the slips that would otherwise have a file's name, or part of a flag's value, crawled.
func (r *crawlRequest) addSeedArgument(typed string) error {
	if !strings.Contains(typed, "://") {
		if info, err := os.Stat(typed); err == nil && !info.IsDir() {
			return errors.New("this is a file; give a list of URLs with --seeds, and repeat --examples or --replay before each file")
		}
		if _, port, err := net.SplitHostPort(typed); err == nil && r.UI == configs.DefaultUI && strings.Trim(port, "0123456789") == "" {
			return fmt.Errorf("write --ui=%s if this is the dashboard's address, or put https:// before it if it is a seed", typed)
		}
		if corpus.IsBareWord(typed) {
			return errors.New(`not a URL such as https://example.org; a value of several words needs quotes, as in --topic "bees honey"`)
		}
	}
	return r.addSeed(typed)
}

func (r *crawlRequest) addSeed(typed string) error {
	seed, err := extract.ParseSeed(typed)
	if err != nil {
		return err
	}
	r.seeds = append(r.seeds, seed)
	if login := basicLogin(typed); login != "" {
		r.logins = append(r.logins, fetch.Header{Host: extract.Host(seed), Name: "Authorization", Value: login})
	}
	return nil
}

// basicLogin gives the Authorization value for the credentials in a URL, or "" if it has none.
func basicLogin(typed string) string {
	if !strings.Contains(typed, "@") {
		return ""
	}
	if !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	parsed, err := whatwg.Parse(typed)
	if err != nil || parsed.Username()+parsed.Password() == "" {
		return ""
	}
	login := parsed.Username() + ":" + parsed.Password()
	if plain, err := url.PathUnescape(login); err == nil {
		login = plain
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(login))
}

func readSeedsFile(path string, stdin io.Reader) ([]string, error) {
	switch {
	case path == "":
		return nil, nil
	case path == "-":
		return corpus.ReadSeeds(stdin, "standard input")
	case strings.Contains(path, "://"):
		return nil, errors.New("--seeds takes a file of URLs; give a single URL with no flag before it")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError("--seeds", path, err)
	}
	defer file.Close()
	return corpus.ReadSeeds(file, path)
}

func distinctURLs(urls []string) []string {
	var distinct []string
	seen := map[string]bool{}
	for _, url := range urls {
		if key := extract.Key(url); !seen[key] {
			seen[key] = true
			distinct = append(distinct, url)
		}
	}
	return distinct
}

func (r *crawlRequest) readLabels() (err error) {
	if r.Labels != "" {
		r.labels, err = corpus.ReadLabels(r.Labels)
	}
	return err
}

func (r *crawlRequest) readModel() error {
	if r.Model == "" {
		return nil
	}
	model, err := classify.Load(r.Model)
	if err == nil {
		r.model, err = model.MarshalBinary()
	}
	return err
}

func (r *crawlRequest) readHeaders() error {
	r.dropsHeaders = r.Given("header") && len(r.Headers) == 0
	for _, typed := range r.Headers {
		header, err := fetch.ParseHeader(typed)
		if err != nil {
			return fmt.Errorf("--header: %w", err)
		}
		r.headers = append(r.headers, header)
	}
	return nil
}

func (r *crawlRequest) readCookies() error {
	if r.Cookies == "" {
		return nil
	}
	if _, err := os.Stat(r.Cookies); err != nil && strings.Contains(r.Cookies, "=") {
		return errors.New(`--cookies takes a cookies.txt file; send one cookie with --header "Cookie: name=value"`)
	}
	file, err := os.Open(r.Cookies)
	if err == nil {
		defer file.Close()
		r.cookies, err = fetch.ReadCookies(file)
	}
	return fileError("--cookies", r.Cookies, err)
}

// fileError puts a flag and its file before each line of err, in place of the system call's name.
func fileError(flag, path string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	place := flag + " " + path + ": "
	return errors.New(place + strings.ReplaceAll(err.Error(), "\n", "\n"+place))
}
