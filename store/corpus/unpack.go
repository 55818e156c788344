package corpus

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// The first bytes of the containers that files come in.
const (
	gzipMagic       = "\x1f\x8b"
	zstdMagic       = "\x28\xb5\x2f\xfd"
	dictionaryMagic = "\x5d\x2a\x4d\x18" // the skippable frame in which a .warc.zst holds its dictionary
	zipMagic        = "PK\x03\x04"
)

const (
	maxDictionary = 16 << 20
	maxZstdWindow = 128 << 20 // what zstd --long uses
)

// unpack gives the content of a file: that of the WARC files in it if it is a WACZ file, else what decompress gives.
func unpack(f *os.File) (*bufio.Reader, error) {
	r, err := decompress(f)
	if err != nil || !startsWith(r, zipMagic) {
		return r, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	zipped, err := zip.NewReader(f, info.Size())
	if errors.Is(err, zip.ErrFormat) {
		return nil, io.ErrUnexpectedEOF // Its list of files is at its end.
	}
	if err != nil {
		return nil, err
	}
	var members []io.Reader
	for _, file := range zipped.File {
		name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(file.Name), ".gz"), ".zst")
		if strings.HasSuffix(name, ".warc") && !strings.HasPrefix(file.Name, "__MACOSX/") {
			members = append(members, &zipMember{file: file})
		}
	}
	if len(members) == 0 {
		return r, nil
	}
	return buffer(io.MultiReader(members...)), nil
}

// zipMember is opened when it is first read, so that only one is held at a time.
type zipMember struct {
	file    *zip.File
	content io.Reader
}

func (m *zipMember) Read(p []byte) (int, error) {
	if m.content == nil {
		stored, err := m.file.Open()
		if err != nil {
			return 0, err
		}
		if m.content, err = decompress(stored); err != nil {
			return 0, err
		}
	}
	n, err := m.content.Read(p)
	if err != nil {
		m.content = strings.NewReader("")
	}
	return n, err
}

// decompress gives the content of r, whether it is plain, gzip or zstd.
func decompress(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReaderSize(r, maxPreamble)
	var err error
	switch {
	case startsWith(buffered, gzipMagic):
		r, err = gzip.NewReader(buffered)
	case startsWith(buffered, zstdMagic):
		r, err = newZstdReader(buffered)
	case startsWith(buffered, dictionaryMagic):
		var dictionary []byte
		if dictionary, err = readDictionary(buffered); err == nil {
			r, err = newZstdReader(buffered, zstd.WithDecoderDicts(dictionary))
		}
	default:
		return buffered, nil
	}
	if err != nil {
		return nil, err
	}
	return buffer(r), nil
}

// newZstdReader starts no goroutine, so its reader needs no Close.
func newZstdReader(r io.Reader, options ...zstd.DOption) (io.Reader, error) {
	return zstd.NewReader(r, append(options, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))...)
}

// readDictionary reads the opening frame of a .warc.zst. The dictionary in it may itself be compressed.
func readDictionary(r io.Reader) ([]byte, error) {
	var frame struct{ Magic, Size uint32 }
	if err := binary.Read(r, binary.LittleEndian, &frame); err != nil {
		return nil, err
	}
	if frame.Size > maxDictionary {
		return nil, fmt.Errorf("its dictionary is larger than %d MiB", maxDictionary>>20)
	}
	dictionary := make([]byte, frame.Size)
	if _, err := io.ReadFull(r, dictionary); err != nil || !bytes.HasPrefix(dictionary, []byte(zstdMagic)) {
		return dictionary, unexpected(err)
	}
	plain, err := newZstdReader(bytes.NewReader(dictionary))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(plain, maxDictionary))
}

func buffer(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(&stickyReader{r: r}, maxPreamble) }

// stickyReader repeats its first error, which a Peek would otherwise swallow.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
