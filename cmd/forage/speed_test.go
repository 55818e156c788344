//go:build linux

package main

import (
	"encoding/json"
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

// spend runs a command, and reports its time and peak memory under a name.
func spend(b *testing.B, name string, pages int, command *exec.Cmd) {
	b.Helper()
	began := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v", command, err)
	}
	state := command.ProcessState
	b.ReportMetric(float64(pages)/time.Since(began).Seconds(), name+"-pages/s")
	b.ReportMetric(1000*(state.UserTime()+state.SystemTime()).Seconds()/float64(pages), name+"-CPU-ms/page")
	if usage, ok := state.SysUsage().(*syscall.Rusage); ok {
		b.ReportMetric(float64(usage.Maxrss)/1024, name+"-peak-MB")
	}
}

// BenchmarkLongCrawl crawls a generated web with no delay, and then streams what it stored.
func BenchmarkLongCrawl(b *testing.B) {
	for _, pages := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(pages), func(b *testing.B) {
			p := serveWeb(b, replay.WebOptions{Seed: 1, Pages: 20_000_000, Sites: 2000}, 0)
			for b.Loop() {
				dir, model := filepath.Join(b.TempDir(), "crawl"), filepath.Join(b.TempDir(), "model")
				spend(b, "crawl", pages, p.crawl(dir, "--delay", "0", "--max-pages", strconv.Itoa(pages)))
				began := time.Now()
				var status struct{ Queued float64 }
				if err := json.Unmarshal(outputOf(b, exec.Command("forage", "status", "--dir", dir, "--json")), &status); err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(1000*time.Since(began).Seconds(), "status-ms")
				b.ReportMetric(status.Queued, "queued")
				b.ReportMetric(folderMegabytes(b, dir), "disk-MB")
				outputOf(b, exec.Command("forage", "export", "--dir", dir, "--what", "model", "-o", model))
				spend(b, "export", pages, exec.Command("forage", "export", "--dir", dir))
				spend(b, "classify", pages, exec.Command("forage", "classify", dir, "--model", model))
			}
		})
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
