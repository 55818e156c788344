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

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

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
	listed := strings.Join(slices.Concat(header["Content-Encoding"], header["Transfer-Encoding"]), ",")
	codings := strings.Fields(strings.ReplaceAll(strings.ToLower(listed), ",", " "))
	if len(codings) > maxCodings {
		return store.Response{}, fmt.Errorf("it is coded %d times over", len(codings))
	}
	for _, coding := range slices.Backward(codings) {
		if response.Body, err = decode(coding, response.Body); err != nil {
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

// decode undoes one transfer or content coding. A truncated body gives as much as it holds, and a body that
// is not in the coding at all, because the archiver had decoded it, is returned as it is.
func decode(coding string, body []byte) ([]byte, error) {
	r := decoder(coding, body)
	if r == nil {
		return body, nil
	}
	defer r.Close()
	decoded, err := io.ReadAll(io.LimitReader(r, maxBody+1))
	switch {
	case len(decoded) > maxBody:
		return nil, errTooLarge
	case err == nil || len(decoded) > 0 && (errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrHeader)):
		return decoded, nil // ErrHeader here is padding after the stream
	case bytes.IndexByte(body, 0) < 0 || coding == "chunked":
		return body, nil
	}
	return nil, fmt.Errorf("its %s coding is damaged: %w", coding, err)
}

// decoder gives nil where there is nothing to undo.
func decoder(coding string, body []byte) io.ReadCloser {
	switch coding {
	case "chunked":
		return io.NopCloser(httputil.NewChunkedReader(bytes.NewReader(body)))
	case "gzip", "x-gzip":
		if r, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
			return r
		}
	case "deflate":
		if r, err := zlib.NewReader(bytes.NewReader(body)); err == nil {
			return r
		}
		return flate.NewReader(bytes.NewReader(body))
	case "br":
		return io.NopCloser(brotli.NewReader(bytes.NewReader(body)))
	case "zstd":
		if r, err := zstd.NewReader(bytes.NewReader(body), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBody)); err == nil {
			return r.IOReadCloser()
		}
	}
	return nil
}
