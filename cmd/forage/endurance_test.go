package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/forage/forage/crawler/replay"
)

var (
	kills = flag.Int("kills", 6, "how often TestKillsLoseNothing kills a crawl")
	soak  = flag.Duration("soak", 20*time.Second, "how long BenchmarkSoak crawls")
)

// proxied serves a generated web as a proxy, and counts the true pages that it has been asked for.
type proxied struct {
	web    *replay.Web
	url    string
	served atomic.Int64
}

func serveWeb(t testing.TB, options replay.WebOptions, latency time.Duration) *proxied {
	p := &proxied{web: replay.Generate(options)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p.web.Label(r.URL.String()) != "" {
			p.served.Add(1)
		}
		time.Sleep(latency)
		p.web.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func (p *proxied) crawl(dir string, flags ...string) *exec.Cmd {
	seeds := p.web.Examples(p.web.Subjects()[0], 5)
	return exec.Command("forage", slices.Concat([]string{"crawl", "--dir", dir, "--proxy", p.url}, flags, seeds)...)
}

func outputOf(t testing.TB, command *exec.Cmd) []byte {
	t.Helper()
	var messages bytes.Buffer
	command.Stderr = &messages
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &messages)
	}
	return out
}

// linkGraph gives each exported page's links, in and out.
func linkGraph(t *testing.T, dir string) map[string]string {
	graph := map[string]string{}
	for line := range bytes.Lines(outputOf(t, exec.Command("forage", "export", "--dir", dir, "--components", "--duplicates"))) {
		var page struct {
			URL string   `json:"url"`
			In  []string `json:"in_links"`
			Out []string `json:"out_links"`
		}
		if err := json.Unmarshal(line, &page); err != nil || graph[page.URL] != "" {
			t.Fatalf("%s is unreadable or exported twice: %v", page.URL, err)
		}
		graph[page.URL] = fmt.Sprint(slices.Sorted(slices.Values(page.In)), page.Out)
	}
	return graph
}

// A crawl that is killed again and again must end with the very pages and links of one that never was.
func TestKillsLoseNothing(t *testing.T) {
	const killsPerCrawl = 25
	p := serveWeb(t, replay.WebOptions{Seed: 1, Pages: 40 * min(*kills, killsPerCrawl), Sites: 5, Words: 60}, 10*time.Millisecond)
	flags := []string{"--delay", "0", "--max-pages", "0"}
	whole := filepath.Join(t.TempDir(), "crawl")
	outputOf(t, p.crawl(whole, flags...))
	want, dice := linkGraph(t, whole), rand.New(rand.NewPCG(1, 2))

	killed, crawls := 0, 0
	for p.served.Store(0); killed < *kills; crawls++ {
		dir := filepath.Join(t.TempDir(), "crawl")
		for range min(killsPerCrawl, *kills-killed) {
			if !p.killAtRandom(t, p.crawl(dir, flags...), dice) {
				break
			}
			killed++
		}
		outputOf(t, p.crawl(dir, flags...))
		if got := linkGraph(t, dir); !maps.Equal(got, want) {
			t.Fatalf("after %d kills, the %d pages or their links differ from the %d of a whole crawl", killed, len(got), len(want))
		}
	}
	again := float64(int(p.served.Load())-crawls*len(want)) / float64(killed)
	if t.Logf("%d kills in %d crawls of %d pages; %.1f pages fetched again a kill", killed, crawls, len(want), again); again > 5 {
		t.Error("more pages were fetched again than there are hosts")
	}
}

// killAtRandom kills a crawl as it starts up or else soon after its first fetch. It reports false if the crawl finished.
func (p *proxied) killAtRandom(t *testing.T, command *exec.Cmd, dice *rand.Rand) bool {
	var messages bytes.Buffer
	command.Stderr = &messages
	before := p.served.Load()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- command.Wait() }()
	for early := dice.IntN(3) == 0; !early && p.served.Load() == before && len(exited) == 0; {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(time.Duration(dice.Int64N(int64(150 * time.Millisecond))))
	_ = command.Process.Kill()
	err := <-exited
	if err != nil && command.ProcessState.Exited() {
		t.Fatalf("it failed after a kill: %v\n%s", err, &messages)
	}
	return err != nil
}

// BenchmarkSoak crawls a web of faults and traps at the default pace, and logs the program's memory as it goes.
func BenchmarkSoak(b *testing.B) {
	p := serveWeb(b, replay.WebOptions{Seed: 1, Pages: 2_000_000, Sites: 40, Faults: 0.05}, 0)
	for b.Loop() {
		dir := filepath.Join(b.TempDir(), "crawl")
		command := p.crawl(dir, "--max-time", soak.String())
		if err := command.Start(); err != nil {
			b.Fatal(err)
		}
		began := time.Now()
		for tenth := 1; tenth < 10; tenth++ {
			time.Sleep(time.Until(began.Add(*soak * time.Duration(tenth) / 10)))
			b.Logf("%s: %d fetches, %d MB of its own, %d MB of mapped files", time.Since(began).Round(time.Second), p.served.Load(),
				megabytes(b, command.Process.Pid, "RssAnon"), megabytes(b, command.Process.Pid, "RssFile"))
		}
		if err := command.Wait(); err != nil {
			b.Fatal(err)
		}
		b.Logf("%s", outputOf(b, exec.Command("forage", "status", "--dir", dir)))
	}
}

func megabytes(b *testing.B, pid int, field string) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := regexp.MustCompile(field + `:\s+(\d+) kB`).FindSubmatch(status)
	if match == nil {
		b.Fatalf("no %s for the crawl, which has ended or does not run on Linux: %v", field, err)
	}
	kilobytes, _ := strconv.Atoi(string(match[1]))
	return kilobytes / 1024
}
