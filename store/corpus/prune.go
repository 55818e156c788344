package corpus

import (
	"encoding/json"
	"io/fs"
	"strings"
)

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
