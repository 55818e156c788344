// Package pdf rewrites a PDF as plain HTML: its paragraphs, headings, lists, tables, code, links and metadata.
//
// PDFium reads the file inside a WebAssembly sandbox that has no files and no network. The sandbox starts at the first
// PDF, and each file gets an instance of its own, with bounded time and memory, so a bad one fails alone.
package pdf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// The limits of one PDF.
const (
	MaxBytes = 50 << 20
	maxPages = 5000

	maxTextBytes = 16 << 20
	maxLines     = 1_000_000 // and cells of tables; each takes some 300 bytes until the file is read
	maxMemory    = 256 << 20
	// A file is given up when it has taken maxTime in all, or maxStepTime to open or for one page.
	maxTime     = 3 * time.Minute
	maxStepTime = 15 * time.Second
	// maxTraps is how many pages may end the sandbox. Each needs a new one, which opens the file again.
	maxTraps = 3
)

// Why a PDF cannot be read.
var (
	errCutOff    = errors.New("the PDF is cut off")
	errDamaged   = errors.New("the PDF is damaged")
	errEncrypted = errors.New("the PDF is encrypted, and needs a password")
	errNoText    = errors.New("the PDF has no text; it may be a scan")
	errLimit     = errors.New("the PDF is past a limit")
	// PDFium ends itself in the same way for both.
	errTrapped = fmt.Errorf("%w, or needs over %d MiB of memory", errDamaged, maxMemory>>20)
)

var signature = []byte("%PDF-")

// Opens reports whether a body starts as a PDF does.
func Opens(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), signature)
}

// HTML converts a PDF. If only some of its pages cannot be read, loss names them.
// It is safe for concurrent use, and reads a few files at a time.
func HTML(ctx context.Context, body []byte) (html []byte, loss string, err error) {
	return convert(ctx, body, maxStepTime)
}

func convert(ctx context.Context, body []byte, stepTime time.Duration) (html []byte, loss string, err error) {
	start := bytes.Index(body, signature)
	switch {
	case len(body) > MaxBytes:
		return nil, "", fmt.Errorf("%w: it is over %d MiB", errLimit, MaxBytes>>20)
	case start < 0:
		return nil, "", fmt.Errorf("%w: it does not start as a PDF does", errDamaged)
	}
	body = body[start:]
	doc, err := readDocument(ctx, body, stepTime)
	if err == nil {
		loss = doc.loss(body)
	}
	switch {
	case err == nil && doc.hasText:
		return doc.html(loss), loss, nil
	case err == nil && loss == "":
		return nil, "", errNoText
	case err != nil && !errors.Is(err, errDamaged):
		return nil, "", err
	case isCutOff(body):
		return nil, "", errCutOff
	}
	return nil, "", cmp.Or(err, errDamaged)
}

// readDocument goes on in a new sandbox after a page that ends one.
func readDocument(ctx context.Context, body []byte, stepTime time.Duration) (*document, error) {
	doc, timeLeft := new(document), maxTime
	for traps := 0; ; traps++ {
		first := doc.next
		err := inSandbox(ctx, timeLeft, stepTime, func(s *sandbox) error {
			started := time.Now()
			defer func() { timeLeft -= time.Since(started) }()
			return doc.read(s, body)
		})
		switch {
		case errors.Is(err, errTrapped) && doc.next > first && traps < maxTraps:
		case err == nil && traps > 0 && !doc.hasText:
			return nil, errTrapped
		default:
			return doc, err
		}
	}
}
