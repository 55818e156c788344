// Package pdf rewrites a PDF as plain HTML: its paragraphs, headings, code, links and metadata.
//
// PDFium reads the file inside a WebAssembly sandbox that has no files and no network. The sandbox starts at the first
// PDF, and each file gets an instance of its own, with bounded time and memory, so a bad one fails alone.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
)

// The limits of one PDF.
const (
	MaxBytes = 50 << 20
	maxPages = 5000

	maxTextBytes = 16 << 20
	maxMemory    = 256 << 20
	// A file is given up when it has taken maxTime in all, or maxStepTime to open or for one page.
	maxTime     = 3 * time.Minute
	maxStepTime = 15 * time.Second
)

// Why a PDF cannot be read.
var (
	errCutOff    = errors.New("the PDF is cut off")
	errDamaged   = errors.New("the PDF is damaged")
	errEncrypted = errors.New("the PDF is encrypted, and needs a password")
	errNoText    = errors.New("the PDF has no text; it may be a scan")
	errLimit     = errors.New("the PDF is past a limit")
)

var signature = []byte("%PDF-")

// Opens reports whether a body starts as a PDF does.
func Opens(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), signature)
}

// HTML converts a PDF. It is safe for concurrent use, and reads a few files at a time.
func HTML(ctx context.Context, body []byte) ([]byte, error) {
	return convert(ctx, body, maxStepTime)
}

func convert(ctx context.Context, body []byte, stepTime time.Duration) ([]byte, error) {
	switch end := bytes.LastIndex(body, []byte("%%EOF")); {
	case len(body) > MaxBytes:
		return nil, fmt.Errorf("%w: it is over %d MiB", errLimit, MaxBytes>>20)
	case !bytes.Contains(body[:min(len(body), 1024)], signature):
		return nil, fmt.Errorf("%w: it does not start as a PDF does", errDamaged)
	case end < 0 || bytes.Contains(body[end:], []byte(" obj")):
		// PDFium would mend what is left, and give part of the text as if it were all.
		return nil, errCutOff
	}
	var doc document
	err := inSandbox(ctx, stepTime, func(s sandbox) (err error) {
		doc, err = readDocument(s, body)
		return err
	})
	switch {
	case errors.Is(err, pdfiumerrors.ErrPassword), errors.Is(err, pdfiumerrors.ErrSecurity):
		return nil, errEncrypted
	case errors.Is(err, pdfiumerrors.ErrFormat), errors.Is(err, pdfiumerrors.ErrPage):
		return nil, errDamaged
	case err != nil:
		return nil, err
	case !doc.hasText():
		return nil, errNoText
	}
	return doc.html(), nil
}
