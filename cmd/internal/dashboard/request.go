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
	"strconv"
	"time"

	"github.com/forage/forage/crawler/control"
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

// A reader takes what it needs from a query, and gives the call to make if the query proves sound.
type reader[T any] = func(*query) func(context.Context) (T, error)

func get[T any](read reader[T]) route {
	return route{http.MethodGet, func(w http.ResponseWriter, r *http.Request) error {
		q := parseQuery(r)
		call := read(q)
		if err := q.finish(); err != nil {
			return err
		}
		result, err := call(r.Context())
		if err != nil {
			return err
		}
		return respond(w, http.StatusOK, result)
	}}
}

func plain[T any](call func(context.Context) (T, error)) reader[T] {
	return func(*query) func(context.Context) (T, error) { return call }
}

func limited[T any](call func(context.Context, int) (T, error)) reader[T] {
	return func(q *query) func(context.Context) (T, error) {
		limit := q.limit(20)
		return func(ctx context.Context) (T, error) { return call(ctx, limit) }
	}
}

func byURL[T any](call func(context.Context, string) (T, error)) reader[T] {
	return func(q *query) func(context.Context) (T, error) {
		url := q.required("url")
		return func(ctx context.Context) (T, error) { return call(ctx, url) }
	}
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

// query hands out each parameter once, and gathers the mistakes for finish.
type query struct {
	values url.Values
	err    error
}

func parseQuery(r *http.Request) *query {
	values, err := url.ParseQuery(r.URL.RawQuery)
	return &query{values, err}
}

// finish reports the mistakes, and any parameter that nothing asked for.
func (q *query) finish() error {
	for name := range q.values {
		q.failf("there is no parameter %q here", name)
	}
	if q.err != nil {
		return requestError{error: q.err}
	}
	return nil
}

func (q *query) failf(format string, args ...any) {
	if q.err == nil {
		q.err = fmt.Errorf(format, args...)
	}
}

func (q *query) all(name string) []string {
	defer delete(q.values, name)
	return q.values[name]
}

func (q *query) text(name string) string {
	values := q.all(name)
	if len(values) > 1 {
		q.failf("%s is given more than once", name)
	}
	return append(values, "")[0]
}

func (q *query) required(name string) string {
	text := q.text(name)
	if text == "" {
		q.failf("%s is missing", name)
	}
	return text
}

func (q *query) flag(name string) bool {
	text := q.text(name)
	on, err := strconv.ParseBool(text)
	if text != "" && err != nil {
		q.failf("%s must be true or false, and not %q", name, text)
	}
	return on
}

func (q *query) count(name string, fallback, least, most int) int {
	text := q.text(name)
	if text == "" {
		return fallback
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		q.failf("%s must be a whole number from %d to %d, and not %q", name, least, most, text)
	}
	return n
}

func (q *query) limit(fallback int) int { return q.count("limit", fallback, 1, mostRows) }

func (q *query) probability(name string) *float64 {
	text := q.text(name)
	if text == "" {
		return nil
	}
	p, err := strconv.ParseFloat(text, 64)
	if valid := err == nil && p >= 0 && p <= 1; !valid {
		q.failf("%s must be a number from 0 to 1, and not %q", name, text)
	}
	return &p
}

func (q *query) selection() control.Selection {
	s := control.Selection{Site: q.text("site"), Words: q.text("words"), MaxScore: q.probability("max_score"), Duplicates: q.flag("duplicates")}
	s.Labels = q.all("label")
	if least := q.probability("min_score"); least != nil {
		s.MinScore = *least
	}
	if since := q.text("since"); since != "" {
		var err error
		if s.Since, err = time.Parse(time.RFC3339, since); err != nil {
			q.failf("since must be a time such as 2026-03-01T12:00:00Z, and not %q", since)
		}
	}
	return s
}
