package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const key = "sk-secret-0123456789"

// served answers requests with no network.
type served http.HandlerFunc

func (s served) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	s(w, r)
	return w.Result(), r.Context().Err()
}

func clientOf(t *testing.T, serve served) *Client {
	t.Helper()
	c, err := New("http://api.test/v1", "m", key, serve)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

var request = Request{System: "s", User: "u", Schema: json.RawMessage(`{}`)}

const completion = `{"choices": [{"message": {"content": "hello"}}]}`

func TestURLsAsTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"http://localhost:11434/v1":           "http://localhost:11434/v1/chat/completions",
		" https://a.test/v1/ ":                "https://a.test/v1/chat/completions",
		"https://a.test/v1/chat/completions/": "https://a.test/v1/chat/completions",
		"localhost:11434/v1":                  "",
		"https://me:secret@a.test/v1":         "",
		"https://a.test/v1?key=secret":        "",
	} {
		c, err := New(typed, "m", "", nil)
		if err == nil && c.endpoint != want || err != nil && (want != "" || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%q gives %+v, %v; want %q", typed, c, err, want)
		}
	}
}

func TestFailuresByCause(t *testing.T) {
	for name, c := range map[string]struct {
		status   int
		body     string
		cause    Cause
		requests int
	}{
		"key":      {401, `{"error": {"message": "Incorrect API key: sk-secret-0***89"}}`, WrongKey, 1},
		"model":    {404, `{"error": {"message": "no model m for ` + key + `"}}`, NoModel, 1},
		"quota":    {429, `{"error": {"code": "insufficient_quota"}}`, NoCredit, 1},
		"rate":     {429, ``, RateLimited, 3},
		"outage":   {502, `<html>`, Busy, 3},
		"redirect": {307, ``, NotAnAPI, 1},
		"web page": {200, `<html>`, NotAnAPI, 1},
		"one page": {400, `{"error": {"message": "too long"}}`, Refused, 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			requests := 0
			_, err := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
				requests++
				w.Header().Set("Location", "http://elsewhere.test/")
				w.WriteHeader(c.status)
				fmt.Fprint(w, c.body)
			}).Ask(t.Context(), request)
			failed, ok := errors.AsType[*Error](err)
			if !ok || failed.Cause != c.cause || requests != c.requests || strings.Contains(err.Error(), "sk-secret") {
				t.Errorf("%s: %v after %d requests", name, err, requests)
			}
		})
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var at []time.Duration
		began := time.Now()
		reply, err := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			if at = append(at, time.Since(began)); len(at) < 3 {
				w.Header().Set("Retry-After", []string{"7", began.Add(20 * time.Second).UTC().Format(http.TimeFormat)}[len(at)-1])
				w.WriteHeader(http.StatusTooManyRequests)
			}
			fmt.Fprint(w, completion)
		}).Ask(t.Context(), request)
		if reply.Text != "hello" || !slices.Equal(at, []time.Duration{0, 7 * time.Second, 20 * time.Second}) {
			t.Errorf("%+v, %v, after requests at %v", reply, err, at)
		}
	})
}

func TestASlowReplyIsNotAskedForAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := 0
		_, err := clientOf(t, func(_ http.ResponseWriter, r *http.Request) {
			requests++
			<-r.Context().Done()
		}).Ask(t.Context(), request)
		if failed, ok := errors.AsType[*Error](err); !ok || failed.Cause != Slow || requests != 1 {
			t.Errorf("%v after %d requests", err, requests)
		}
	})
}

func TestOptionsThatAServerRefusesAreDropped(t *testing.T) {
	for refused, want := range map[string]int{"nothing": 2, `"temperature"`: 3, `"response_format"`: 4} {
		requests := 0
		c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			requests++
			body, _ := io.ReadAll(r.Body)
			if strings.Contains(string(body), refused) || r.Header.Get("Authorization") != "Bearer "+key {
				w.WriteHeader(http.StatusBadRequest)
			}
			fmt.Fprint(w, completion)
		})
		_, first := c.Ask(t.Context(), request)
		_, second := c.Ask(t.Context(), request)
		if first != nil || second != nil || requests != want {
			t.Errorf("a server that refuses %s: %v and %v, after %d requests", refused, first, second, requests)
		}
	}
}
