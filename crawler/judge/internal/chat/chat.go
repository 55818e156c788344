// Package chat asks a language model one thing at a time, through an OpenAI-compatible API.
//
// A request goes to the URL that the client was given and nowhere else: no redirect is followed, and a proxy from the
// environment is used only as a tunnel for HTTPS. The key appears in no error and in no reply.
package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	patience    = 3 * time.Minute // a model on a CPU is slow, and its server queues requests
	mostBytes   = 1 << 20
	leastSecret = 8 // the shorter keys that local servers take are no secret
	retries     = 2
	firstPause  = 500 * time.Millisecond
	mostPause   = time.Minute // a longer wait is the caller's to make
)

// Client talks to one model. It is safe for concurrent use.
type Client struct {
	endpoint, model, key string
	http                 http.Client
	dialect              atomic.Int32 // the first that the server has accepted
	thinking             atomic.Int32 // the first way that has brought an answer
	accepted             atomic.Bool  // the key has worked
}

// New checks the API's URL, such as http://localhost:11434/v1. The key may be empty, and transport nil.
func New(base, model, key string, transport http.RoundTripper) (*Client, error) {
	u, err := url.Parse(strings.TrimSpace(base))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return nil, errors.New("the API's URL must be whole, such as http://localhost:11434/v1")
	case u.User != nil || u.RawQuery != "":
		return nil, errors.New("the API's URL is saved with the crawl, so it must hold no password and no query; the key goes in OPENAI_API_KEY")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions") + "/chat/completions"
	if transport == nil {
		direct := http.DefaultTransport.(*http.Transport).Clone()
		if u.Scheme == "http" {
			direct.Proxy = nil
		}
		transport = direct
	}
	c := &Client{endpoint: u.String(), model: model, key: strings.TrimSpace(key)}
	c.http = http.Client{
		Transport:     transport,
		Timeout:       patience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c, nil
}

// Close drops the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Request is what a model is asked.
type Request struct {
	System, User string
	Schema       json.RawMessage // of the reply; some servers ignore it, so System should state the form too
}

// Reply is what it said, and the tokens that the server counted.
type Reply struct {
	Text                string
	TokensIn, TokensOut int
}

// Ask makes a request, and makes it again if the server asks for that. Its error is an *Error, or that of ctx.
func (c *Client) Ask(ctx context.Context, r Request) (Reply, error) {
	for try := 0; ; try++ {
		reply, err := c.untilAnswered(ctx, r)
		failed, ok := errors.AsType[*Error](err)
		if !ok || !failed.Cause.Passing() || try == retries || failed.RetryAfter > mostPause {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return Reply{}, failed
		case <-time.After(max(failed.RetryAfter, firstPause<<try)):
		}
	}
}

// A model may think until it has no tokens left for its answer. It is then asked not to think, and if its server refuses
// or ignores that, it is given room.
const (
	thinkAsUsual = iota
	thinkNot
	thinkLong

	usualTokens = 2 << 10
	longTokens  = 16 << 10
)

// untilAnswered keeps a way of thinking once it has worked.
func (c *Client) untilAnswered(ctx context.Context, r Request) (total Reply, err error) {
	for thinking := c.thinking.Load(); thinking <= thinkLong; thinking++ {
		var reply Reply
		reply, err = c.negotiate(ctx, r, thinking)
		total = Reply{Text: reply.Text, TokensIn: total.TokensIn + reply.TokensIn, TokensOut: total.TokensOut + reply.TokensOut}
		switch cause := CauseOf(err); {
		case err == nil:
			c.thinking.Store(thinking)
			return total, nil
		case cause == Slow: // on a slow machine, time runs out before the tokens do
			c.thinking.CompareAndSwap(thinkAsUsual, thinkNot)
			return total, err
		case cause != Unfinished && (cause != Refused || thinking != thinkNot):
			return total, err
		}
	}
	return total, err
}

// No set of options suits every server, so each dialect asks for less than the one before.
const (
	classic   = iota // a schema, a temperature and max_tokens
	reasoning        // OpenAI's reasoning models refuse the last two
	bare
)

// negotiate keeps a plainer dialect only once it has worked, since a server also refuses single pages.
func (c *Client) negotiate(ctx context.Context, r Request, thinking int32) (Reply, error) {
	for dialect := c.dialect.Load(); ; dialect++ {
		reply, err := c.post(ctx, c.encode(r, dialect, thinking))
		if err == nil {
			c.dialect.Store(dialect)
			c.accepted.Store(true)
		}
		if CauseOf(err) != Refused || dialect == bare {
			return reply, err
		}
	}
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (c *Client) encode(r Request, dialect, thinking int32) []byte {
	body := struct {
		Model               string          `json:"model"`
		Messages            []message       `json:"messages"`
		Format              json.RawMessage `json:"response_format,omitempty"`
		Temperature         *float64        `json:"temperature,omitempty"`
		MaxTokens           int             `json:"max_tokens,omitempty"`
		MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
		Effort              string          `json:"reasoning_effort,omitempty"`
	}{Model: c.model, Messages: []message{{"system", r.System}, {"user", r.User}}}
	if dialect != bare && r.Schema != nil {
		body.Format = fmt.Appendf(nil, `{"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": %s}}`, r.Schema)
	}
	mostTokens := usualTokens
	switch thinking {
	case thinkNot:
		body.Effort = "none"
	case thinkLong:
		mostTokens = longTokens
	}
	switch dialect {
	case classic:
		body.Temperature = new(0.0)
		body.MaxTokens = mostTokens
	case reasoning:
		body.MaxCompletionTokens = mostTokens
	}
	data, _ := json.Marshal(body) // strings and a schema of our own always encode
	return data
}

func (c *Client) post(ctx context.Context, body []byte) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(body))
	if err != nil {
		return Reply{}, c.unanswered(ctx, err)
	}
	request.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Reply{}, c.unanswered(ctx, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, mostBytes))
	if err != nil {
		return Reply{}, c.unanswered(ctx, err)
	}
	return c.read(response, data)
}

// withoutKey hides the key where a server repeats it.
func (c *Client) withoutKey(text string) string {
	if len(c.key) < leastSecret {
		return text
	}
	return strings.ReplaceAll(text, c.key, "***")
}
