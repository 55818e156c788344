package corpus

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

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

// withContent keeps a file open, and unpacked, while use runs.
func withContent(name, path string, use func(*bufio.Reader) error) error {
	f, err := openFile(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r, err := unpack(f)
	switch {
	case err != nil:
		return &DamageError{name, "at its start", err}
	case startsWith(r, arcMagic):
		return fmt.Errorf("%s is an ARC file, the forerunner of WARC; convert it first, as with warcio recompress", name)
	}
	return use(r)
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
