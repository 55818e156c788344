package embedding

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/forage/forage/classify/vectors"
)

// requireToken makes the hub a private mirror.
func (h *fakeHub) requireToken(token string) {
	h.guard = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") == token {
			return false
		}
		w.WriteHeader(http.StatusUnauthorized)
		return true
	}
}

func TestAPrivateMirrorGetsTheTokenForAPinnedModel(t *testing.T) {
	h := startHub(t)
	h.pin(t)
	h.requireToken("Bearer saved")
	refused(t, repo, online, "needs a valid HF_TOKEN")
	must(t, os.WriteFile(filepath.Join(h.home, "token"), []byte("saved\n"), 0o600))
	for variable, value := range map[string]string{"HF_TOKEN": "other", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"} {
		t.Setenv(variable, value)
		refused(t, repo, online, "401")
		t.Setenv(variable, "")
	}
	_, err := Open(t.Context(), repo, online)
	must(t, err)
}

func TestAnExpiredTokenStillGetsAPublicModel(t *testing.T) {
	h := startHub(t)
	h.requireToken("")
	t.Setenv("HF_TOKEN", "expired")
	_, err := Open(t.Context(), repo, online)
	must(t, err)
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	limitOnce := func(header, value string) func(http.ResponseWriter, *http.Request) bool {
		var done atomic.Bool
		return func(w http.ResponseWriter, _ *http.Request) bool {
			if done.Swap(true) {
				return false
			}
			w.Header().Set(header, value)
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
	}
	h := startHub(t)
	h.guard = limitOnce("Retry-After", "86400")
	refused(t, repo, online, "429")

	h.guard, h.send = limitOnce("RateLimit", `"resolvers";r=0;t=2`), limitOnce("X-Nothing", "")
	var waits []string
	_, err := Open(t.Context(), repo, Options{Download: true, OnNotice: func(line string) {
		if _, wait, ok := strings.Cut(line, "trying again in "); ok {
			waits = append(waits, wait)
		}
	}})
	must(t, err)
	if got := fmt.Sprint(waits); got != "[2s 1s]" {
		t.Errorf("it waited %s", got)
	}
}

func TestAModelComesWithItsSettings(t *testing.T) {
	h := startHub(t)
	h.files[vectors.PoolingFile] = []byte(`{"pooling_mode_cls_token": true}`)
	table, err := Open(t.Context(), repo, online)
	must(t, err)
	if encoder := table.Encoder(); encoder.Query("bird engine", 8).Dot(encoder.Query("bird", 8)) < 0.999 {
		t.Error("the first token does not stand for the text")
	}
	h.publish(t, "b", "bird")
	h.files[vectors.ConfigFile] = []byte(`{"model_type": "deberta"}`)
	refused(t, repo+"@next", online, `"deberta"`)
}

// huggingFace runs a line of Python with the hub's own library as hub, and its command as hf.
func huggingFace(t *testing.T, python, line string) string {
	t.Helper()
	const prelude = "import sys, huggingface_hub as hub\nfrom huggingface_hub.cli.hf import main\n" +
		"def hf(*arguments): sys.argv[1:] = arguments; main()\n"
	script := exec.Command(python, "-c", prelude+line)
	script.Stderr = t.Output()
	output, err := script.Output()
	must(t, err)
	return strings.TrimSpace(string(output))
}

func TestTheCacheAndTheLoginAreSharedWithPython(t *testing.T) {
	python := os.Getenv("FORAGE_TEST_PYTHON")
	if python == "" && os.Getenv("CI") != "true" {
		t.Skip("FORAGE_TEST_PYTHON names no Python with the packages of .ci/requirements.txt")
	}
	h := startHub(t)
	h.pin(t)
	t.Setenv("HF_ENDPOINT", h.url)
	t.Setenv("HF_HUB_CACHE", filepath.Join(h.home, "hub"))
	t.Setenv("HF_TOKEN_PATH", filepath.Join(h.home, "login"))
	for _, variable := range []string{"HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_UPDATE_CHECK", "HF_HUB_DISABLE_XET"} {
		t.Setenv(variable, "1")
	}
	h.guard = func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.Header.Get("Authorization") != "Bearer hf_secret":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/whoami-v2":
			fmt.Fprint(w, `{"name": "me", "auth": {"accessToken": {"displayName": "mine", "role": "read"}}}`)
		default:
			return false
		}
		return true
	}
	h.python(t, python, `hub.login("hf_secret", add_to_git_credential=False)`)
	ours, err := Open(t.Context(), repo, online)
	must(t, err)

	// Python finds Forage's snapshot, and fetches a newer one for Forage to find.
	first := h.commit
	h.publish(t, "b", "coffee tea")
	found := h.python(t, python, fmt.Sprintf(`print(hub.try_to_load_from_cache(%q, "model.safetensors", revision=%q))`+
		"\n"+`for name in "tokenizer.json", "model.safetensors": hub.hf_hub_download(%[1]q, name)`, repo, first))
	if found != filepath.Join(ours.Dir(), vectors.WeightsFile) {
		t.Errorf("Python found %s", found)
	}
	h.python(t, python, `hf("cache", "prune", "--yes")`)
	for name, word := range map[string]string{repo: "albatross", repo + "@main": "coffee"} {
		table, err := Open(t.Context(), name, Options{})
		must(t, err)
		if table.Word(word) == nil {
			t.Errorf("%s does not know %s", name, word)
		}
	}
}
