//go:build linux

package main

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/forage/forage/crawler/replay"
)

var (
	benchArchives = flag.String("archives", "", "WARC files for BenchmarkCommands, with commas between them; by default two generated ones")
	benchTopic    = flag.String("topic", "", "words that some of their pages are about")
	benchPDFs     = flag.String("pdfs", "", "a folder of PDFs for BenchmarkCommands")
)

// BenchmarkCommands times each command through the program, on all the pages of an archive.
func BenchmarkCommands(b *testing.B) {
	archives := strings.FieldsFunc(*benchArchives, func(r rune) bool { return r == ',' })
	if len(archives) == 0 {
		archives = []string{generateArchive(b, 1000), generateArchive(b, 10_000)}
	}
	for _, archive := range archives {
		b.Run(filepath.Base(archive), func(b *testing.B) { benchmarkCommands(b, archive) })
	}
	if *benchPDFs != "" {
		b.Run("PDFs", func(b *testing.B) {
			files := bytes.Count(outputOf(b, exec.Command("forage", "extract", *benchPDFs, "--fields", "url")), []byte("\n"))
			for b.Loop() {
				spend(b, "extract", files, exec.Command("forage", "extract", *benchPDFs, "--content", "markdown"))
			}
		})
	}
}

func generateArchive(b *testing.B, pages int) string {
	p := serveWeb(b, replay.WebOptions{Seed: 7, Pages: 10 * pages, Sites: pages / 50}, 0)
	dir, archive := filepath.Join(b.TempDir(), "crawl"), filepath.Join(b.TempDir(), strconv.Itoa(pages)+".warc.gz")
	outputOf(b, p.crawl(dir, "--delay", "0", "--order", "breadth", "--max-pages", strconv.Itoa(pages)))
	outputOf(b, exec.Command("forage", "export", "--dir", dir, "-o", archive))
	return archive
}

func benchmarkCommands(b *testing.B, archive string) {
	work := b.TempDir()
	forage := func(line string) *exec.Cmd {
		command := exec.Command("forage", strings.Fields(line)...)
		for i, word := range command.Args {
			command.Args[i] = cmp.Or(map[string]string{"ARCHIVE": archive, "TOPIC": cmp.Or(*benchTopic, "bees honey")}[word], word)
		}
		command.Dir = work
		return command
	}
	_, seeds, _ := bytes.Cut(outputOf(b, forage("extract ARCHIVE --format csv --fields url")), []byte("\n"))
	if err := os.WriteFile(filepath.Join(work, "seeds.txt"), seeds, 0o600); err != nil {
		b.Fatal(err)
	}
	pages := bytes.Count(seeds, []byte("\n"))
	const crawl = "crawl --seeds seeds.txt --replay ARCHIVE --topic TOPIC --max-depth 0 --max-pages 0 --per-host 16"
	outputOf(b, forage(crawl))
	outputOf(b, forage("export --what model -o crawl.model"))
	outputOf(b, forage("export --fields url,label -o labels.csv"))

	for _, c := range []struct{ name, line string }{
		{"crawl", crawl + " --dir out"},
		{"status", "status"},
		{"export", "export"},
		{"export-csv", "export --format csv"},
		{"export-parquet", "export --format parquet"},
		{"export-warc", "export --format warc"},
		{"export-markdown", "export --content markdown"},
		{"export-files", "export --format files -o out"},
		{"extract", "extract ARCHIVE"},
		{"extract-markdown", "extract ARCHIVE --content markdown"},
		{"classify", "classify ARCHIVE --model crawl.model"},
		{"train", "train ARCHIVE --labels labels.csv -o out"},
		{"cluster", "cluster ARCHIVE -k 8"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				spend(b, "run", pages, forage(c.line))
				if err := os.RemoveAll(filepath.Join(work, "out")); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
