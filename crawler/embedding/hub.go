package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/fetch"
)

const (
	defaultEndpoint = "https://huggingface.co"
	maxRedirects    = 10
)

// hub is a client of the Hugging Face hub, or of a mirror.
type hub struct {
	Options
	cache    cache
	endpoint string
	token    string
	offline  bool
	client   *http.Client

	askTimeout   time.Duration // for an answer about a file
	stallTimeout time.Duration // between two pieces of a file
}

func newHub(o Options) (*hub, error) {
	cache, err := findCache()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	transport.Proxy = func(r *http.Request) (*url.URL, error) {
		proxyFor, err := fetch.ChooseProxy(o.Proxy)
		if err != nil {
			return nil, err
		}
		return proxyFor(r.URL), nil
	}
	return &hub{
		Options:      o,
		cache:        cache,
		endpoint:     strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint), "/"),
		token:        strings.TrimSpace(os.Getenv("HF_TOKEN")),
		offline:      slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))),
		client:       &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		askTimeout:   seconds("HF_HUB_ETAG_TIMEOUT", 10*time.Second),
		stallTimeout: seconds("HF_HUB_DOWNLOAD_TIMEOUT", 30*time.Second),
	}, nil
}

func seconds(variable string, preset time.Duration) time.Duration {
	if d, err := time.ParseDuration(os.Getenv(variable) + "s"); err == nil && d > 0 {
		return d
	}
	return preset
}

// checkRedirect keeps the token on the hub. A large file lies on another host, and the hub's redirect to it already
// says all that a HEAD request asks.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme {
		next.Header.Del("Authorization")
	}
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Size") != "" {
		return http.ErrUseLastResponse
	}
	return nil
}

// request asks for a file from a byte on. A status of 400 or more is a *refusal.
func (h *hub) request(ctx context.Context, method string, s source, name string, from int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, h.endpoint+"/"+s.repo+"/resolve/"+s.revision+"/"+name, nil)
	if err != nil || request.URL.Host == "" {
		return nil, errors.New("HF_ENDPOINT is not a URL such as " + defaultEndpoint)
	}
	if h.token != "" && !s.isPinned() {
		request.Header.Set("Authorization", "Bearer "+h.token)
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	response, err := h.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok { // its URL may be a signed one, many lines long
		return nil, fmt.Errorf("cannot reach %s: %w", request.URL.Host, failed.Err)
	}
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		response.Body.Close()
		return nil, &refusal{request.URL.Host, name, response.StatusCode}
	}
	return response, err
}

type refusal struct {
	host, file string
	status     int
}

func (r *refusal) Error() string {
	answer := fmt.Sprintf("%s answers %d %s for %s", r.host, r.status, http.StatusText(r.status), r.file)
	switch r.status {
	case http.StatusUnauthorized, http.StatusForbidden: // The hub does not tell a missing model from a private one.
		return answer + ": there is no such model or folder, or the model needs HF_TOKEN"
	case http.StatusNotFound:
		return answer + ": there is no such model or folder, or the model lacks that file"
	}
	return answer
}

var errSilent = errors.New("it does not answer")

// describe asks the hub for a revision's commit and files.
func (h *hub) describe(ctx context.Context, s source) (release, error) {
	var r release
	for _, name := range []string{vectors.TokenizerFile, vectors.WeightsFile} {
		header, err := h.head(ctx, s, name)
		if err != nil {
			return r, err
		}
		if r.commit == "" {
			r.commit = header.Get("X-Repo-Commit")
			s.revision = r.commit
		}
		size, _ := strconv.ParseInt(cmp.Or(header.Get("X-Linked-Size"), header.Get("Content-Length")), 10, 64)
		sum := strings.Trim(strings.TrimPrefix(cmp.Or(header.Get("X-Linked-Etag"), header.Get("Etag")), "W/"), `"`)
		if !isCommit(r.commit) || size <= 0 || !isChecksum(sum) {
			return r, fmt.Errorf("the answer for %s lacks its commit, size or checksum, so it is not the hub's", name)
		}
		r.files = append(r.files, file{name, size, sum})
	}
	return r, nil
}

var isChecksum = regexp.MustCompile(`^[0-9a-f]{40}([0-9a-f]{24})?$`).MatchString

// head gives the headers of a file, with the commit from whichever redirect on the way named it.
func (h *hub) head(ctx context.Context, s source, name string) (http.Header, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, h.askTimeout, errSilent)
	defer cancel()
	response, err := h.request(ctx, http.MethodHead, s, name, 0)
	if err != nil {
		return nil, err
	}
	response.Body.Close()
	for hop := response; hop != nil && response.Header.Get("X-Repo-Commit") == ""; hop = hop.Request.Response {
		response.Header.Set("X-Repo-Commit", hop.Header.Get("X-Repo-Commit"))
	}
	return response.Header, nil
}
