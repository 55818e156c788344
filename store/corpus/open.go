package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/klauspost/compress/gzip"
)

const gzipMagic = "\x1f\x8b"

// DamageError says where a file breaks off or stops making sense. All that came before that place has been read.
type DamageError struct {
	Path  string
	Place string
	Err   error
}

func (e *DamageError) Error() string {
	if errors.Is(e.Err, io.ErrUnexpectedEOF) {
		return fmt.Sprintf("%s is cut off %s; all before that was read, so copy or download the file again for the rest", e.Path, e.Place)
	}
	return fmt.Sprintf("%s is damaged %s: %v; all before that was read", e.Path, e.Place, e.Err)
}

func (e *DamageError) Unwrap() error { return e.Err }

// openFile is os.Open with an error fit for users.
func openFile(path string) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, cause(err))
	}
	return f, nil
}

// cause strips the system call and path from an error of package os.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// gunzip gives the content of r, whether or not it is gzipped.
func gunzip(r io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReaderSize(r, maxPreamble)
	if !startsWith(buffered, gzipMagic) {
		return buffered, nil
	}
	unzipped, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return bufio.NewReaderSize(&stickyReader{r: unzipped}, maxPreamble), nil
}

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

func startsWith(r *bufio.Reader, prefix string) bool {
	head, _ := r.Peek(len(prefix))
	return string(head) == prefix
}

var errLongLine = errors.New("a line is too long")

// readLine gives the next line without its end. The line is valid until the next read.
// A last line that has no end comes with io.EOF.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		if len(line) > limit {
			return nil, fmt.Errorf("%w: the limit is %d MiB", errLongLine, limit>>20)
		}
		var more []byte
		more, err = r.ReadSlice('\n')
		line = append(line, more...)
	}
	return bytes.TrimRight(line, "\r\n"), err
}
