// Package judge has a language model teach a crawl: it labels the pages that Teach would ask the user about, and the
// crawl's own classifier does the rest.
//
// The judge works through a crawl's records alone. It reads stored pages with their verdicts, and writes labels, which
// the learner weighs less than the user's. Nothing that a judge does or fails to do stops a crawl.
package judge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/forage/forage/crawler/judge/internal/chat"
	"github.com/forage/forage/crawler/learn"
)

const (
	// DefaultBudget is the Budget of Options that set none.
	DefaultBudget = 200
	// MaxBudget bounds the ledger, which is one value. A classifier gains little after the first thousand labels.
	MaxBudget = 10_000
)

// ErrNoURL means that a judge was named, but not where to find it.
var ErrNoURL = errors.New("the judge needs the URL of an OpenAI-compatible API")

// Options name a judge. With no Model there is none.
type Options struct {
	Model  string `json:",omitempty"`
	URL    string `json:",omitempty"` // of an OpenAI-compatible API, such as http://localhost:11434/v1
	Budget int    `json:",omitempty"` // pages that it may read, over all runs

	// KeyDigest tells the key that URL was given from another, and cannot be turned back into it. See UseKey.
	KeyDigest string `json:",omitempty"`
	withheld  bool

	// Answers names a folder that keeps the replies, for pages that have no crawl to keep them. It must exist.
	Answers string `json:"-"`

	Key       string            `json:"-"`
	Transport http.RoundTripper `json:"-"` // in the network's place
}

// UseKey takes a key from the environment. That key is for the URL which the user has just named, or else for that of
// the environment. A URL that was only saved with the crawl gets it if nothing shows that it is another provider's.
func (o *Options) UseKey(key, environmentURL string, justNamed bool) {
	const digestBytes = 4
	o.URL = cmp.Or(o.URL, environmentURL)
	key = strings.TrimSpace(key)
	sum := sha256.Sum256([]byte(originOf(o.URL) + " " + key))
	digest := hex.EncodeToString(sum[:digestBytes])
	switch {
	case justNamed:
		o.withheld = false
	case environmentURL != "":
		o.withheld = originOf(environmentURL) != originOf(o.URL)
	default:
		o.withheld = o.KeyDigest != "" && o.KeyDigest != digest
	}
	o.Key = ""
	if !o.withheld {
		o.Key = key
		o.KeyDigest = digest
	}
	o.withheld = o.withheld && key != ""
}

func originOf(address string) string {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Scheme + "://" + u.Host)
}

// Judge is a language model that can be asked. It is safe for concurrent use.
type Judge struct {
	url, model string
	answers    string
	budget     int
	withheld   bool // a key, as another provider's
	client     *chat.Client
}

// New checks the options, with no request. Close the judge when done.
func New(o Options) (*Judge, error) {
	switch {
	case o.URL == "":
		return nil, ErrNoURL
	case o.Budget < 0 || o.Budget > MaxBudget:
		return nil, fmt.Errorf("the judge's budget must be from 1 to %d pages", MaxBudget)
	}
	client, err := chat.New(o.URL, o.Model, o.Key, o.Transport)
	if err != nil {
		return nil, err
	}
	return &Judge{url: o.URL, model: o.Model, answers: o.Answers, budget: cmp.Or(o.Budget, DefaultBudget), withheld: o.withheld, client: client}, nil
}

// Budget is how many pages the judge may read.
func (j *Judge) Budget() int { return j.budget }

// Close drops the judge's connections.
func (j *Judge) Close() { j.client.Close() }

// Greet makes a request about no page. Its error is a wrong key, model or URL. A judge that is only down or slow may
// recover while the crawl runs, so that gives a warning.
func (j *Judge) Greet(ctx context.Context) (warning string, err error) {
	const patience = 20 * time.Second
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err = j.client.Ask(brief, chat.Request{
		System: `This is a test of the connection. Reply {"reason": "A test.", "label": "other"}.`,
		User:   "There is no page.",
		Schema: schemaOf([]string{learn.Other}),
	})
	failed, ok := errors.AsType[*chat.Error](err)
	switch {
	case err == nil || ctx.Err() != nil:
		return "", ctx.Err()
	case !ok:
		return fmt.Sprintf("the judge has not replied in %s; it will be asked all the same", patience), nil
	case failed.Cause == chat.WrongKey && j.withheld:
		return "", fmt.Errorf("%s, the judge that was saved with the crawl, needs a key. OPENAI_API_KEY was not sent to it, "+
			"since the key or OPENAI_BASE_URL has changed. Give --judge-url with the URL that the key is for", j.url)
	case failed.Cause == chat.Flagged, failed.Cause == chat.Unfinished:
		return err.Error() + "; it will be asked all the same", nil
	case failed.Cause.Lasting() || failed.Cause == chat.Refused:
		return "", err
	}
	return err.Error() + "; it will be tried again", nil
}
