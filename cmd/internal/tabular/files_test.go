package tabular

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

func writeFiles(dir string, rows ...*Row) {
	out := must(CreateFolder(dir))
	w := must(Table{Format: Files, Fields: Fields{Names: []string{"depth"}, Content: ContentMarkdown}}.NewWriter(out))
	for _, row := range rows {
		must(0, w.Write(row))
	}
	must(0, w.Close())
	must(0, out.Commit())
	must(0, out.Close())
}

func filesIn(dir string) map[string]string {
	files := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return files
}

func TestNamesOfFiles(t *testing.T) {
	for url, want := range map[string]string{
		"http://a.test/":                     "a.test/index",
		"http://a.test:8080/Docs/intro.html": "a.test_8080/Docs/intro.html",
		"http://a.test/caf%C3%A9/?q=a&b":     "a.test/café/index_q=a_b",
		"http://a.test/..%2F..%2Fout":        "a.test/_.._.._out",
		"http://a.test/a.md/con.txt":         "a.test/a.md_/_con.txt",
		"file:///home/a.pdf":                 "home/a.pdf",
	} {
		equal(t, url, stemOf(url), want)
	}
}

func TestEveryPageGetsAFileOfItsOwnInTheFolder(t *testing.T) {
	part := rapid.SampledFrom([]string{"a", "A", "/", "/", "..", ".", "%2F", "%00", `\`, ".md", "index", "?", "é", "e\u0301", strings.Repeat("長", 90)})
	rapid.Check(t, func(rt *rapid.T) {
		var rows []*Row
		for _, parts := range rapid.SliceOfN(rapid.SliceOfN(part, 0, 6), 1, 6).Draw(rt, "paths") {
			title := rapid.StringOfN(rapid.SampledFrom([]rune("a\n\"':-#\\\x00\x85\u2028")), 0, 5, -1).Draw(rt, "title")
			rows = append(rows, &Row{URL: "http://a.test/" + strings.Join(parts, ""), Title: title, Content: "text"})
		}
		outer := t.TempDir()
		writeFiles(filepath.Join(outer, "out"), rows...)
		writeFiles(filepath.Join(outer, "out"), rows...)

		left, folded := map[[2]string]int{}, map[string]bool{}
		for _, row := range rows {
			left[[2]string{row.URL, row.Title}]++
		}
		for name, content := range filesIn(outer) {
			var front struct{ URL, Title string }
			head, body, _ := strings.Cut(content, "\n---\n")
			if err := yaml.Unmarshal([]byte(head), &front); err != nil || body != "\ntext\n" || !strings.HasPrefix(name, "out/a.test/") {
				rt.Fatalf("%s holds %q: %v", name, content, err)
			}
			left[[2]string{front.URL, front.Title}]--
			folded[strings.ToLower(name)] = true
		}
		for page, n := range left {
			if n != 0 || len(folded) != len(rows) {
				rt.Fatalf("%d files, and %d too few for %q", len(folded), n, page)
			}
		}
	})
}

func TestOnlyAnEarlierCopyOfThePageIsReplaced(t *testing.T) {
	dir := tree(t, "a.test/mine.md", "my notes")
	writeFiles(dir, &Row{URL: "http://a.test/a", Content: "old"})
	writeFiles(dir, &Row{URL: "https://a.test/a"}, &Row{URL: "http://a.test/a", Content: "new", Depth: new(1)}, &Row{URL: "http://a.test/mine"})
	files := filesIn(dir)
	equal(t, "files", len(files), 4)
	equal(t, "the user's", files["a.test/mine.md"], "my notes")
	equal(t, "the page's", files["a.test/a.md"], "---\nurl: \"http://a.test/a\"\ntitle: \"\"\ndepth: 1\n---\n\nnew\n")
}

func TestChunksAndDocumentFields(t *testing.T) {
	response := store.Response{Status: 200, Header: http.Header{"Content-Type": {"text/html; charset=latin1"}},
		Body: []byte("<meta name=author content=Ren\xe9><p>This is the lead of the page.<h1 id=b>Bees</h1><p>They <a href=/a>hum</a> all through the day.")}
	page := &corpus.Page{Doc: response.Doc("http://a.test/"), Response: response}
	fields := Fields{Names: []string{"author", "published", "media_type"}, Content: ContentMarkdown, NoLinks: true, Chunk: 100}
	equal(t, "rows", written(JSONL, fields, Table{Fields: fields}.newRow(page, corpus.Verdict{}, nil)),
		`{"author":"René","media_type":"text/html","content":"This is the lead of the page.","chunk":0,"headings":[],`+
			`"section_url":"http://a.test/","hash":"152ce858fd29c9ef3554759322dd29c6"}`+"\n"+
			`{"author":"René","media_type":"text/html","content":"# Bees\n\nThey hum all through the day.","chunk":1,"headings":["Bees"],`+
			`"section_url":"http://a.test/#b","hash":"ed008c4ee0f35686a352e7fc8f26a98b"}`+"\n")
}

func TestPruneTellsNamesApartByCase(t *testing.T) {
	dir := t.TempDir()
	write := func(urls ...string) (kept []string) {
		out := must(CreateFolder(dir))
		defer out.Close()
		w := must(Table{Format: Files}.NewWriter(out))
		for _, url := range urls {
			must(0, w.Write(&Row{URL: url}))
		}
		must(out.Prune(func(url, _ string) (bool, error) { return !slices.Contains(urls, url), nil }))
		for _, entry := range must(os.ReadDir(filepath.Join(dir, "a.test"))) {
			kept = append(kept, entry.Name())
		}
		return kept
	}
	both := write("http://a.test/a", "http://a.test/A")
	equal(t, "files", both, []string{"A" + hashSuffix("http://a.test/A") + ".md", "a.md"})
	equal(t, "once /a has gone", write("http://a.test/A"), both[:1])
}
