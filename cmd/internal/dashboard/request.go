package dashboard

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/configs"
)

// The limits of a request.
const (
	mostBytes = 1 << 20
	mostRows  = 1000
	mostSeeds = 200
	mostPages = math.MaxInt32
)

// requestError is a request that cannot be read. Its status is 400 unless it says otherwise.
type requestError struct {
	error
	status int
}

func badRequestf(format string, args ...any) error {
	return requestError{error: fmt.Errorf(format, args...)}
}

// get makes a route that takes the parameters named, and no others.
func get[T any](call func(context.Context, query) (T, error), parameters ...string) route {
	return route{http.MethodGet, func(w http.ResponseWriter, r *http.Request) error {
		q, err := parseQuery(r, parameters)
		if err != nil {
			return err
		}
		result, err := call(r.Context(), q)
		if err != nil {
			return err
		}
		return respond(w, http.StatusOK, result)
	}}
}

// plain is get with no parameters.
func plain[T any](call func(context.Context) (T, error)) route {
	return get(func(ctx context.Context, _ query) (T, error) { return call(ctx) })
}

// post finishes a change that it has begun, even if the browser's tab closes.
func post[In, Out any](call func(context.Context, In) (Out, error)) route {
	return route{http.MethodPost, func(w http.ResponseWriter, r *http.Request) error {
		var request In
		if err := decode(w, r, &request); err != nil {
			return err
		}
		result, err := call(context.WithoutCancel(r.Context()), request)
		if err != nil {
			return err
		}
		return respond(w, http.StatusOK, result)
	}}
}

func decode(w http.ResponseWriter, r *http.Request, request any) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return requestError{fmt.Errorf("the body is over the limit of %d bytes", mostBytes), http.StatusRequestEntityTooLarge}
	}
	if err != nil {
		return badRequestf("the body cannot be read: %w", err)
	}
	if !json.Valid(body) || !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return badRequestf("the body must be one JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(request)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return badRequestf("the field %q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return badRequestf("%w", err)
	}
	return nil
}

// query has the parameters of every route. One that was not given is zero.
type query struct {
	inspect.Selection
	url, view, asker      string
	what, format, content string
	records               string // a schema.org type
	question              string
	limit, before, among  int

	count, review, onTopic, components, wanted bool
}

// filtered adds the parameters of a Selection to a route's own.
func filtered(own ...string) []string {
	return append(own, "label", "wanted", "min_score", "max_score", "site", "words", "since", "duplicates")
}

// parameters gives those that set q. They are read as the commands read their flags.
func (q *query) parameters() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	for name, field := range map[string]*string{
		"url": &q.url, "view": &q.view, "asker": &q.asker, "site": &q.Site, "words": &q.Words,
		"what": &q.what, "format": &q.format, "content": &q.content, "records": &q.records, "question": &q.question,
	} {
		f.StringVar(field, name, "", "")
	}
	for name, field := range map[string]*bool{
		"count": &q.count, "review": &q.review, "on_topic": &q.onTopic, "components": &q.components, "duplicates": &q.Duplicates,
		"wanted": &q.wanted,
	} {
		f.Var(configs.Toggle(field), name, "")
	}
	f.StringArrayVar(&q.Labels, "label", nil, "")
	f.Var(configs.Count(&q.limit, 1, mostRows), "limit", "")
	f.Var(configs.Count(&q.before, 0, mostPages), "before", "")
	f.Var(configs.Count(&q.among, 0, mostPages), "among", "")
	f.Var(configs.Fraction(&q.MinScore), "min_score", "")
	f.Func("max_score", "", func(text string) error {
		q.MaxScore = new(float64)
		return configs.Fraction(q.MaxScore).Set(text)
	})
	f.Func("since", "", func(text string) (err error) {
		if q.Since, err = time.Parse(time.RFC3339, text); err != nil {
			return fmt.Errorf("%q is not a time such as 2026-03-01T12:00:00Z", text)
		}
		return nil
	})
	return f
}

// parseQuery reads the parameters that a route takes. Of those, only url must be given.
func parseQuery(r *http.Request, takes []string) (q query, err error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return q, badRequestf("%w", err)
	}
	parameters := q.parameters()
	for name, given := range values {
		switch {
		case !slices.Contains(takes, name):
			return q, badRequestf("there is no parameter %q here", name)
		case len(given) > 1 && name != "label":
			return q, badRequestf("%s is given more than once", name)
		}
		for _, text := range given {
			if text == "" { // as a form sends a field that was left blank
				continue
			}
			if err := parameters.Lookup(name).Value.Set(text); err != nil {
				return q, badRequestf("%s: %w", name, err)
			}
		}
	}
	if q.url == "" && slices.Contains(takes, "url") {
		return q, badRequestf("url is missing")
	}
	return q, nil
}
