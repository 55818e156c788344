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

	maxPause = 8 * time.Second
	maxWait  = 6 * time.Minute // in all. The hub counts requests in windows of five minutes.
)

// hub is a client of the Hugging Face hub, or of a mirror, for one download.
type hub struct {
	Options
	cache    cache
	endpoint string
	token    string
	offline  bool
	client   *http.Client

	askTimeout   time.Duration // for an answer about a file
	stallTimeout time.Duration // between two pieces of a file
	waited       time.Duration // for its rate limit, so far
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
		token:        findToken(),
		offline:      isSet("HF_HUB_OFFLINE"),
		client:       &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		askTimeout:   seconds("HF_HUB_ETAG_TIMEOUT", 10*time.Second),
		stallTimeout: seconds("HF_HUB_DOWNLOAD_TIMEOUT", 30*time.Second),
	}, nil
}

func isSet(variable string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv(variable)))
}

// findToken gives the token in the environment, or else the one that "hf auth login" saved.
func findToken() string {
	if isSet("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return ""
	}
	if token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))); token != "" {
		return token
	}
	path, err := locate(os.Getenv("HF_TOKEN_PATH"), "token")
	if err != nil {
		return ""
	}
	saved, _ := os.ReadFile(path) // Most users have not logged in.
	return strings.TrimSpace(string(saved))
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
	if h.token != "" {
		request.Header.Set("Authorization", "Bearer "+h.token)
	}
	if from > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	response, err := h.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok { // its URL may be a signed one, many lines long
		return nil, fmt.Errorf("cannot reach %s: %w", request.URL.Host, failed.Err)
	}
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized && h.token != "" {
		h.token = "" // A token that has expired must not keep a public model away.
		return h.request(ctx, method, s, name, from)
	}
	return nil, &refusal{request.URL.Host, name, response.StatusCode, askedWait(response.Header)}
}

// The hub says when its window of requests ends in a header such as RateLimit: "resolvers";r=0;t=55.
var windowEnd = regexp.MustCompile(`;\s*t\s*=\s*(\d+)`)

func askedWait(header http.Header) time.Duration {
	wait := header.Get("Retry-After")
	if match := windowEnd.FindStringSubmatch(header.Get("RateLimit")); match != nil {
		wait = match[1]
	}
	asked, _ := time.ParseDuration(wait + "s")
	return asked
}

// withinRateLimit tries again after a 429, as huggingface_hub does: when the hub says, or after ever longer pauses.
func (h *hub) withinRateLimit(ctx context.Context, try func() error) error {
	for pause := time.Second; ; pause *= 2 {
		err := try()
		refused, _ := errors.AsType[*refusal](err)
		if refused == nil || refused.status != http.StatusTooManyRequests {
			return err
		}
		wait := max(refused.wait, pause)
		if h.waited += wait; pause > maxPause || h.waited > maxWait {
			return err
		}
		if h.OnNotice != nil {
			h.OnNotice(fmt.Sprintf("%s limits its requests: trying again in %s", refused.host, wait))
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

type refusal struct {
	host, file string
	status     int
	wait       time.Duration // that it asks for
}

func (r *refusal) Error() string {
	answer := fmt.Sprintf("%s answers %d %s for %s", r.host, r.status, http.StatusText(r.status), r.file)
	switch r.status {
	case http.StatusUnauthorized, http.StatusForbidden: // The hub does not tell a missing model from a private one.
		return answer + ": there is no such model or folder, or the model needs a valid HF_TOKEN"
	case http.StatusNotFound:
		return answer + ": there is no such model or folder, or the model lacks that file"
	}
	return answer
}

var errSilent = errors.New("it does not answer")

// describe asks the hub for a revision's commit and files.
func (h *hub) describe(ctx context.Context, s source) (release, error) {
	var r release
	settings := []string{vectors.ConfigFile, vectors.PoolingFile, vectors.PromptsFile}
	// The weights come last, because a snapshot counts as whole once it has them.
	for _, name := range slices.Concat([]string{vectors.TokenizerFile}, settings, []string{vectors.WeightsFile}) {
		header, err := h.head(ctx, s, name)
		refused, _ := errors.AsType[*refusal](err)
		if refused != nil && refused.status == http.StatusNotFound && slices.Contains(settings, name) {
			continue
		}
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
	var header http.Header
	err := h.withinRateLimit(ctx, func() error {
		ctx, cancel := context.WithTimeoutCause(ctx, h.askTimeout, errSilent)
		defer cancel()
		response, err := h.request(ctx, http.MethodHead, s, name, 0)
		if err != nil {
			return err
		}
		response.Body.Close()
		header = response.Header
		for hop := response; hop != nil && header.Get("X-Repo-Commit") == ""; hop = hop.Request.Response {
			header.Set("X-Repo-Commit", hop.Header.Get("X-Repo-Commit"))
		}
		return nil
	})
	return header, err
}
