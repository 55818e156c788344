package chat

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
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
	Flagged     Cause = "declined to read a page"
	Unfinished  Cause = "thinks without coming to an answer"
	NoCredit    Cause = "has no credit left"
	WrongKey    Cause = "does not accept the key"
	NoModel     Cause = "has no such model, or no API at that URL"
	NotAnAPI    Cause = "is not an OpenAI-compatible API at that URL"
)

// Passing tells whether the same request may work in a moment, and has cost nothing.
func (c Cause) Passing() bool { return c == Down || c == Busy || c == RateLimited }

// OfOnePage tells whether other pages may still be answered.
func (c Cause) OfOnePage() bool { return c == Refused || c == Flagged || c == Unfinished }

// Lasting tells whether every request will fail until the user changes something.
func (c Cause) Lasting() bool { return c == NoCredit || c == WrongKey || c == NoModel || c == NotAnAPI }

// Error is a request that brought no reply.
type Error struct {
	Cause      Cause
	Detail     string
	RetryAfter time.Duration // as the server asked, or 0
}

func (e *Error) Error() string { return fmt.Sprintf("the judge %s (%s)", e.Cause, e.Detail) }

// CauseOf is empty for an error that is no *Error.
func CauseOf(err error) Cause {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Cause
	}
	return ""
}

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

// refusal words an error. Its status is 200 if the server gave no other.
func (c *Client) refusal(status int, message string, header http.Header, body []byte) error {
	failed := &Error{Cause: c.causeOf(status, body), Detail: fmt.Sprint("HTTP ", status), RetryAfter: retryAfter(header, body)}
	switch {
	case failed.Cause == WrongKey && c.key == "":
		failed.Detail += " for a request with no OPENAI_API_KEY"
	case failed.Cause == WrongKey:
		failed.Detail += " for OPENAI_API_KEY"
	}
	if message != "" {
		failed.Detail += ": " + c.quote(message)
	}
	return failed
}

// quote gives a server's message as one short line, less the words that show the key or its first or last characters.
func (c *Client) quote(message string) string {
	const mostBytes, telling = 300, 4
	words := strings.Fields(message)
	for i, word := range words {
		if len(c.key) >= leastSecret && (strings.Contains(word, c.key[:2*telling]) || strings.Contains(word, c.key[len(c.key)-telling:])) || strings.Contains(word, "***") {
			words[i] = "***"
		}
	}
	line := strings.Join(words, " ")
	return strings.ToValidUTF8(line[:min(len(line), mostBytes)], "")
}

// Servers disagree on statuses. Gemini answers a wrong key with 400, Anthropic a lack of credit with 400, OpenAI that with
// 429, and OpenRouter a flagged page with 403.
var (
	saysWrongKey = regexp.MustCompile(`(?i)api_key_invalid|api.key (not valid|expired)|(valid|incorrect) api.key`)
	saysNoCredit = regexp.MustCompile(`(?i)insufficient.(quota|credits|balance)|credit balance|reached your specified api usage limit`)
	saysFlagged  = regexp.MustCompile(`(?i)moderation|flagged|content.(filter|policy|management)`)
	saysWait     = regexp.MustCompile(`(?i)(?:"retryDelay"\s*:\s*"|(?:try again|retry) (?:in|after) )((?:[\d.]+ ?(?:ms|h|m|s))+)`)
)

func (c *Client) causeOf(status int, body []byte) Cause {
	aboutRequest := status == http.StatusOK || status == http.StatusBadRequest || status == http.StatusForbidden
	switch {
	case aboutRequest && saysFlagged.Match(body): // first, since such an error quotes the page
		return Flagged
	case status == http.StatusUnauthorized, aboutRequest && saysWrongKey.Match(body):
		return WrongKey
	case status == http.StatusPaymentRequired, saysNoCredit.Match(body):
		return NoCredit
	case status == http.StatusForbidden && c.accepted.Load():
		return Flagged
	case status == http.StatusForbidden:
		return WrongKey
	case status == http.StatusNotFound:
		return NoModel
	case status == http.StatusTooManyRequests:
		return RateLimited
	case status == http.StatusOK, status == http.StatusRequestTimeout, status == http.StatusConflict, status >= 500:
		return Busy
	case status < 400, status == http.StatusMethodNotAllowed:
		return NotAnAPI
	}
	return Refused
}

// retryAfter is the longest wait that a response names, in its header or its body.
func retryAfter(header http.Header, body []byte) time.Duration {
	const most = 24 * time.Hour
	value := header.Get("Retry-After")
	var wait time.Duration
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		wait = time.Duration(min(seconds, most.Seconds()) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		wait = time.Until(at)
	}
	for _, match := range saysWait.FindAllSubmatch(body, -1) {
		named, _ := time.ParseDuration(strings.ReplaceAll(string(match[1]), " ", "")) // 0 if it is none
		wait = max(wait, named)
	}
	return min(max(wait, 0), most)
}
