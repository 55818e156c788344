package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/forage/forage/crawler/replay"
)

// TestGuides runs each guide's shell commands as written, with a generated web behind its made-up URLs and no delay.
func TestGuides(t *testing.T) {
	p := serveWeb(t, replay.WebOptions{Seed: 2, Pages: 400, Sites: 8, Words: 80}, 0)
	wanted, others := p.web.Examples("beekeeping", 12), p.web.Examples(p.web.Subjects()[1], 12)
	homes := p.web.Seeds("beekeeping", 2)
	labels := func(label string) string {
		return "url,label\n" + strings.Join(wanted, ","+label+"\n") + "," + label + "\n" + strings.Join(others, ",other\n") + ",other\n"
	}
	urls := strings.NewReplacer("https://a.example/bees", wanted[0], "https://b.example/hives", wanted[1],
		"https://c.example/honey", wanted[2], "https://d.example/trains", others[0], "https://a.example/", homes[0])
	prelude := fmt.Sprintf(`set -ex
forage() { if [ "$1" = crawl ]; then command forage "$@" --delay 0 --proxy %s; else command forage "$@"; fi; }
echo '%s' > sites.txt; echo '%s' > examples.csv; echo '%s' > labels.csv
`, p.url, strings.Join(homes, "\n"), labels("course"), labels("bees"))

	for guide, c := range map[string]struct{ before, result string }{
		"corpus":       {"", "bees.parquet"},
		"search-index": {"", "chunks.jsonl"},
		"page-type":    {"", "courses.csv"},
		"archive":      {"tail -n +2 labels.csv | cut -d, -f1 | forage crawl --seeds - --max-pages 80; forage export -o old.warc.gz\n", "bees.warc.gz"},
	} {
		t.Run(guide, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join("..", "..", "docs", "guides", guide+".md"))
			if err != nil {
				t.Fatal(err)
			}
			script := []string{prelude, c.before}
			for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
				script = append(script, urls.Replace(string(block[1])))
			}
			shell := exec.Command("sh", "-c", strings.Join(script, ""))
			shell.Dir = t.TempDir()
			outputOf(t, shell)
			if info, err := os.Stat(filepath.Join(shell.Dir, c.result)); err != nil || info.Size() < 10_000 {
				t.Errorf("%s is missing or holds next to nothing: %v", c.result, err)
			}
		})
	}
}
