package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/forage/forage/extract/coding"
	"github.com/forage/forage/store"
)

var (
	errTooLarge = fmt.Errorf("it is larger than %d MiB", maxBody>>20)
	errNotHTTP  = errors.New("the record holds no HTTP response")
)

// parseResponse reads an HTTP response as it came over the wire. The block's length is the truth, and not
// Content-Length: archivers truncate bodies, and some decode them and keep the old header.
func parseResponse(block []byte) (store.Response, error) {
	response, err := splitResponse(block)
	for err == nil && response.Status < 200 && bytes.HasPrefix(response.Body, []byte("HTTP/")) {
		response, err = splitResponse(response.Body)
	}
	if err != nil {
		return store.Response{}, err
	}
	header := response.Header
	if strings.Contains(strings.ToLower(strings.Join(header["Transfer-Encoding"], ",")), "chunked") {
		response.Body = unchunk(response.Body)
	}
	if codings := slices.Concat(header["Content-Encoding"], header["Transfer-Encoding"]); len(codings) > 0 {
		if response.Body, err = decode(codings, response.Body); err != nil {
			return store.Response{}, err
		}
	}
	for _, name := range []string{"Content-Encoding", "Transfer-Encoding", "Set-Cookie", "Set-Cookie2"} {
		delete(header, name)
	}
	if header["Content-Length"] != nil {
		header.Set("Content-Length", strconv.Itoa(len(response.Body)))
	}
	return response, nil
}

func splitResponse(block []byte) (store.Response, error) {
	rest := bytes.NewReader(block)
	r := bufio.NewReaderSize(rest, 512)
	line, _ := readLine(r, maxHeader)
	words := strings.Fields(string(line))
	if len(words) < 2 || !strings.HasPrefix(words[0], "HTTP/") {
		return store.Response{}, errNotHTTP
	}
	status, err := strconv.Atoi(words[1])
	if err != nil || status < 100 || status > 999 {
		return store.Response{}, errNotHTTP
	}
	header, err := readHeader(r)
	if err != nil && !errors.Is(err, io.EOF) {
		return store.Response{}, err
	}
	return store.Response{Status: status, Header: header, Body: block[len(block)-rest.Len()-r.Buffered():]}, nil
}

// A body in an archive may be truncated, and then gives as much as it holds. It may also not be in its coding at all,
// because the archiver had decoded it, and is then returned as it is.

func unchunk(body []byte) []byte {
	plain, err := io.ReadAll(httputil.NewChunkedReader(bytes.NewReader(body)))
	if err == nil || len(plain) > 0 && errors.Is(err, io.ErrUnexpectedEOF) {
		return plain
	}
	return body
}

var decoders = sync.Pool{New: func() any { return new(coding.Decoder) }}

func decode(codings []string, body []byte) ([]byte, error) {
	decoder := decoders.Get().(*coding.Decoder)
	defer decoders.Put(decoder)
	defer decoder.Release()
	coded := bytes.NewReader(body)
	r, err := decoder.Decode(coded, codings, maxBody)
	if r == coded {
		return body, nil
	}
	var plain []byte
	if err == nil {
		plain, err = io.ReadAll(r)
	}
	switch {
	case errors.Is(err, coding.ErrTooLarge):
		return nil, errTooLarge
	case err == nil || len(plain) > 0 && errors.Is(err, io.ErrUnexpectedEOF):
		return plain, nil
	case bytes.IndexByte(body, 0) < 0:
		return body, nil
	}
	return nil, fmt.Errorf("its coding is damaged: %w", err)
}
