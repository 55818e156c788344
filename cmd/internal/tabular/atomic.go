package tabular

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// File is an output that takes its name only when it is whole. Write to it, Commit, and always Close.
type File struct {
	name    string // as the user gave it
	w       io.Writer
	zip     *gzip.Writer // nil unless w is it
	file    *os.File     // nil for a Stream
	final   string       // where file is renamed to; empty if it is written in place, or has been renamed
	part    string       // what file is called until then
	unnamed bool         // file has no name yet

	folder  *os.Root          // for the format Files, which needs nothing else
	written map[uint64]uint64 // hashes of the names that the last writer has put there, by those of the folded names
	mark    bool              // a byte-order mark is due
}

// Stream is a File for a writer that is already open, such as standard output.
func Stream(w io.Writer, name string) *File { return &File{name: name, w: w} }

// CreateAtomic starts a file beside path, which Commit renames to it. A file that is there keeps its content until
// then, and its permissions after. A device or a pipe, such as /dev/stdout, is written in place.
func CreateAtomic(path string) (*File, error) {
	// Opened anew, these would have an offset of their own, and the shell's next command would write over ours.
	switch path {
	case "/dev/stdout", "/dev/fd/1":
		return Stream(os.Stdout, path), nil
	case "/dev/stderr", "/dev/fd/2":
		return Stream(os.Stderr, path), nil
	}
	f := &File{name: path}
	if err := f.open(); err != nil {
		return nil, f.failure(err)
	}
	f.w = f.file
	return f, nil
}

func (f *File) open() error {
	old, err := os.Stat(f.name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	final := f.name
	if old != nil {
		// Opening it also refuses a folder and a read-only file now, and not after the work.
		if f.file, err = os.OpenFile(f.name, os.O_WRONLY|os.O_APPEND, 0); err != nil || !old.Mode().IsRegular() || isDescriptor(f.name) {
			return err
		}
		_ = f.file.Close() // nothing was written
		if final, err = filepath.EvalSymlinks(f.name); err != nil {
			return err
		}
	}
	dir, _ := filepath.Split(final)
	f.part = dir + ".forage-" + rand.Text()[:8] + ".part"
	f.file, err = createUnnamed(dir + ".")
	if f.unnamed = err == nil; !f.unnamed {
		f.file, err = os.OpenFile(f.part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s", dir)
	}
	if err != nil {
		return err
	}
	f.final = final
	if old != nil {
		_ = f.file.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return nil
}

// isDescriptor tells a name for an open descriptor. It may lead to a file that the shell opened, which is not ours to replace.
func isDescriptor(path string) bool {
	return strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// Wrap has all that is written from now on go through another writer.
func (f *File) Wrap(wrap func(io.Writer) io.Writer) { f.w = wrap(f.w) }

// Gzip compresses all that is written from now on.
func (f *File) Gzip() {
	f.zip = gzip.NewWriter(f.w)
	f.w = f.zip
}

// MarkUTF8 puts a byte-order mark before what is written, without which a spreadsheet reads CSV in a local code page.
func (f *File) MarkUTF8() { f.mark = true }

func (f *File) Write(p []byte) (int, error) {
	if f.mark {
		f.mark = false
		if _, err := io.WriteString(f.w, "\ufeff"); err != nil {
			return 0, f.failure(err)
		}
	}
	n, err := f.w.Write(p)
	return n, f.failure(err)
}

// Commit makes the file durable and gives it its name.
func (f *File) Commit() error {
	if f.zip != nil {
		if err := f.zip.Close(); err != nil {
			return f.failure(err)
		}
	}
	if f.final == "" {
		return nil
	}
	err := f.file.Sync()
	if err == nil && f.unnamed {
		err = giveName(f.file, f.part)
		f.unnamed = err != nil
	}
	if err := errors.Join(err, f.file.Close()); err != nil {
		return f.failure(err)
	}
	if err := os.Rename(f.part, f.final); err != nil {
		return f.failure(err)
	}
	f.file, f.final = nil, ""
	return nil
}

// Close drops the file unless it was committed.
func (f *File) Close() error {
	if f.folder != nil {
		return f.folder.Close()
	}
	if f.file == nil {
		return nil
	}
	file := f.file
	f.file = nil
	err := file.Close()
	if f.unnamed {
		return nil
	}
	if f.final != "" {
		return os.Remove(f.part)
	}
	return f.failure(err)
}

func (f *File) failure(err error) error {
	if err == nil {
		return nil
	}
	return &writeError{f.name, err}
}

// writeError names the file as the user knows it, and not by its temporary name.
type writeError struct {
	name string
	err  error
}

func (e *writeError) Error() string {
	cause := e.err
	if failed, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = failed.Err
	}
	return fmt.Sprintf("cannot write %s: %v", e.name, cause)
}

func (e *writeError) Unwrap() error { return e.err }
