package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxLine is the longest message, in bytes. It is room for maxURLs long URLs.
const maxLine = 4 << 20

// Lines carries one message a line, as standard input and output do. It answers a line that is no message with an
// error. The SDK's own transport would hang up, which stops every crawl.
func Lines(in io.Reader, out io.Writer) sdk.Transport {
	replies := &lockedWriter{out: out}
	sound, pass := io.Pipe()
	go func() { pass.CloseWithError(screen(bufio.NewReaderSize(in, maxLine), pass, replies)) }()
	return &sdk.IOTransport{Reader: sound, Writer: replies}
}

// screen passes on the messages, and refuses the other lines, until either side ends.
func screen(in *bufio.Reader, pass, replies io.Writer) error {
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
			err = refuse(replies, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may have at most %d bytes", maxLine))
		case len(line) == 0:
		case !json.Valid(line):
			err = refuse(replies, jsonrpc.CodeParseError, "the line is not JSON")
		case !isMessage(line):
			err = refuse(replies, jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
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

// refuse answers with a null id, as JSON-RPC does where the request's cannot be read. The message must be ASCII.
func refuse(replies io.Writer, code int, message string) error {
	_, err := fmt.Fprintf(replies, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, message)
	return err
}

// lockedWriter keeps each message whole. Closing it leaves its stream open.
type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(message)
}

func (*lockedWriter) Close() error { return nil }
