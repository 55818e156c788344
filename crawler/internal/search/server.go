// Package search finds pages to start from, and more when a crawl runs short, by asking a SearXNG server.
//
// A Server answers one query. A crawl's Log holds those that it has made, and chooses the next.
package search

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/extract"
)

const (
	maxResults = 200 // of one answer; SearXNG gives a few dozen
	maxText    = 500 // bytes of a title or a snippet
)

// ErrBadAddress never quotes the address, which may hold a password.
var ErrBadAddress = errors.New("give the server's address, such as http://localhost:8888")

// A Server is a SearXNG instance with its JSON API turned on. It takes one query at a time.
type Server struct {
	endpoint *url.URL
	client   *fetch.Client
	engines  map[string]bool // that have given results
}

// A Result is one page that a server found.
type Result struct {
	URL     string `json:"url"` // normalised
	Title   string `json:"title"`
	Snippet string `json:"content"`
}

// An Error says why a query got no answer.
type Error struct {
	Cause      string
	Passing    bool // a later query may succeed
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Cause }

// New makes no request. The address may hold a login, and parameters for every query, such as ?language=de. A server at
// a private address is asked directly, and any other as the crawl's pages are.
func New(address string, o fetch.Options) (*Server, error) {
	typed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil, ErrBadAddress
	}
	normal, err := extract.Resolve("", typed.String())
	if err != nil {
		return nil, ErrBadAddress
	}
	endpoint, err := url.Parse(normal)
	if err != nil {
		return nil, ErrBadAddress
	}
	endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), "/search") + "/search"

	// The crawl's own secrets are for the sites that it crawls. Requests are not logged, since their URLs may hold a token.
	own := fetch.Options{UserAgent: o.UserAgent, Contact: o.Contact, Workers: 1}
	if !fetch.IsPrivate(normal) {
		own.Proxy, own.Transport = o.Proxy, o.Transport
	}
	if user := typed.User; user != nil {
		password, _ := user.Password()
		login := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		own.Headers = []fetch.Header{{Host: endpoint.Host, Name: "Authorization", Value: "Basic " + login}}
	}
	client, err := fetch.New(own)
	if err != nil {
		return nil, err
	}
	client.Trust(normal)
	return &Server{endpoint, client, map[string]bool{}}, nil
}

// plainParameters only say how to search. Any other may be a secret, as tokens and preferences are.
var plainParameters = []string{
	"q", "format", "pageno", "language", "categories", "engines", "enabled_engines", "disabled_engines", "time_range", "safesearch", "timeout_limit",
}

// WithoutSecrets gives an address from its host on, less its parameters if one of them may be a secret. It reports
// whether there was a login or such a parameter.
func WithoutSecrets(address string) (rest string, had bool) {
	rest, query, _ := strings.Cut(address, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(parameter, "=")
		had = had || name != "" && !slices.Contains(plainParameters, name)
	}
	if !had {
		rest = address
	}
	if at := strings.LastIndexByte(address, '@'); at >= 0 {
		return rest[min(at+1, len(rest)):], true
	}
	if _, fromHost, ok := strings.Cut(rest, "://"); ok {
		rest = fromHost
	}
	return rest, had
}

// Close drops the connection.
func (s *Server) Close() { s.client.Close() }

// Ask gives one page of a query's results, best first. The error is ctx's own if ctx ended, and otherwise an *Error.
func (s *Server) Ask(ctx context.Context, q Query) ([]Result, error) {
	request := *s.endpoint
	parameters := request.Query()
	parameters.Set("q", q.Text)
	parameters.Set("pageno", strconv.Itoa(q.Page))
	parameters.Set("format", "json")
	request.RawQuery = parameters.Encode()

	response, err := s.client.Get(ctx, fetch.Request{URL: request.String(), Kind: fetch.Data})
	failure, failed := errors.AsType[*fetch.Error](err)
	switch {
	case failed && failure.Kind == fetch.KindTimeout:
		return nil, &Error{Cause: "it did not answer in time", Passing: true}
	case failed:
		return nil, &Error{Cause: "it cannot be reached (" + failure.Error() + ")", Passing: failure.Passing}
	case err != nil:
		return nil, err
	case response.Status != http.StatusOK:
		return nil, refusal(&response)
	}
	return s.readResults(response.Body)
}

const turnOnJSON = `add json to "formats" under "search" in its settings.yml`

func refusal(r *fetch.Response) *Error {
	e := &Error{Cause: fmt.Sprintf("it answered %d %s", r.Status, http.StatusText(r.Status)), RetryAfter: r.RetryAfter}
	switch status := r.Status; {
	case status == http.StatusTooManyRequests:
		e.Cause, e.Passing = "it limits the rate of queries (429); on a server of your own, turn its limiter off", true
	case status == http.StatusForbidden:
		e.Cause = "it has JSON turned off (403); " + turnOnJSON
	case status == http.StatusUnauthorized:
		e.Cause += "; give a login as USER:PASSWORD@ before its host"
	case status == http.StatusNotFound:
		e.Cause += "; is this the address of a SearXNG server?"
	case r.Location != "":
		address, _, _ := strings.Cut(r.Location, "?")
		e.Cause = "it redirects to " + address + "; if it has moved, give its new address"
	default:
		var said struct{ Error string }
		if json.Unmarshal(r.Body, &said) == nil && said.Error != "" {
			e.Cause += ": " + clip(said.Error)
		}
		e.Passing = status >= http.StatusInternalServerError
	}
	return e
}

func (s *Server) readResults(body []byte) ([]Result, error) {
	var answer struct {
		Results []struct {
			Result
			Engines []string `json:"engines"`
		} `json:"results"`
		Unresponsive [][]string `json:"unresponsive_engines"` // each a name and a cause
	}
	err := json.Unmarshal(body, &answer)
	// One engine's odd field must not cost the results of the rest.
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !odd || answer.Results == nil {
		return nil, &Error{Cause: "its answer is not SearXNG's JSON; check the address, and " + turnOnJSON}
	}
	var results []Result
	for _, r := range answer.Results[:min(len(answer.Results), maxResults)] {
		if url, err := extract.Resolve("", r.URL); err == nil {
			results = append(results, Result{url, clip(r.Title), clip(r.Snippet)})
		}
		for _, engine := range r.Engines {
			s.engines[engine] = true
		}
	}
	if len(results) > 0 || len(answer.Unresponsive) == 0 {
		return results, nil
	}
	// Most servers have some engine suspended, for days on end. The answer does not say which others were asked.
	working := maps.Clone(s.engines)
	var causes []string
	for _, engine := range answer.Unresponsive {
		if len(engine) > 0 {
			delete(working, engine[0])
		}
		causes = append(causes, strings.Join(engine, ": "))
	}
	if len(working) > 0 {
		return nil, nil
	}
	return nil, &Error{Cause: enginesFailed + " (" + clip(strings.Join(causes, "; ")) + ")", Passing: true}
}

// enginesFailed opens the cause of a query that may simply have no results.
const enginesFailed = "it found nothing, and some of its engines failed"

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxText)], "")
}
