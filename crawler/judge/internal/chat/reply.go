package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// answer is the body of a response. Some servers send an error with status 200, at the top or in a choice.
type answer struct {
	Choices []struct {
		Message struct {
			Content content
			Refusal string
		}
		FinishReason string `json:"finish_reason"`
		Error        problem
	}
	Usage struct {
		In  int `json:"prompt_tokens"`
		Out int `json:"completion_tokens"`
	}
	Error           problem
	Message, Detail string // where servers that have no Error say what is wrong
}

// decodeAnswer leaves empty whatever has another type than is usual. Gemini wraps its errors in a list.
func decodeAnswer(body []byte) (a answer) {
	body = bytes.TrimPrefix(bytes.TrimSpace(body), []byte("["))
	_ = json.NewDecoder(bytes.NewReader(body)).Decode(&a)
	return a
}

// content is a string, or a list of parts. A part that is a model's thinking is left out.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(c)) == nil {
		return nil
	}
	var parts []struct{ Type, Text string }
	_ = json.Unmarshal(data, &parts) // any other form holds no text
	for _, part := range parts {
		if part.Type == "text" || part.Type == "output_text" || part.Type == "" {
			*c += content(part.Text)
		}
	}
	return nil
}

// problem is a server's error: an object, or only its message.
type problem struct {
	Message string
	Code    int // an HTTP status, where it is a number
}

func (p *problem) UnmarshalJSON(data []byte) error {
	type fields problem
	if json.Unmarshal(data, &p.Message) != nil {
		_ = json.Unmarshal(data, (*fields)(p)) // a code that is a word stays 0
	}
	return nil
}

// read makes a reply of a response. The tokens are counted even with an error.
func (c *Client) read(response *http.Response, body []byte) (Reply, error) {
	a := decodeAnswer(body)
	reply := Reply{TokensIn: max(a.Usage.In, 0), TokensOut: max(a.Usage.Out, 0)}
	if len(a.Choices) > 0 {
		a.Error = cmp.Or(a.Error, a.Choices[0].Error)
	}
	switch message := cmp.Or(a.Error.Message, a.Message, a.Detail); {
	case response.StatusCode != http.StatusOK:
		return reply, c.refusal(response.StatusCode, message, response.Header, body)
	case a.Error.Code >= http.StatusBadRequest && a.Error.Code < 600:
		return reply, c.refusal(a.Error.Code, message, response.Header, body)
	case a.Error != problem{}:
		return reply, c.refusal(http.StatusOK, message, response.Header, body)
	case a.Choices == nil:
		return reply, &Error{Cause: NotAnAPI, Detail: "its reply is no chat completion"}
	case len(a.Choices) == 0:
		return reply, nil
	}
	choice := a.Choices[0]
	text := string(choice.Message.Content)
	stillThinking := strings.TrimSpace(text) == "" || strings.Contains(text, "<think>") && !strings.Contains(text, "</think>")
	switch {
	case choice.FinishReason == "error":
		return reply, &Error{Cause: Busy, Detail: "it broke off its reply with an error"}
	case choice.FinishReason == "length" && stillThinking:
		return reply, &Error{Cause: Unfinished, Detail: "it ran out of tokens; try a model that thinks less"}
	case choice.FinishReason == "content_filter", choice.Message.Refusal != "":
		return reply, &Error{Cause: Flagged, Detail: c.quote(cmp.Or(choice.Message.Refusal, "its content filter stopped the reply"))}
	}
	reply.Text = c.withoutKey(text)
	return reply, nil
}
