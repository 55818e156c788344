//go:build linux

package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/forage/forage/crawler/replay"
)

// spend runs a command. Under a name it reports its peak memory and, if it works through pages, its speed.
func spend(b *testing.B, name string, pages int, command *exec.Cmd) time.Duration {
	b.Helper()
	began := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v", command, err)
	}
	state, took := command.ProcessState, time.Since(began)
	if pages > 0 {
		b.ReportMetric(float64(pages)/took.Seconds(), name+"-pages/s")
		b.ReportMetric(1000*(state.UserTime()+state.SystemTime()).Seconds()/float64(pages), name+"-CPU-ms/page")
	}
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		b.ReportMetric(float64(usage.Maxrss)/1024, name+"-peak-MB")
	}
	return took
}

var longPages = flag.Int("pages", 100_000, "the size of BenchmarkLongCrawl's crawl")

// BenchmarkLongCrawl crawls a generated web with no delay, and then times each command that reads all of a crawl.
func BenchmarkLongCrawl(b *testing.B) {
	pages := *longPages
	p := serveWeb(b, replay.WebOptions{Seed: 1, Pages: 20_000_000, Sites: 2000}, 0)
	for b.Loop() {
		work := b.TempDir()
		dir := filepath.Join(work, "crawl")
		forage := func(args ...string) *exec.Cmd { return exec.Command("forage", append(args, "--dir", dir)...) }
		timed := func(name string, command *exec.Cmd) {
			b.ReportMetric(spend(b, name, 0, command).Seconds(), name+"-s")
		}
		spend(b, "crawl", pages, p.crawl(dir, "--delay", "0", "--max-pages", strconv.Itoa(pages)))
		var status struct{ Queued float64 }
		if err := json.Unmarshal(outputOf(b, forage("status", "--json")), &status); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(status.Queued, "queued")
		b.ReportMetric(folderMegabytes(b, dir), "disk-MB")
		timed("status", forage("status"))
		timed("export", forage("export"))
		timed("first-sync", forage("export", "--sync", filepath.Join(work, "sync")))
		timed("next-sync", forage("export", "--sync", filepath.Join(work, "sync")))
		timed("find", forage("find", p.web.Topic(p.web.Subjects()[0])))
		timed("refresh", forage("crawl", "--refresh", "--proxy", p.url))

		killed := p.crawl(dir, "--delay", "0", "--max-pages", "0")
		if err := killed.Start(); err != nil {
			b.Fatal(err)
		}
		for enough := p.served.Load() + 3000; p.served.Load() < enough; {
			time.Sleep(10 * time.Millisecond)
		}
		if killed.Process.Kill() != nil || killed.Wait() == nil {
			b.Fatal("the crawl ended before it was killed")
		}
		timed("after-kill", forage("status"))
	}
}

func folderMegabytes(b *testing.B, dir string) (size float64) {
	err := filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error {
		if err == nil {
			size += float64(info.Size()) / (1 << 20)
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return size
}

// BenchmarkWideCrawl crawls at the default delay, with no page budget, from hosts that take 100 ms to answer.
func BenchmarkWideCrawl(b *testing.B) {
	const seconds = 30
	for _, c := range []struct{ hosts, workers int }{{10, 32}, {100, 32}, {1000, 32}, {30_000, 128}} {
		b.Run(fmt.Sprintf("%d hosts, %d workers", c.hosts, c.workers), func(b *testing.B) {
			p := serveWeb(b, replay.WebOptions{Seed: 1, Pages: 20_000_000, Sites: c.hosts}, 100*time.Millisecond)
			for b.Loop() {
				command := p.crawl(filepath.Join(b.TempDir(), "crawl"), "--max-time", fmt.Sprint(seconds, "s"), "--workers", strconv.Itoa(c.workers))
				for _, subject := range p.web.Subjects() {
					command.Args = append(command.Args, p.web.Seeds(subject, 3)...)
				}
				p.served.Store(0)
				outputOf(b, command)
				b.ReportMetric(float64(p.served.Load())/seconds, "pages/s")
				if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
					b.ReportMetric(float64(usage.Maxrss)/1024, "peak-MB")
				}
			}
		})
	}
}
