package corpus

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/forage/forage/extract/coding"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

// document is a file that holds one page.
type document struct {
	path, mediaType string
	bytes           int // as it lies on the disk; 0 if that is not known
}

func (d document) size() int { return d.bytes }

// documentType goes by a file's name or else by its content, since a mirror names its files as the site did.
// It is empty for a file that is no page, or cannot be read.
func documentType(file string) (mediaType string) {
	extension := extensionOf(file)
	if reader := readers.ForExtension(extension); reader != nil {
		return reader.Type()
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	_ = withContent(file, file, func(r *bufio.Reader) error {
		mediaType = typeByContent(r, extension)
		return nil
	})
	return mediaType
}

// extensionOf is the ending of a name, in lower case and before any .gz.
func extensionOf(name string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// typeByContent takes a mere fragment of HTML for a page only under a name that a page may have. Markdown too may open with a tag.
func typeByContent(r *bufio.Reader, extension string) string {
	declared := "application/x-unknown"
	if slices.Contains([]string{"", ".php", ".asp", ".aspx", ".jsp", ".cgi"}, extension) || strings.ContainsAny(extension, "?=") {
		declared = "application/octet-stream"
	}
	head, _ := r.Peek(readers.HeadBytes)
	if mediaType, reader := readers.Identify(declared, head); reader != nil && !reader.IsList() {
		return mediaType
	}
	return ""
}

// item reads the file as if it had been served with no charset, so that it is decoded as a fetched page is.
func (d document) item(ctx context.Context, url string) item {
	it := item{url: url}
	it.Response = store.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {d.mediaType}}}
	it.skip = withContent(filepath.Base(d.path), d.path, func(r *bufio.Reader) (err error) {
		it.Response.Body, err = io.ReadAll(coding.Limit(r, maxBody))
		if errors.Is(err, coding.ErrTooLarge) {
			return errTooLarge
		}
		return cause(err)
	})
	if it.skip != nil {
		return it
	}
	_, reader := readers.Identify(d.mediaType, it.Response.Body)
	if reader == nil || reader.IsList() { // Whatever it looks like, its name chose it.
		reader = readers.For(d.mediaType)
	}
	it.skip = it.convert(ctx, reader)
	return it
}

// alone reads a document that came through a pipe, and so has no URL.
func (d document) alone(name string) source[item] {
	return func(ctx context.Context, emit func(item)) error {
		it := d.item(ctx, "")
		if it.skip != nil {
			return fmt.Errorf("cannot read %s: %w", name, it.skip)
		}
		emit(it)
		return nil
	}
}
