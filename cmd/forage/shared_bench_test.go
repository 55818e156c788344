//go:build linux

package main

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/forage/forage/crawler/replay"
	"github.com/forage/forage/store/postgres/pgtest"
)

func startWorkers(b *testing.B, n int, p *proxied, url string, args ...string) (workers []*exec.Cmd) {
	for range n {
		worker := exec.CommandContext(b.Context(), "forage", slices.Concat([]string{"crawl", "--store", url, "--proxy", p.url, "--delay", "0"}, args)...)
		if err := worker.Start(); err != nil {
			b.Fatal(err)
		}
		workers = append(workers, worker)
	}
	return workers
}

func ask[T any](b *testing.B, url, sql string) (answer T) {
	conn, err := pgx.Connect(b.Context(), url)
	if err == nil {
		defer conn.Close(b.Context())
		err = conn.QueryRow(b.Context(), sql).Scan(&answer)
	}
	if err != nil {
		b.Fatal(err)
	}
	return answer
}

// BenchmarkFarWorkers shares a crawl through a database that is 20 ms away. Each worker has four requests under way,
// to hosts that take 100 ms to answer, so it could fetch 40 pages a second. The second half of each run is measured.
func BenchmarkFarWorkers(b *testing.B) {
	const half = 15 * time.Second
	server := pgtest.Start(b)
	far := server.Far(b, 20*time.Millisecond)
	for _, n := range []int{1, 2, 4, 8} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			p := serveWeb(b, replay.WebOptions{Seed: 1, Pages: 20_000_000, Sites: 2000}, 100*time.Millisecond)
			args := []string{"--workers", "4", "--max-pages", "1000000", "--order", "breadth"}
			for _, subject := range p.web.Subjects() {
				args = append(args, p.web.Seeds(subject, 10)...)
			}
			for b.Loop() {
				url := server.Database(b)
				workers := startWorkers(b, n, p, strings.Replace(url, server.Addr, far, 1), args...)
				stored := func() float64 { return ask[float64](b, url, `SELECT count(*)::float FROM forage.pages`) }
				time.Sleep(half)
				before, cpu, began := stored(), server.CPU(), time.Now()
				time.Sleep(half)
				cpu = server.CPU() - cpu
				after := stored()
				b.ReportMetric((after-before)/time.Since(began).Seconds(), "pages/s")
				b.ReportMetric(1000*cpu.Seconds()/(after-before), "database-CPU-ms/page")
				b.ReportMetric(ask[float64](b, url, `SELECT sum(pg_total_relation_size(relid))::float FROM pg_stat_user_tables`)/after, "stored-B/page")
				for _, worker := range workers {
					_, _ = worker.Process.Kill(), worker.Wait() // Its status says only that it was killed.
				}
			}
		})
	}
}

// BenchmarkSharedHarvest gives the share of 600 pages that are on the seeds' subject, for one worker and for four.
func BenchmarkSharedHarvest(b *testing.B) {
	server := pgtest.Start(b)
	for _, n := range []int{1, 4} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			p := serveWeb(b, replay.WebOptions{Seed: 1, Pages: 200_000, Sites: 200}, 20*time.Millisecond)
			pages, wanted := 0, 0
			for i := 0; b.Loop(); i++ {
				url, subject := server.Database(b), p.web.Subjects()[i%len(p.web.Subjects())]
				for _, worker := range startWorkers(b, n, p, url, append(p.web.Examples(subject, 5), "--max-pages", "600")...) {
					if err := worker.Wait(); err != nil {
						b.Fatal(err)
					}
				}
				for _, page := range ask[[]string](b, url, `SELECT array_agg(url) FROM forage.pages`) {
					if pages++; p.web.Label(page) == subject {
						wanted++
					}
				}
			}
			b.ReportMetric(float64(wanted)/float64(pages), "harvest")
		})
	}
}
