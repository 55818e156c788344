package main

import (
	"cmp"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/extract"
)

// serveIndex is a search engine over a web. It gives three pages at a time, those that say the query's words most.
func serveIndex(t *testing.T, web *replay.Web) string {
	var docs []*extract.Doc
	for url := range web.Pages() {
		response, err := web.RoundTrip(httptest.NewRequest(http.MethodGet, url, nil))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		docs = append(docs, extract.Parse(url, response.Header, body))
	}
	index := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mentions := map[*extract.Doc]int{}
		for _, doc := range docs {
			for word := range strings.FieldsSeq(r.FormValue("q")) {
				mentions[doc] += strings.Count(strings.ToLower(doc.Text), word)
			}
		}
		ranked := slices.SortedStableFunc(slices.Values(docs), func(a, b *extract.Doc) int { return cmp.Compare(mentions[b], mentions[a]) })
		page, _ := strconv.Atoi(r.FormValue("page"))
		var found []map[string]string
		for _, doc := range ranked[3*(page-1) : 3*page] {
			found = append(found, map[string]string{"url": doc.URL, "title": doc.Title, "content": doc.Text[:min(len(doc.Text), 200)]})
		}
		_ = json.NewEncoder(w).Encode(found)
	}))
	t.Cleanup(index.Close)
	return index.URL
}

func startSearx(t *testing.T, index string) string {
	program, err := exec.LookPath("searx-run")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil || testing.Short() {
		t.Skip("it starts Debian's searx")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := free.Addr().String()
	_ = free.Close()
	_, port, _ := net.SplitHostPort(address)

	template, err := os.ReadFile("testdata/searx.yml")
	if err != nil {
		t.Fatal(err)
	}
	settings := filepath.Join(t.TempDir(), "settings.yml")
	if err := os.WriteFile(settings, []byte(strings.NewReplacer("$PORT", port, "$INDEX", index).Replace(string(template))), 0o600); err != nil {
		t.Fatal(err)
	}
	searx := exec.CommandContext(t.Context(), program)
	searx.Env = []string{"SEARX_SETTINGS_PATH=" + settings, "PATH=/usr/bin:/bin"}
	searx.Stderr = t.Output()
	if err := searx.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = searx.Wait(); close(ended) }()
	t.Cleanup(func() { <-ended })
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return "http://" + address
		}
		select {
		case <-ended:
			t.Fatal("searx did not start")
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func TestACrawlFromASentenceThroughSearx(t *testing.T) {
	t.Setenv("HF_HUB_OFFLINE", "1")
	web := replay.Generate(replay.WebOptions{Pages: 400})
	subject := web.Subjects()[0]
	server := startSearx(t, serveIndex(t, web))
	proxy := httptest.NewServer(web)
	defer proxy.Close()
	dir := filepath.Join(t.TempDir(), "crawl")
	forage := func(args ...string) string {
		return string(outputOf(t, exec.Command("forage", append(args, "--dir", dir)...)))
	}

	// With no link followed, every page must come of a query.
	forage("crawl", "--topic", web.Topic(subject), "--search", server, "--proxy", proxy.URL, "--delay", "0", "--max-depth", "0", "--max-pages", "3")
	forage("crawl", "--max-pages", "6")

	var status control.Status
	if err := json.Unmarshal([]byte(forage("status", "--json")), &status); err != nil {
		t.Fatal(err)
	}
	if status.Pages != 6 || len(status.Searches) < 2 || !strings.Contains(forage("status"), status.Searches[1].Text) {
		t.Errorf("%d pages after %+v", status.Pages, status.Searches)
	}
	for _, url := range strings.Fields(forage("export", "--format", "csv", "--fields", "url"))[1:] {
		if web.Label(url) != subject {
			t.Errorf("%s is about %q", url, web.Label(url))
		}
	}
}
