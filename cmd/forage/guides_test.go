package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/forage/forage/crawler/replay"
)

// indexEqualsExport checks what the guide to a search index leaves in LanceDB.
const indexEqualsExport = `forage export --dir bees --label relevant --chunk 2000 --no-links -o chunks.jsonl
forage export --dir bees --label relevant --chunk 2000 --no-links --sync bees.sync -o changes.jsonl; sh update.sh
python -c '
import json, lancedb
table = lancedb.connect("index").open_table("chunks")
held = sorted((row["url"], row["content"]) for row in table.to_arrow().to_pylist())
assert held == sorted((row["url"], row["content"]) for row in map(json.loads, open("chunks.jsonl")))
assert any(version["metadata"]["total_rows"] != str(len(held)) for version in table.list_versions()[2:]), "nothing changed"
assert table.search("honey", query_type="fts").to_list()'
`

// TestGuides runs the shell commands of the README and of each guide as written, with a generated web behind its made-up URLs and no delay.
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
forage() { case $1 in crawl) command forage "$@" --delay 0 --proxy %s;; ui) ;; *) command forage "$@";; esac; }
echo '%s' > sites.txt; echo '%s' > examples.csv; echo '%s' > labels.csv
`, p.url, strings.Join(homes, "\n"), labels("course"), labels("bees"))

	for guide, c := range map[string]struct{ before, after, result string }{
		"../../README": {result: "bees.parquet"},
		"corpus":       {result: "bees.parquet"},
		"search-index": {after: indexEqualsExport, result: "chunks.jsonl"},
		"page-type":    {result: "courses.csv"},
		"archive":      {before: "tail -n +2 labels.csv | cut -d, -f1 | forage crawl --seeds - --max-pages 80; forage export -o old.warc.gz\n", result: "bees.warc.gz"},
	} {
		t.Run(filepath.Base(guide), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join("..", "..", "docs", "guides", guide+".md"))
			if err != nil {
				t.Fatal(err)
			}
			script := []string{prelude, c.before}
			for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
				if !bytes.Contains(block[1], []byte(".ci/test")) { // That is this test.
					script = append(script, urls.Replace(string(block[1])))
				}
			}
			shell := exec.Command("sh", "-c", strings.Join(script, "")+c.after)
			shell.Dir = t.TempDir()
			for _, saved := range regexp.MustCompile("(?s)ave this as `(\\S+)`:\n\n```\\w+\n(.*?)```").FindAllSubmatch(text, -1) {
				shell.Env = append(os.Environ(), "PATH="+filepath.Dir(testPython(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
				if err := os.WriteFile(filepath.Join(shell.Dir, string(saved[1])), saved[2], 0o600); err != nil {
					t.Fatal(err)
				}
			}
			outputOf(t, shell)
			if info, err := os.Stat(filepath.Join(shell.Dir, c.result)); err != nil || info.Size() < 10_000 {
				t.Errorf("%s is missing or holds next to nothing: %v", c.result, err)
			}
		})
	}
}
