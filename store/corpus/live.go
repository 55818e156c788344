package corpus

import (
	"encoding/json"
	"io/fs"
	"strings"
)

// Flush sends on the rows that a writer to the file holds back, for a reader that takes them as they come.
// Parquet has no such way: it can be read only once it is whole.
func (f *File) Flush(w Writer[Row]) error {
	if chunks, ok := w.(chunkWriter); ok {
		w = chunks.Writer
	}
	if buffered, ok := w.(interface{ flush() error }); ok {
		if err := buffered.flush(); err != nil {
			return err
		}
	}
	if f.zip != nil {
		return f.failure(f.zip.Flush())
	}
	return nil
}

// These formats have no ending, so to close one is only to flush it.
func (j *jsonWriter[R]) flush() error { return j.Close() }
func (c *csvWriter[R]) flush() error  { return c.Close() }
func (w *warcWriter) flush() error    { return w.w.Flush() }

// Replaces reports whether the output is a file or a folder that can be written anew, and not a stream.
func (f *File) Replaces() bool { return f.final != "" || f.folder != nil }

// Prune removes from a folder the files that an earlier writer made, and the last one did not, for the URLs that owned
// claims. A file counts as a writer's only by both its front matter and its name.
func (f *File) Prune(owned func(url string) (bool, error)) (removed int, err error) {
	if f.folder == nil {
		return 0, nil
	}
	err = fs.WalkDir(f.folder.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		stem, isPage := strings.CutSuffix(name, ".md")
		if err != nil || !isPage || !entry.Type().IsRegular() || f.written[nameKey(stem)] {
			return err
		}
		var url string
		if quoted, ok := strings.CutPrefix(urlLineIn(f.folder, name), "url: "); ok {
			_ = json.Unmarshal([]byte(quoted), &url) // It stays empty if this fails.
		}
		if url == "" || stem != stemOf(url) && stem != stemOf(url)+hashSuffix(url) {
			return nil
		}
		if ours, err := owned(url); err != nil || !ours {
			return err
		}
		removed++
		return f.folder.Remove(name)
	})
	return removed, f.failure(err)
}
