package embedding

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/classify/vectors/vectorstest"
	"github.com/forage/forage/store"
)

const repo = "maker/birds"

var (
	online     = Options{Download: true}
	fileInPath = regexp.MustCompile(`^/small/|^.*/resolve/[^/]+/`)
)

// fakeHub answers as the hub does: a small file after a redirect on the same host, and a large one on another.
type fakeHub struct {
	url, home string
	commit    string
	files     map[string][]byte
	serving   sync.RWMutex // held by each request
	requests  atomic.Int32
	tokens    sync.Map                                          // the Authorization that each server last saw
	send      func(w http.ResponseWriter, r *http.Request) bool // may answer for the weights
	guard     func(w http.ResponseWriter, r *http.Request) bool // may answer for the hub
}

func startHub(t *testing.T) *fakeHub {
	h := &fakeHub{home: t.TempDir()}
	h.publish(t, "a", "bird albatross", "engine piston")
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.serving.RLock()
		defer h.serving.RUnlock()
		h.tokens.Store("storage", r.Header.Get("Authorization"))
		if h.send == nil || !h.send(w, r) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(h.files[vectors.WeightsFile]))
		}
	}))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.serving.RLock()
		defer h.serving.RUnlock()
		h.requests.Add(1)
		h.tokens.Store("hub", r.Header.Get("Authorization"))
		name := fileInPath.ReplaceAllString(r.URL.Path, "")
		data := h.files[name]
		switch {
		case h.guard != nil && h.guard(w, r):
		case r.URL.Path == "/small/"+name:
			w.Header().Set("X-Repo-Commit", h.commit)
			w.Header().Set("Etag", fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data))))
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
		case !strings.HasPrefix(r.URL.Path, "/"+repo+"/resolve/"):
			w.WriteHeader(http.StatusUnauthorized)
		case data == nil:
			w.WriteHeader(http.StatusNotFound)
		case name != vectors.WeightsFile:
			w.Header().Set("X-Repo-Commit", h.commit)
			http.Redirect(w, r, "/small/"+name, http.StatusTemporaryRedirect)
		default:
			w.Header().Set("X-Repo-Commit", h.commit)
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(data)))
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
			http.Redirect(w, r, strings.Replace(storage.URL, "127.0.0.1", "localhost", 1), http.StatusFound)
		}
	}))
	t.Cleanup(storage.Close)
	t.Cleanup(server.Close)
	h.url = server.URL
	for _, name := range []string{"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN",
		"HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN"} {
		t.Setenv(name, "")
	}
	t.Setenv("HF_HOME", h.home)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	return h
}

// python runs a script against the hub. The race detector cannot see that another process orders its requests between
// the test's changes to the hub, so the lock shows it.
func (h *fakeHub) python(t *testing.T, python, script string) string {
	t.Helper()
	pass := func() {
		h.serving.Lock()
		defer h.serving.Unlock()
	}
	pass()
	defer pass()
	return huggingFace(t, python, script)
}

func (h *fakeHub) publish(t *testing.T, digit string, groups ...string) {
	dir := vectorstest.WriteEncoder(t, groups...)
	h.commit = strings.Repeat(digit, 40)
	h.files = map[string][]byte{}
	for _, name := range []string{vectors.TokenizerFile, vectors.WeightsFile} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		h.files[name] = data
	}
}

func (h *fakeHub) pin(t *testing.T) {
	r := release{commit: h.commit}
	for _, name := range []string{vectors.TokenizerFile, vectors.WeightsFile} {
		r.files = append(r.files, file{name, int64(len(h.files[name])), fmt.Sprintf("%x", sha256.Sum256(h.files[name]))})
	}
	pinned[repo] = r
	t.Cleanup(func() { delete(pinned, repo) })
}

// cached lists the names of the files in the cache.
func (h *fakeHub) cached(t *testing.T) string {
	var names []string
	must(t, filepath.WalkDir(h.home, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, entry.Name())
		}
		return err
	}))
	return strings.Join(names, " ")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, name string, o Options, want string) {
	t.Helper()
	if _, err := Open(t.Context(), name, o); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestAModelIsDownloadedOnceAndAnnounced(t *testing.T) {
	h := startHub(t)
	t.Setenv("HF_TOKEN", "hunter")
	var notice string
	var left int64 = -1
	table, err := Open(t.Context(), repo, Options{
		Download: true, OnNotice: func(line string) { notice = line }, OnProgress: func(done, total int64) { left = total - done },
	})
	must(t, err)
	if want := filepath.Join(h.home, "hub", "models--maker--birds", "snapshots", h.commit); table.Dir() != want {
		t.Errorf("it is in %s, want %s", table.Dir(), want)
	}
	if !strings.Contains(notice, repo+", 1 MB") || left != 0 {
		t.Errorf("it said %q, and %d bytes were left", notice, left)
	}
	for server, want := range map[string]string{"hub": "Bearer hunter", "storage": ""} {
		if got, _ := h.tokens.Load(server); got != want {
			t.Errorf("the %s got the token %q", server, got)
		}
	}
	h.requests.Store(0)
	for _, name := range []string{repo, repo + "@" + h.commit, defaultEndpoint + "/" + repo + "/tree/main", filepath.Join(table.Dir(), vectors.WeightsFile)} {
		again, err := Open(t.Context(), name, online)
		must(t, err)
		if got := recordOf(again).Name; got != repo+"@"+h.commit || h.requests.Load() > 0 {
			t.Errorf("%s gave %s after %d requests", name, got, h.requests.Load())
		}
	}
}

func TestNothingIsDownloadedUnasked(t *testing.T) {
	h := startHub(t)
	refused(t, repo, Options{}, "not on this machine")
	t.Setenv("HF_HUB_OFFLINE", "TRUE")
	refused(t, repo, online, "HF_HUB_OFFLINE")
	refused(t, "", online, Default+" is not on this machine")
	if table, err := Open(t.Context(), None, online); table != nil || err != nil {
		t.Errorf("none gave %v, %v", table, err)
	}
	if n := h.requests.Load(); n > 0 {
		t.Errorf("%d requests", n)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	h := startHub(t)
	refused(t, "maker/none", online, "no such model or folder")
	refused(t, "./nowhere", online, "there is no folder ./nowhere")
	refused(t, "maker/../../birds", online, "there is no folder")
	refused(t, t.TempDir(), online, "has no tokenizer.json")

	h.files[vectors.TokenizerFile] = bytes.Replace(h.files[vectors.TokenizerFile], []byte("WordPiece"), []byte("BPE"), 1)
	refused(t, repo, online, `"BPE"`)
	if got := h.cached(t); got != vectors.TokenizerFile {
		t.Errorf("for a tokenizer that cannot be read, the cache got %s", got)
	}
	h.commit = "../../elsewhere"
	refused(t, repo, online, "not the hub's")
	h.publish(t, "b", "bird")
	delete(h.files, vectors.WeightsFile)
	refused(t, repo, online, "404 Not Found for model.safetensors")
	t.Setenv("HF_ENDPOINT", "mirror")
	refused(t, repo, online, "HF_ENDPOINT")
}

func TestABrokenTransferGoesOn(t *testing.T) {
	h := startHub(t)
	weights := h.files[vectors.WeightsFile]
	var ranges []string
	h.send = func(w http.ResponseWriter, r *http.Request) bool {
		if ranges = append(ranges, r.Header.Get("Range")); len(ranges) > 1 {
			return false
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
		_, _ = w.Write(weights[:500])
		return true
	}
	_, err := Open(t.Context(), repo, online)
	must(t, err)
	if got := strings.Join(ranges, ","); got != ",bytes=500-" {
		t.Errorf("it asked for %q", got)
	}
}

func TestABadTransferLeavesNoWeights(t *testing.T) {
	for want, send := range map[string]func(http.ResponseWriter, *http.Request, []byte){
		"broke off after 500 of": func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = w.Write(data[:500]) },
		"wrong checksum":         func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = w.Write(append(data[1:], 'x', 'y')) },
		"does not answer":        func(_ http.ResponseWriter, r *http.Request, _ []byte) { <-r.Context().Done() },
		"503":                    func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(http.StatusServiceUnavailable) },
	} {
		t.Run(want, func(t *testing.T) {
			h := startHub(t)
			h.pin(t)
			if want == "does not answer" {
				t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.2")
			}
			h.send = func(w http.ResponseWriter, r *http.Request) bool {
				send(w, r, bytes.Clone(h.files[vectors.WeightsFile]))
				return true
			}
			refused(t, repo, online, want)
			if got := h.cached(t); strings.Contains(got, vectors.WeightsFile) || strings.Contains(got, "incomplete") {
				t.Errorf("the cache has %s", got)
			}
		})
	}
}

func TestAModelIsNotThereUntilItIsWhole(t *testing.T) {
	h := startHub(t)
	h.pin(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	h.send = func(w http.ResponseWriter, r *http.Request) bool {
		_, _ = w.Write(h.files[vectors.WeightsFile][:500])
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
		return true
	}
	_, err := Open(ctx, repo, Options{Download: true, OnProgress: func(done, _ int64) {
		if done > int64(len(h.files[vectors.TokenizerFile])) { // The cache is as a kill would leave it.
			refused(t, repo, Options{}, "not on this machine")
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDownloadsAtOnceAllSucceedAndTidyUp(t *testing.T) {
	h := startHub(t)
	killed := filepath.Join(h.home, "hub", "models--maker--birds", ".forage-1.incomplete")
	must(t, os.MkdirAll(filepath.Dir(killed), 0o755))
	must(t, os.WriteFile(killed, nil, 0o644))
	must(t, os.Chtimes(killed, time.Time{}, time.Now().Add(-time.Hour)))
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			if _, err := Open(t.Context(), repo, online); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if got := strings.ReplaceAll(h.cached(t), h.commit, "COMMIT"); got != ".forage-COMMIT.json forage-COMMIT main model.safetensors tokenizer.json" {
		t.Errorf("the cache has %s", got)
	}
}

func TestDamageInTheCacheIsRefusedOrRepaired(t *testing.T) {
	for _, kind := range []string{"pinned", "pinned, with no receipt", "not pinned"} {
		t.Run(kind, func(t *testing.T) {
			h := startHub(t)
			if kind != "not pinned" {
				h.pin(t)
			}
			table, err := Open(t.Context(), repo, online)
			must(t, err)
			path, whole := filepath.Join(table.Dir(), vectors.WeightsFile), h.files[vectors.WeightsFile]
			flipped := bytes.Clone(whole)
			flipped[len(flipped)-4] ^= 1
			for _, repair := range []func(context.Context, string, Options) (*vectors.Table, error){Open, Download} {
				for _, damaged := range [][]byte{whole[:len(whole)-9], flipped} {
					if kind == "pinned, with no receipt" {
						must(t, os.Remove(cache(filepath.Join(h.home, "hub")).receiptPath(repo, h.commit)))
					}
					must(t, os.Remove(path)) // Some systems cannot cut a file that is mapped.
					must(t, os.WriteFile(path, damaged, 0o644))
					refused(t, repo, Options{}, "the cached model.safetensors of "+repo)
					_, err = repair(t.Context(), repo, online)
					must(t, err)
					if got, _ := os.ReadFile(path); !bytes.Equal(got, whole) {
						t.Error("the damage is still there")
					}
				}
			}
		})
	}
}

func TestTheProxyCarriesTheDownload(t *testing.T) {
	h := startHub(t)
	t.Setenv("HF_ENDPOINT", "http://hub.test")
	refused(t, "maker/none", Options{Download: true, Proxy: h.url}, "hub.test answers 401")
}

func TestACrawlKeepsItsRevision(t *testing.T) {
	h := startHub(t)
	crawl := store.Memory()
	first, err := Open(t.Context(), repo, online)
	must(t, err)
	must(t, SaveRecord(t.Context(), crawl, first))
	h.publish(t, "b", "coffee tea")
	newer, err := Download(t.Context(), repo, Options{})
	must(t, err)

	record, err := LoadRecord(t.Context(), crawl)
	must(t, err)
	for _, name := range []string{"", repo} {
		again, err := Open(t.Context(), record.Resolve(name), Options{})
		must(t, err)
		if change := record.Change(again); change != "" {
			t.Error(change)
		}
	}
	if change := record.Change(newer); !strings.Contains(change, "to "+repo+"@"+h.commit) {
		t.Errorf("another revision gave %q", change)
	}
	if record.Table().Fingerprint() != first.Fingerprint() {
		t.Error("a reader of the crawl got other vectors")
	}
	must(t, SaveRecord(t.Context(), crawl, nil))
	record, err = LoadRecord(t.Context(), crawl)
	must(t, err)
	if record.Table() != nil {
		t.Error("a reader uses vectors that the last run did without")
	}
}
