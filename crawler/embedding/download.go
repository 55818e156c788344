package embedding

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/forage/forage/classify/vectors"
)

// maxFruitless is how many requests in a row may bring nothing new before a download fails.
const maxFruitless = 3

// install brings the cache up to a model's release, and opens it.
func (h *hub) install(ctx context.Context, s source) (*vectors.Table, error) {
	dir, err := h.fetchRelease(ctx, s)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, errOffline):
		return nil, &NotCachedError{Name: s.String(), Offline: true}
	case err != nil:
		return nil, fmt.Errorf("cannot download %s: %w", s, err)
	}
	return vectors.Open(dir)
}

var errOffline = errors.New("offline")

func (h *hub) fetchRelease(ctx context.Context, s source) (dir string, err error) {
	r := pinned[s.repo]
	if !s.isPinned() {
		if h.offline {
			return "", errOffline
		}
		if r, err = h.describe(ctx, s); err != nil {
			return "", err
		}
	}
	dir = h.cache.snapshot(s.repo, r.commit)
	missing := slices.DeleteFunc(slices.Clone(r.files), func(f file) bool { return f.isAt(filepath.Join(dir, f.name)) })
	if len(missing) > 0 {
		if err := h.fetchFiles(ctx, source{repo: s.repo, revision: r.commit}, missing); err != nil {
			return "", err
		}
	}
	if err := h.cache.keep(s.repo, r); err != nil && len(missing) > 0 { // A cache that is whole may be read-only.
		return "", err
	}
	if s.revision == r.commit {
		return dir, nil
	}
	return dir, h.cache.putRef(s, r.commit)
}

func (h *hub) fetchFiles(ctx context.Context, s source, files []file) error {
	if h.offline {
		return errOffline
	}
	if s.isPinned() { // Nothing has been asked yet, and a download that cannot start is not announced.
		if _, err := h.head(ctx, s, files[0].name); err != nil {
			return err
		}
	}
	var done, total int64
	for _, f := range files {
		total += f.size
	}
	if h.OnNotice != nil {
		h.OnNotice(fmt.Sprintf("Downloading word vectors, once: %s, %s, into %s", s.repo, Megabytes(total), h.cache))
	}
	h.cache.removeAbandoned(s.repo)
	dir := h.cache.snapshot(s.repo, s.revision)
	for _, f := range files {
		if f.name == vectors.WeightsFile { // They may be gigabytes, and are of no use without their tokenizer.
			if err := vectors.CheckTokenizer(dir); err != nil {
				return err
			}
		}
		progress := func(size int64) {
			if h.OnProgress != nil {
				h.OnProgress(done+size, total)
			}
		}
		path := filepath.Join(dir, f.name)
		err := h.cache.write(s.repo, path, func(part *os.File) error { return h.fetchFile(ctx, s, f, part, progress) })
		if err != nil && !f.isAt(path) { // Another process may have put it there.
			return err
		}
		done += f.size
	}
	return nil
}

// Megabytes writes a size for people, rounded up.
func Megabytes(size int64) string { return fmt.Sprintf("%d MB", (size+999_999)/1_000_000) }

// fetchFile goes on from where a connection broke, and then checks the whole.
func (h *hub) fetchFile(ctx context.Context, s source, f file, part *os.File, progress func(int64)) error {
	t := &transfer{part: part, progress: progress}
	for fruitless := 0; t.size < f.size; {
		before := t.furthest
		err := h.withinRateLimit(ctx, func() error { return h.fetchRest(ctx, s, f, t) })
		refused, _ := errors.AsType[*refusal](err)
		_, unwritable := errors.AsType[*os.PathError](err)
		if unwritable || ctx.Err() != nil || refused != nil && refused.status < http.StatusInternalServerError {
			return err
		}
		if t.furthest > before {
			fruitless = 0
		} else if fruitless++; fruitless == maxFruitless {
			return fmt.Errorf("%s broke off after %d of %d bytes: %w", f.name, t.furthest, f.size, cmp.Or(err, io.ErrUnexpectedEOF))
		}
	}
	if !f.isAt(part.Name()) {
		return fmt.Errorf("%s arrived with the wrong checksum", f.name)
	}
	return nil
}

func (h *hub) fetchRest(ctx context.Context, s source, f file, t *transfer) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(h.stallTimeout, func() { cancel(errSilent) })
	defer stall.Stop()
	t.alive = func() { stall.Reset(h.stallTimeout) }

	response, err := h.request(ctx, http.MethodGet, s, f.name, t.size)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		t.size = 0
	}
	_, err = io.Copy(t, io.LimitReader(response.Body, f.size-t.size))
	return err
}

// transfer is a file on its way.
type transfer struct {
	part     *os.File
	size     int64
	furthest int64 // the largest size so far, since a server that ignores ranges starts again
	progress func(size int64)
	alive    func()
}

func (t *transfer) Write(data []byte) (int, error) {
	t.alive()
	n, err := t.part.WriteAt(data, t.size)
	t.size += int64(n)
	t.furthest = max(t.furthest, t.size)
	t.progress(t.size)
	return n, err
}

// isAt reports whether a path holds exactly this file.
func (f file) isAt(path string) bool {
	stored, err := os.Open(path)
	if err != nil {
		return false
	}
	defer stored.Close()
	sum := sha256.New()
	if len(f.sum) == 2*sha1.Size {
		sum = sha1.New()
		fmt.Fprintf(sum, "blob %d\x00", f.size)
	}
	size, err := io.Copy(sum, stored)
	return err == nil && size == f.size && hex.EncodeToString(sum.Sum(nil)) == f.sum
}
