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

const thought = `{"choices": [{"finish_reason": "length", "message": {"content": "", "reasoning": "Hm"}}], "usage": {"completion_tokens": 9}}`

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
		"key":            {401, `{"error": {"message": "Incorrect API key: sk-secret-0***89"}}`, WrongKey, 1},
		"model":          {404, `{"error": {"message": "no model m for ` + key + `"}}`, NoModel, 1},
		"quota":          {429, `{"error": {"code": "insufficient_quota"}}`, NoCredit, 1},
		"rate":           {429, ``, RateLimited, 3},
		"outage":         {502, `<html>`, Busy, 3},
		"redirect":       {307, ``, NotAnAPI, 1},
		"web page":       {200, `<html>`, NotAnAPI, 1},
		"error in a 200": {200, `{"error": {"code": 502, "message": "shown"}}`, Busy, 3},
		"in a choice":    {200, `{"choices": [{"finish_reason": "error", "error": {"code": 429, "message": "shown"}}]}`, RateLimited, 3},
		"only words":     {200, `{"error": "shown"}`, Busy, 3},
		"moderation":     {403, `{"error": {"code": 403, "message": "Your input was flagged, as shown"}}`, Flagged, 1},
		"filter":         {200, `{"choices": [{"finish_reason": "content_filter", "message": {"content": null}}]}`, Flagged, 1},
		"key as 400":     {400, `[{"error": {"code": 400, "message": "API key not valid, as shown"}}]`, WrongKey, 1},
		"credit as 400":  {400, `{"error": {"code": "invalid_request_error", "message": "Your credit balance is too low, as shown"}}`, NoCredit, 1},
		"overloaded":     {529, `{"type": "error", "error": {"type": "overloaded_error", "message": "shown"}}`, Busy, 3},
		"top message":    {422, `{"object": "error", "message": "shown"}`, Refused, 3},
		"thinks on":      {200, thought, Unfinished, 3},
		"one page":       {400, `{"error": {"message": "too long"}}`, Refused, 3},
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
				t.Fatalf("%s: %v after %d requests", name, err, requests)
			}
			if strings.Contains(c.body, "shown") != strings.Contains(err.Error(), "shown") {
				t.Errorf("%s: %v hides the server's message", name, err)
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

func TestAWaitNamedInTheBody(t *testing.T) {
	for body, want := range map[string]time.Duration{
		`[{"error": {"details": [{"retryDelay": "37s"}]}}]`: 37 * time.Second,
		`Please try again in 1m2.5s.`:                       62500 * time.Millisecond,
		`Please retry after 20 seconds.`:                    20 * time.Second,
		`Please try again in a while.`:                      0,
	} {
		if got := retryAfter(nil, []byte(body)); got != want {
			t.Errorf("%s: %v", body, got)
		}
	}
}

func TestAReplyInParts(t *testing.T) {
	reply, err := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices": [{"message": {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]},
			{"type": "text", "text": "hel"}, {"type": "text", "text": "lo"}]}}]}`)
	}).Ask(t.Context(), request)
	if reply.Text != "hello" {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestAModelThatThinksTooLongComesToAnswer(t *testing.T) {
	for _, server := range []string{"obeys", "ignores", "refuses"} {
		requests := 0
		c := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			requests++
			body, _ := io.ReadAll(r.Body)
			switch told := strings.Contains(string(body), `"reasoning_effort":"none"`); {
			case told && server == "refuses":
				w.WriteHeader(http.StatusBadRequest)
			case told && server == "obeys", strings.Contains(string(body), fmt.Sprint(longTokens)):
				fmt.Fprint(w, completion)
			default:
				fmt.Fprint(w, thought)
			}
		})
		first, err := c.Ask(t.Context(), request)
		requests = 0
		second, _ := c.Ask(t.Context(), request)
		if first.Text != "hello" || first.TokensOut == 0 || second.Text != "hello" || requests != 1 {
			t.Errorf("a server that %s: %+v, %v; then %+v in %d requests", server, first, err, second, requests)
		}
	}
}
