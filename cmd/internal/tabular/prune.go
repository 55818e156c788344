package tabular

import (
	"io/fs"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Replaces reports whether the output is a file or a folder that can be written anew, and not a stream.
func (f *File) Replaces() bool { return f.final != "" || f.folder != nil }

// Prune removes from a folder the files that an earlier writer made, and the last one did not, if stale says so of the
// URL and the label in their front matter. A file counts as a writer's only by both its front matter and its name.
func (f *File) Prune(stale func(url, label string) (bool, error)) (removed int, err error) {
	if f.folder == nil {
		return 0, nil
	}
	err = fs.WalkDir(f.folder.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		stem, isPage := strings.CutSuffix(name, ".md")
		if err != nil || !isPage || !entry.Type().IsRegular() || f.written[nameKey(stem)] == xxhash.Sum64String(stem) {
			return err
		}
		url, label, _ := frontMatterIn(f.folder, name)
		if url == "" || stem != stemOf(url) && stem != stemOf(url)+hashSuffix(url) {
			return nil
		}
		if remove, err := stale(url, label); err != nil || !remove {
			return err
		}
		removed++
		return f.folder.Remove(name)
	})
	return removed, f.failure(err)
}
