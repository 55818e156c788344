package embedding

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/forage/forage/classify/vectors"
)

// cache is the folder of huggingface_hub's cache. In a repository's folder, snapshots/COMMIT holds the files and
// refs/REVISION names a commit. Files are written beside those and renamed into place, so no lock is needed.
type cache string

const (
	repoPrefix  = "models--"
	partPattern = ".forage-*.incomplete"

	// abandoned is how long after its last write a part is taken for that of a download that was killed.
	abandoned = 10 * time.Minute
)

func findCache() (cache, error) {
	dir, err := locate(cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE")), "hub")
	return cache(dir), err
}

// locate makes a path absolute. An empty one stands for the usual name in HF_HOME.
func locate(path, usual string) (string, error) {
	if path == "" {
		base := filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join("~", ".cache")), "huggingface")
		path = filepath.Join(cmp.Or(os.Getenv("HF_HOME"), base), usual)
	}
	if rest, ok := strings.CutPrefix(path, "~"+string(filepath.Separator)); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("there is no folder for models (%w): set HF_HOME", err)
		}
		path = filepath.Join(home, rest)
	}
	return filepath.Abs(path)
}

func (c cache) path(repo string, parts ...string) string {
	return filepath.Join(string(c), repoPrefix+strings.ReplaceAll(repo, "/", "--"), filepath.Join(parts...))
}

func (c cache) snapshot(repo, commit string) string { return c.path(repo, "snapshots", commit) }

// find gives the folder of a model, and whether both of its files are there.
func (c cache) find(s source) (string, bool) {
	commit := s.revision
	if ref, err := os.ReadFile(c.path(s.repo, "refs", s.revision)); err == nil {
		commit = strings.TrimSpace(string(ref))
	}
	dir := c.snapshot(s.repo, commit)
	_, noTokenizer := os.Stat(filepath.Join(dir, vectors.TokenizerFile))
	_, noWeights := os.Stat(filepath.Join(dir, vectors.WeightsFile))
	return dir, isCommit(commit) && noTokenizer == nil && noWeights == nil
}

// open opens the snapshot of a commit, unless it is damaged.
func (c cache) open(s source) (*vectors.Table, error) {
	verified := make(chan error, 1)
	go func() { verified <- c.verify(s) }()
	table, err := vectors.Open(c.snapshot(s.repo, s.revision))
	if damage := <-verified; damage != nil {
		return nil, damage
	}
	return table, err
}

// sourceOf names a folder by its repository and commit, if it is in the cache.
func (c cache) sourceOf(dir string) source {
	commit := filepath.Base(dir)
	repoDir := filepath.Base(filepath.Dir(filepath.Dir(dir)))
	repo := strings.ReplaceAll(strings.TrimPrefix(repoDir, repoPrefix), "--", "/")
	if isCommit(commit) && c.snapshot(repo, commit) == dir {
		return source{repo: repo, revision: commit}
	}
	return source{dir: dir}
}

// write puts a file of a repository in place if fill succeeds, and otherwise leaves nothing.
func (c cache) write(repo, path string, fill func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return fmt.Errorf("%w; HF_HOME names another folder for models", err)
	}
	part, err := os.CreateTemp(c.path(repo), partPattern)
	if err != nil {
		return fmt.Errorf("%w; HF_HOME names another folder for models", err)
	}
	defer os.Remove(part.Name())
	defer part.Close()
	if err := fill(part); err != nil {
		return err
	}
	if err := errors.Join(part.Chmod(0o644), part.Sync(), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), path)
}

func (c cache) putRef(s source, commit string) error {
	return c.write(s.repo, c.path(s.repo, "refs", s.revision), func(part *os.File) error {
		_, err := part.WriteString(commit)
		return err
	})
}

func (c cache) removeAbandoned(repo string) {
	entries, _ := os.ReadDir(c.path(repo))
	for _, entry := range entries {
		isPart, _ := filepath.Match(partPattern, entry.Name())
		if info, err := entry.Info(); isPart && err == nil && time.Since(info.ModTime()) > abandoned {
			_ = os.Remove(c.path(repo, entry.Name()))
		}
	}
}
