package corpus

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Records are written with gowarc, but read here. Its reader yields a record's block only with validation on, which
// hashes and copies every block and takes two to three times the CPU (see BenchmarkReadWARC). It also reads a header
// of any size into memory.

const (
	warcMagic = "WARC/"
	arcMagic  = "filedesc://"
)

// warcRecord is a record as it stands in the file.
type warcRecord struct {
	header   http.Header
	block    []byte
	tooLarge bool // the block was skipped
}

// readRecord gives io.EOF only between records.
func readRecord(r *bufio.Reader) (warcRecord, error) {
	if err := findRecord(r); err != nil {
		return warcRecord{}, err
	}
	header, err := readHeader(r)
	if err != nil {
		return warcRecord{}, unexpected(err)
	}
	length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if err != nil || length < 0 {
		return warcRecord{}, errors.New("the record has no valid Content-Length")
	}
	rec := warcRecord{header: header, tooLarge: length > maxBody}
	if rec.tooLarge {
		_, err = io.CopyN(io.Discard, r, length)
	} else {
		rec.block = make([]byte, length)
		_, err = io.ReadFull(r, rec.block)
	}
	if err == nil {
		err = checkEnd(r)
	}
	return rec, unexpected(err)
}

// checkEnd looks ahead for the verdict on a compressed record, whose checksum comes only after its last byte.
func checkEnd(r *bufio.Reader) error {
	const end = "\r\n\r\n"
	ahead, err := r.Peek(len(end + warcMagic))
	if err == nil && string(ahead) != end+warcMagic { // damage can make a record longer
		ahead, err = r.Peek(r.Size())
	}
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch {
	case bytes.HasPrefix(bytes.TrimLeft(ahead, end), []byte(warcMagic)):
		return nil
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, zstd.ErrCRCMismatch), errors.Is(err, zip.ErrChecksum), corrupt && string(ahead) != end:
		return err
	}
	return nil // Any other error is the next record's.
}

// findRecord reads past the blank lines that end a record and the version line that starts the next.
func findRecord(r *bufio.Reader) error {
	for {
		line, err := readLine(r, maxHeader)
		switch {
		case len(line) == 0 && err != nil:
			return err
		case len(line) == 0:
			continue
		case bytes.HasPrefix(line, []byte(warcMagic)), err != nil && strings.HasPrefix(warcMagic, string(line)):
			return unexpected(err)
		}
		return errNoRecord
	}
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// readHeader reads named fields up to a blank line. Unlike net/textproto it passes over a malformed line,
// since an archive holds whatever a server sent.
func readHeader(r *bufio.Reader) (http.Header, error) {
	header := make(http.Header, 8)
	var last []string
	for size := 0; size <= maxHeader; {
		line, err := readLine(r, maxHeader)
		size += len(line)
		name, value, named := strings.Cut(string(line), ":")
		switch {
		case len(line) == 0:
			return header, err
		case line[0] == ' ' || line[0] == '\t':
			if len(last) > 0 && len(last[len(last)-1]) < maxPreamble {
				last[len(last)-1] += " " + string(bytes.TrimSpace(line))
			}
		case named:
			name = http.CanonicalHeaderKey(strings.TrimSpace(name))
			header[name] = append(header[name], strings.TrimSpace(value))
			last = header[name]
		}
		if err != nil {
			return header, err
		}
	}
	return nil, fmt.Errorf("a header is larger than %d MiB", maxHeader>>20)
}
