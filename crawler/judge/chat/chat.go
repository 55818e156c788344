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
	patience   = 3 * time.Minute // a model on a CPU is slow, and its server queues requests
	mostBytes  = 1 << 20
	mostTokens = 2048 // a reasoning model thinks at length before its two lines
	retries    = 2
	firstPause = 500 * time.Millisecond
	mostPause  = time.Minute // a longer wait is the caller's to make
)

// Client talks to one model. It is safe for concurrent use.
type Client struct {
	endpoint, model, key string
	http                 http.Client
	dialect              atomic.Int32 // the first that the server has accepted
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
		reply, err := c.negotiate(ctx, r)
		failed, ok := errors.AsType[*Error](err)
		if !ok || !failed.Cause.passing() || try == retries || failed.RetryAfter > mostPause {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return Reply{}, failed
		case <-time.After(max(failed.RetryAfter, firstPause<<try)):
		}
	}
}

// No set of options suits every server, so each dialect asks for less than the one before.
const (
	classic   = iota // a schema, a temperature and max_tokens
	reasoning        // OpenAI's reasoning models refuse the last two
	bare
)

// negotiate keeps a plainer dialect only once it has worked, since a server also refuses single pages.
func (c *Client) negotiate(ctx context.Context, r Request) (Reply, error) {
	for dialect := c.dialect.Load(); ; dialect++ {
		reply, err := c.post(ctx, c.encode(r, dialect))
		if err == nil {
			c.dialect.Store(dialect)
		}
		failed, ok := errors.AsType[*Error](err)
		if !ok || failed.Cause != Refused || dialect == bare {
			return reply, err
		}
	}
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (c *Client) encode(r Request, dialect int32) []byte {
	body := struct {
		Model               string          `json:"model"`
		Messages            []message       `json:"messages"`
		Format              json.RawMessage `json:"response_format,omitempty"`
		Temperature         *float64        `json:"temperature,omitempty"`
		MaxTokens           int             `json:"max_tokens,omitempty"`
		MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	}{Model: c.model, Messages: []message{{"system", r.System}, {"user", r.User}}}
	if dialect != bare && r.Schema != nil {
		body.Format = fmt.Appendf(nil, `{"type": "json_schema", "json_schema": {"name": "answer", "strict": true, "schema": %s}}`, r.Schema)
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
	if response.StatusCode != http.StatusOK {
		return Reply{}, c.refusal(response, data)
	}
	var completion struct {
		Choices []struct{ Message message }
		Usage   struct {
			In  int `json:"prompt_tokens"`
			Out int `json:"completion_tokens"`
		}
	}
	if json.Unmarshal(data, &completion) != nil {
		return Reply{}, &Error{Cause: NotAnAPI, Detail: "its reply is no chat completion"}
	}
	reply := Reply{TokensIn: max(completion.Usage.In, 0), TokensOut: max(completion.Usage.Out, 0)}
	if len(completion.Choices) > 0 {
		reply.Text = c.withoutKey(completion.Choices[0].Message.Content)
	}
	return reply, nil
}

// withoutKey hides the key where a server repeats it. The short ones that local servers take are no secret.
func (c *Client) withoutKey(text string) string {
	if len(c.key) < 8 {
		return text
	}
	return strings.ReplaceAll(text, c.key, "***")
}
