package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/forage/forage/crawler/replay"
)

func TestAPipeGetsThePagesThatALaterModelWants(t *testing.T) {
	p, dir := serveWeb(t, replay.WebOptions{Seed: 2, Pages: 400, Sites: 8, Words: 80}, 0), t.TempDir()
	forage := func(args ...string) string {
		out, err := exec.Command("forage", append(args, "--dir", dir)...).Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(out)
	}
	crawl := []string{"crawl", "--delay", "0", "--proxy", p.url, "--max-pages", "40", "-o", "-", "--fields", "url"}
	piped := forage(append(crawl, p.web.Seeds("beekeeping", 1)[0], "--topic", p.web.Topic("beekeeping"))...)
	other := ""
	for _, url := range strings.Fields(forage("export", "--label", "other", "--fields", "url", "--format", "csv"))[1:] {
		if !strings.Contains(piped, url) {
			other = url
		}
	}

	// A label that comes with a run makes a page wanted which that run does not fetch.
	labels := filepath.Join(t.TempDir(), "labels.csv")
	if err := os.WriteFile(labels, []byte("url,label\n"+other+",relevant\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	piped += forage(append(crawl, "--labels", labels)...)
	for row := range strings.Lines(forage("export", "--label", "relevant", "--fields", "url")) {
		if n := strings.Count(piped, row); n != 1 {
			t.Errorf("the pipe has %d rows of %s", n, row)
		}
	}
}

func TestEveryPassRewritesTheOutput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it sends a signal")
	}
	var posts atomic.Int32
	posts.Store(2)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<!doctype html><title>Notes</title><p>These are the notes of %s.", r.URL.Path)
		for i := 0; r.URL.Path == "/" && i < int(posts.Load()); i++ {
			fmt.Fprintf(w, `<p><a href="/%d">A post</a>`, i)
		}
	}))
	defer site.Close()
	out := filepath.Join(t.TempDir(), "pages.csv")
	process := exec.Command("forage", "crawl", site.URL, "--all", "--delay", "0", "--every", "1s", "--dir", t.TempDir(), "-o", out, "--fields", "url", "--progress", "json")
	events, _ := process.StderrPipe()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(events); lines.Scan(); {
		if !strings.Contains(lines.Text(), `"event":"idle"`) || posts.Load() == 0 {
			continue
		}
		written, _ := os.ReadFile(out)
		switch rows := strings.Count(string(written), site.URL); {
		case rows == 3:
			posts.Store(3)
		case rows != 4:
			t.Errorf("between passes the output is %q", written)
			fallthrough
		default:
			posts.Store(0)
			_ = process.Process.Signal(os.Interrupt)
		}
	}
	if err := process.Wait(); err != nil || posts.Load() != 0 {
		t.Errorf("it ended with %v, and %d posts", err, posts.Load())
	}
}
