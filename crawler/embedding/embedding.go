// Package embedding finds the pretrained word vectors that a crawl uses: in a folder, in Hugging Face's cache, or on
// its hub. It downloads only when its caller asks, and a file is in the cache only once it is whole.
//
// It follows HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_HUB_OFFLINE and HF_TOKEN, and shares the cache and the login with
// Python's huggingface_hub.
package embedding

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/forage/forage/classify/vectors"
)

// The models that Forage pins, and the name for doing without.
const (
	Default      = "sentence-transformers/all-MiniLM-L6-v2"
	Multilingual = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
	None         = "none"

	// MultilingualShort is what users type for Multilingual.
	MultilingualShort = "multilingual"
)

// pinned are the revisions that those names stand for, with their files. They need no files of settings, since
// they are run as a model that has none is.
var pinned = map[string]release{
	Default: {"1110a243fdf4706b3f48f1d95db1a4f5529b4d41", []file{
		{vectors.TokenizerFile, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"},
		{vectors.WeightsFile, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	}},
	Multilingual: {"e8f8c211226b894fcb81acc59f3b34ba3efd5f42", []file{
		{vectors.TokenizerFile, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"},
		{vectors.WeightsFile, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"},
	}},
}

// release is one commit of a model.
type release struct {
	commit string
	files  []file
}

type file struct {
	name string
	size int64
	sum  string // in hex: SHA-256, or the SHA-1 that Git gives a small file
}

// NotCachedError says that a model would have to be downloaded, and may not be.
type NotCachedError struct {
	Name    string
	Offline bool // HF_HUB_OFFLINE is what forbids it
}

func (e *NotCachedError) Error() string {
	if e.Offline {
		return e.Name + " is not on this machine, and HF_HUB_OFFLINE is set"
	}
	return e.Name + " is not on this machine"
}

// Options say whether and how a model may be downloaded. The zero value downloads nothing.
type Options struct {
	Download bool
	Proxy    string // as in fetch.Options

	OnNotice   func(string)            // before a download: what it is, and how large
	OnProgress func(done, total int64) // in bytes, many times a second
}

// Open maps a model. Its name is a folder, or OWNER/MODEL on the hub with an optional @REVISION. An empty name is the
// Default, and None gives nil. A model in the cache is checked for damage, and opened with no request.
func Open(ctx context.Context, name string, o Options) (*vectors.Table, error) {
	s, err := parseSource(name)
	switch {
	case err != nil || s == source{}:
		return nil, err
	case s.dir != "":
		return vectors.Open(s.dir)
	}
	h, err := newHub(o)
	if err != nil {
		return nil, err
	}
	dir, cached := h.cache.find(s)
	if !cached {
		if !o.Download {
			return nil, &NotCachedError{Name: s.String()}
		}
		return h.install(ctx, s)
	}
	s.revision = filepath.Base(dir)
	table, err := h.cache.open(s)
	if err != nil && o.Download && !h.offline {
		return h.install(ctx, s) // which replaces a file that has been damaged
	}
	return table, err
}

// Download is Open, but also checks what is cached against its checksums, and fetches what is missing or damaged.
// A name that is neither pinned nor a commit moves to its newest revision.
func Download(ctx context.Context, name string, o Options) (*vectors.Table, error) {
	s, err := parseSource(name)
	if err != nil {
		return nil, err
	}
	if s.repo == "" {
		return nil, fmt.Errorf("%s is not on the hub, so there is nothing to download", name)
	}
	h, err := newHub(o)
	if err != nil {
		return nil, err
	}
	if dir, cached := h.cache.find(s); cached && h.offline && !s.isPinned() {
		return h.cache.open(source{repo: s.repo, revision: filepath.Base(dir)})
	}
	return h.install(ctx, s)
}
