package embedding

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/forage/forage/classify/vectors"
)

// source is a folder, or a repository on the hub and a revision of it. The zero source is no model.
type source struct {
	dir            string
	repo, revision string
}

var (
	// The parts become folders of the cache, so none starts with a dot.
	hubName  = regexp.MustCompile(`^(\w[\w.-]*/\w[\w.-]*)(?:@(\w[\w.-]*))?$`)
	isCommit = regexp.MustCompile(`^[0-9a-f]{40}$`).MatchString
)

func parseSource(name string) (source, error) {
	if strings.EqualFold(name, None) {
		return source{}, nil
	}
	if strings.EqualFold(name, MultilingualShort) { // before folders, since a crawl's may well have this name
		name = Multilingual
	}
	if dir, ok := folder(name); ok {
		return source{dir: dir}, nil
	}
	name = cmp.Or(name, Default)
	if page, ok := strings.CutPrefix(name, defaultEndpoint+"/"); ok {
		name = strings.TrimSuffix(strings.TrimSuffix(page, "/"), "/tree/main")
	}
	for repo := range pinned {
		if strings.EqualFold(name, repo) || strings.EqualFold(name, path.Base(repo)) {
			name = repo
		}
	}
	parts := hubName.FindStringSubmatch(name)
	if parts == nil {
		return source{}, fmt.Errorf("there is no folder %s, and a model on the hub is named like %s", name, Default)
	}
	return source{repo: parts[1], revision: cmp.Or(parts[2], pinned[parts[1]].commit, "main")}, nil
}

// folder gives the absolute path of the folder that a name stands for: itself, or the one that a model's file is in.
func folder(name string) (string, bool) {
	info, err := os.Stat(name)
	if err != nil {
		return "", false
	}
	if base := filepath.Base(name); !info.IsDir() && (base == vectors.WeightsFile || base == vectors.TokenizerFile) {
		name = filepath.Dir(name)
	}
	dir, err := filepath.Abs(name)
	return dir, err == nil
}

// Absolute gives a name that means the same model from any working directory.
func Absolute(name string) string {
	if s, err := parseSource(name); err == nil && s.dir != "" {
		return s.dir
	}
	return name
}

func (s source) isPinned() bool { return s.repo != "" && s.revision == pinned[s.repo].commit }

// String is the shortest name that parseSource reads back.
func (s source) String() string {
	_, hasPin := pinned[s.repo]
	switch {
	case s.repo == "":
		return s.dir
	case s.isPinned(), s.revision == "main" && !hasPin:
		return s.repo
	}
	return s.repo + "@" + s.revision
}
