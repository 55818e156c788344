package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Cause is why a request brought no reply. It completes "the judge ...".
type Cause string

// The causes.
const (
	Down        Cause = "cannot be reached"
	Slow        Cause = "did not reply in time" // the request may have been paid for
	Busy        Cause = "is busy or failing"
	RateLimited Cause = "limits the rate of requests"
	Refused     Cause = "refused the request"
	NoCredit    Cause = "has no credit left"
	WrongKey    Cause = "does not accept the key"
	NoModel     Cause = "has no such model, or no API at that URL"
	NotAnAPI    Cause = "is not an OpenAI-compatible API at that URL"
)

// passing tells whether the same request may work in a moment, and has cost nothing.
func (c Cause) passing() bool { return c == Down || c == Busy || c == RateLimited }

// Lasting tells whether every request will fail until the user changes something.
func (c Cause) Lasting() bool { return c == NoCredit || c == WrongKey || c == NoModel || c == NotAnAPI }

// Error is a request that brought no reply.
type Error struct {
	Cause      Cause
	Detail     string
	RetryAfter time.Duration // as the server asked, or 0
}

func (e *Error) Error() string { return fmt.Sprintf("the judge %s (%s)", e.Cause, e.Detail) }

func (c *Client) unanswered(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failed := &Error{Cause: Down, Detail: c.withoutKey(err.Error())}
	op, isOp := errors.AsType[*net.OpError](err)
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() && (!isOp || op.Op != "dial") {
		failed.Cause = Slow
	}
	return failed
}

func (c *Client) refusal(response *http.Response, body []byte) error {
	const mostDetail = 300
	var said struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &said) // a body in another form leaves the status to speak
	message := c.withoutKey(said.Error.Message)
	failed := &Error{Cause: causeOf(response.StatusCode, body), Detail: fmt.Sprint("HTTP ", response.StatusCode), RetryAfter: retryAfter(response.Header)}
	switch {
	case failed.Cause == WrongKey && c.key == "":
		failed.Detail += ", and OPENAI_API_KEY is not set"
	case failed.Cause == WrongKey: // the server's message may quote part of the key
		failed.Detail += " for OPENAI_API_KEY"
	case message != "":
		failed.Detail += ": " + strings.ToValidUTF8(message[:min(len(message), mostDetail)], "")
	}
	return failed
}

func causeOf(status int, body []byte) Cause {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return WrongKey
	case status == http.StatusNotFound:
		return NoModel
	case status == http.StatusPaymentRequired, strings.Contains(string(body), `"insufficient_quota"`):
		return NoCredit
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500:
		return Busy
	case status < 400, status == http.StatusMethodNotAllowed:
		return NotAnAPI
	}
	return Refused
}

func retryAfter(header http.Header) time.Duration {
	const mostSeconds = 24 * 60 * 60
	value := header.Get("Retry-After")
	seconds, err := strconv.ParseFloat(value, 64)
	if at, dateErr := http.ParseTime(value); dateErr == nil {
		seconds, err = time.Until(at).Seconds(), nil
	}
	if err == nil && seconds > 0 {
		return time.Duration(min(seconds, mostSeconds) * float64(time.Second))
	}
	return 0
}
