package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxLine is the longest message, in bytes. It is room for maxURLs long URLs.
const maxLine = 4 << 20

// maxBatch is the most messages in one batch, whose answers are all held until the last.
const maxBatch = 1000

// Lines carries one message a line, as standard input and output do. It answers a line that is no message with an
// error. The SDK's own transport would hang up, which stops every crawl.
func Lines(in io.Reader, out io.Writer) sdk.Transport {
	answers := &replies{out: out}
	sound, pass := io.Pipe()
	go func() { pass.CloseWithError(screen(bufio.NewReaderSize(in, maxLine), pass, answers)) }()
	return &sdk.IOTransport{Reader: sound, Writer: answers}
}

// screen passes on the messages, and refuses the other lines, until either side ends.
func screen(in *bufio.Reader, pass io.Writer, answers *replies) error {
	for {
		line, readErr := in.ReadSlice('\n')
		tooLong := errors.Is(readErr, bufio.ErrBufferFull)
		for errors.Is(readErr, bufio.ErrBufferFull) {
			_, readErr = in.ReadSlice('\n')
		}
		line = bytes.Trim(line, "\uFEFF \t\r\n")
		var err error
		switch {
		case tooLong:
			err = refuse(answers, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may have at most %d bytes", maxLine))
		case len(line) == 0:
		case !json.Valid(line):
			err = refuse(answers, jsonrpc.CodeParseError, "the line is not JSON")
		case line[0] == '[':
			err = passBatch(line, pass, answers)
		case !isMessage(line):
			err = refuse(answers, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
		default:
			_, err = fmt.Fprintf(pass, "%s\n", line)
		}
		if err != nil {
			return err
		}
		if readErr != nil {
			return readErr
		}
	}
}

func isMessage(line []byte) bool {
	_, err := jsonrpc.DecodeMessage(line)
	return err == nil
}

func passBatch(line []byte, pass io.Writer, answers *replies) error {
	var items []json.RawMessage
	if json.Unmarshal(line, &items) != nil || len(items) == 0 || len(items) > maxBatch {
		return refuse(answers, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch must have 1 to %d messages", maxBatch))
	}
	messages, err := answers.open(items)
	for i := 0; i < len(messages) && err == nil; i++ {
		_, err = fmt.Fprintf(pass, "%s\n", messages[i])
	}
	return err
}

func refuse(answers io.Writer, code int, message string) error {
	_, err := fmt.Fprintf(answers, "%s\n", refusal(code, message))
	return err
}

// refusal has a null id, as JSON-RPC gives where the request's cannot be read. The message must be ASCII.
func refusal(code int, message string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, message)
}
