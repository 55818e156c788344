package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// replies writes each message whole, and gathers the answers to a batch into one list, as protocol 2025-03-26 asks.
// The SDK is given a batch's messages one by one: it never answers a batch that holds a notification, and hangs up on
// one that it dislikes. Closing replies leaves its stream open.
type replies struct {
	mu      sync.Mutex
	out     io.Writer
	batches []*batch // that wait for answers
}

type batch struct {
	due     []jsonrpc.ID
	answers [][]byte
}

// open begins a batch, and gives those of its items that are messages.
func (r *replies) open(items []json.RawMessage) (messages [][]byte, err error) {
	b := new(batch)
	for _, item := range items {
		message, err := jsonrpc.DecodeMessage(item)
		request, _ := message.(*jsonrpc.Request)
		isCall := request != nil && request.IsCall()
		if err != nil || isCall && slices.Contains(b.due, request.ID) {
			b.answers = append(b.answers, refusal(jsonrpc.CodeInvalidRequest, "an item of the batch is no JSON-RPC 2.0 message, or repeats an id"))
			continue
		}
		if isCall {
			b.due = append(b.due, request.ID)
		}
		messages = append(messages, item)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.batches = append(r.batches, b)
	return messages, r.settle(len(r.batches) - 1)
}

// Write takes one message and its line's end.
func (r *replies) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.batches) == 0 {
		return r.out.Write(line)
	}
	message, _ := jsonrpc.DecodeMessage(line) // nil for a refusal, which has no id
	response, isResponse := message.(*jsonrpc.Response)
	for i, b := range r.batches {
		if isResponse && slices.Contains(b.due, response.ID) {
			b.due = slices.DeleteFunc(b.due, func(id jsonrpc.ID) bool { return id == response.ID })
			b.answers = append(b.answers, bytes.Clone(bytes.TrimSpace(line)))
			return len(line), r.settle(i)
		}
	}
	return r.out.Write(line)
}

// settle sends a batch's answers if it has them all. One of notifications alone gets none.
func (r *replies) settle(i int) error {
	b := r.batches[i]
	if len(b.due) > 0 {
		return nil
	}
	r.batches = slices.Delete(r.batches, i, i+1)
	if len(b.answers) == 0 {
		return nil
	}
	_, err := fmt.Fprintf(r.out, "[%s]\n", bytes.Join(b.answers, []byte(",")))
	return err
}

func (*replies) Close() error { return nil }
