//go:build unix

package tabular

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAFileIsWholeOrUntouched(t *testing.T) {
	dir := tree(t, "real", "old")
	link := filepath.Join(dir, "link")
	must(0, os.Symlink("real", link))
	for _, want := range []string{"old", "new"} {
		f := must(CreateAtomic(link))
		must(io.WriteString(f, "new"))
		equal(t, "before the commit", string(must(os.ReadFile(link))), "old")
		if runtime.GOOS == "linux" {
			equal(t, "files that a kill would leave", len(must(os.ReadDir(dir))), 2)
		}
		if want == "new" {
			must(0, f.Commit())
		}
		must(0, f.Close())
		equal(t, "after", string(must(os.ReadFile(filepath.Join(dir, "real")))), want)
		equal(t, "files", len(must(os.ReadDir(dir))), 2)
		equal(t, "permissions", must(os.Stat(link)).Mode().Perm(), 0o600)
	}
}

func TestADescriptorIsWrittenInPlace(t *testing.T) {
	path := file(t, "first ")
	opened := must(os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0))
	defer opened.Close()
	f := must(CreateAtomic(fmt.Sprintf("/dev/fd/%d", opened.Fd())))
	must(io.WriteString(f, "second"))
	must(0, f.Commit())
	must(0, f.Close())
	equal(t, "content", string(must(os.ReadFile(path))), "first second")
}

func TestUnwritablePaths(t *testing.T) {
	_, err := CreateAtomic(filepath.Join(t.TempDir(), "missing", "out.csv"))
	mentions(t, err, "cannot write", "out.csv", "no folder")
	_, err = CreateAtomic(t.TempDir())
	mentions(t, err, "is a directory")
}
