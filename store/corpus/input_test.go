package corpus

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/extract"
)

func site() string {
	return served("http://a.test/", `<title>Home</title><a href=old><img src=x></a> <a href=old>bees</a> <a href=bees>again</a> <a href=/>top</a> <a href=loop>x</a>`) +
		served("http://a.test/bees", `<meta name=robots content=noindex><p>Bees`) +
		served("http://a.test/empty", "") +
		record("response", "http://a.test/gone", "HTTP/1.1 404 Not Found\r\n\r\n") +
		record("response", "http://a.test/logo", "HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\n") +
		record("response", "http://a.test/junk", "junk") +
		moved("http://a.test/old", "older") + moved("http://a.test/older", "bees") + moved("http://a.test/loop", "loop")
}

func TestInLinksComeFromAllInputsThroughRedirects(t *testing.T) {
	other := served("http://b.test/", `<title>B</title><a href="http://a.test/%62ees">see</a>`)
	pages, in, err := readAll(t, Options{InLinks: true}, file(t, site()), file(t, gzipped(other)))
	equal(t, "error", err, nil)
	equal(t, "pages", summary(pages), []string{"http://a.test/", "http://a.test/bees", "http://a.test/empty", "http://b.test/"})
	equal(t, "links to itself", pages[0].InLinks, nil)
	equal(t, "in-links", pages[1].InLinks, []extract.InLink{{URL: "http://a.test/", Title: "Home", Anchor: "bees"}, {URL: "http://b.test/", Title: "B", Anchor: "see"}})
	equal(t, "out-links", pages[0].Links(), []string{"http://a.test/bees", "http://a.test/", "http://a.test/loop"})
	mentions(t, errors.New(strings.Join(in.Notices(), "\n")), "the like): 2", "Could not read 1: http://a.test/junk")

	// An input that is too large to keep is read again, to the same effect.
	in.kept = nil
	i := 0
	for page, err := range Each(t.Context(), in, func(p *Page) (*Page, error) { return p, nil }) {
		equal(t, "error", err, nil)
		equal(t, "page read again", []any{page.Doc, page.InLinks}, []any{pages[i].Doc, pages[i].InLinks})
		i++
	}
	equal(t, "pages read again", i, len(pages))
}

func TestLabelsFindTheirPages(t *testing.T) {
	labels := must(ReadLabels(file(t, "url,label,fold\nhttp://a.test/old,bee,3\na.test,home,1\nhttps://a.test/empty,x,1\nhttp://a.test/gone,x,1\n")))
	pages, in, err := readAll(t, Options{Labels: labels, LabelledOnly: true}, file(t, site()))
	equal(t, "error", err, nil)
	equal(t, "pages", summary(pages), []string{"http://a.test/ home", "http://a.test/bees bee"})
	equal(t, "fold", pages[1].Columns["fold"], "3")
	equal(t, "notice", in.Notices()[0], "2 of 4 labelled URLs match no page: https://a.test/empty, http://a.test/gone")

	_, _, err = readAll(t, Options{Labels: labels[2:]}, file(t, site()))
	mentions(t, err, errNoMatch.Error(), "such as http://a.test/")
}

func TestRecords(t *testing.T) {
	for _, content := range []string{
		`{"text":"Bees\nhum","label":"Bee","url":"http://A.test","title":"T"}` + "\n\n" + `{"Text":"#1 fan","label":"bee"}` + "\n" + `{"text":null,"label":7,"url":"doc3"}`,
		gzipped("Text;Label;URL;Title\r\n\"Bees\nhum\";Bee;http://A.test;T\r\n#1 fan;bee;;\r\n;7;doc3\r\n"),
	} {
		pages := mustRead(t, Options{InLinks: true, Stdin: strings.NewReader(content)}, "-")
		equal(t, "pages", summary(pages), []string{"http://a.test/ Bee", "Bee", "doc3 7"})
		equal(t, "text", []string{pages[0].Doc.Title, pages[0].Doc.Text, pages[1].Doc.Text}, []string{"T", "Bees\nhum", "#1 fan"})
	}
}

func TestARecordKeepsTheLanguageThatItsTextDoesNotShow(t *testing.T) {
	pages := mustRead(t, Options{}, file(t, "text,language\nabeilles,fr\nabeilles,French\nthe bees and the wax,fr\n"))
	equal(t, "languages", []string{pages[0].Doc.Language, pages[1].Doc.Language, pages[2].Doc.Language}, []string{"fr", "", "en"})
}

func TestALabelFileReplacesTheRecordsLabels(t *testing.T) {
	records := file(t, "url,text,label\na.test/1,one,x\na.test/2,two,x\n")
	pages := mustRead(t, Options{Labels: must(ReadLabels(file(t, "url,label\na.test/2,y\n")))}, records)
	equal(t, "pages", summary(pages), []string{"a.test/1", "a.test/2 y"})
}

func TestFaultsComeAfterAllThatCanBeRead(t *testing.T) {
	cut := served("http://a.test/1", "one") + served("http://a.test/2", "two")[:60]
	for _, options := range []Options{{}, {InLinks: true}} {
		pages, _, err := readAll(t, options, file(t, cut), file(t, "{\"body\":1}\n{\"text\":\"a\",\"url\":\"x\"}\n{\n"))
		equal(t, "pages", summary(pages), []string{"http://a.test/1", "x"})
		mentions(t, err, "cut off in record 2", `line 1: the record has no "text"`, "line 3:")
	}
}

func TestWhatIsNoInput(t *testing.T) {
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "missing"): "cannot read",
		tree(t, "a.warc", site()):             "holds no HTML or PDF files",
		file(t, ""):                           "is empty",
		file(t, "url,label\n"):                "no header that names text",
		file(t, "text\n"):                     "no pages",
		file(t, moved("http://a.test/", "x")): "no pages",
	} {
		_, _, err := readAll(t, Options{}, path)
		mentions(t, err, want)
	}
}

func TestFolderOfHTML(t *testing.T) {
	dir := tree(t,
		"a.test/bees/index.html", `<a href="../my page.htm">up</a>`,
		"a.test/my page.htm", `<a href="bees/">relative</a>`,
		"z.html.gz", gzipped(`<a href="http://a.test/bees/">mirrored</a>`),
		"zz.php", "<!DOCTYPE html>", "._z.html", "", "style.css", "")
	labels := must(ReadLabels(file(t, "url,label\nhttp://a.test/bees/,bee\nz.html,last\n")))
	pages := mustRead(t, Options{Labels: labels, InLinks: true}, dir)
	base := strings.TrimSuffix(pages[2].Doc.URL, "z.html")
	equal(t, "scheme", base[:8], "file:///")
	equal(t, "pages", summary(pages), []string{base + "a.test/bees/index.html bee", base + "a.test/my%20page.htm", base + "z.html last", base + "zz.php"})
	equal(t, "in-links", pages[0].InLinks, []extract.InLink{{URL: pages[1].Doc.URL, Anchor: "relative"}, {URL: pages[2].Doc.URL, Anchor: "mirrored"}})
	equal(t, "in-links of a name with a space", len(pages[1].InLinks), 1)

	// What classify wrote serves as a label file.
	labels = must(ReadLabels(file(t, "url,label\n"+pages[1].Doc.URL+",mine\n")))
	equal(t, "pages", summary(mustRead(t, Options{Labels: labels, LabelledOnly: true}, dir)), []string{pages[1].Doc.URL + " mine"})
}

func TestFilesGoByTheNamesThatPeopleGiveThem(t *testing.T) {
	dir := tree(t, "Bee (insect).html", `<a href="Bee%27s%20wax%20%281%29.html">escaped</a>`,
		"Bee's wax (1).html", `<a href="Bee (insect).html">plain</a>`, "c.html", "", "d.html", "")
	labels := must(ReadLabels(file(t, "url,label\nBee (insect).html,a\n./c.html,c\n"+filepath.Join(dir, "d.html")+",d\n")))
	pages := mustRead(t, Options{Labels: labels, InLinks: true}, dir)
	equal(t, "labels", []string{pages[0].Label, pages[1].Label, pages[2].Label, pages[3].Label}, []string{"a", "", "c", "d"})
	equal(t, "in-links", []int{len(pages[0].InLinks), len(pages[1].InLinks)}, []int{1, 1})
}

func TestTermsDoNotDependOnWhereAFolderLies(t *testing.T) {
	analyzer := extract.NewAnalyzer(extract.Rules{})
	terms := func(dir string) extract.Terms {
		root := tree(t, dir+"/bees.html", "<a href=wasps.html>x</a>", dir+"/wasps.html", "<a href=bees.html>y</a>")
		return mustRead(t, Options{InLinks: true}, filepath.Join(root, dir))[0].Terms(analyzer)
	}
	equal(t, "terms", terms("home/maya/pages"), terms("saved"))
}

func TestExamples(t *testing.T) {
	given := must(ReadLabels(file(t, "url,label\nhttp://b.test/,wasp\nhttp://a.test/old,bee\n")))
	examples, labels, err := Examples(t.Context(), []string{file(t, site())}, Options{Labels: given})
	equal(t, "error", err, nil)
	equal(t, "examples", []any{len(examples), examples[0].URL, len(examples[0].InLinks)}, []any{1, "http://a.test/bees", 1})
	equal(t, "labels", []string{labels[0].URL, labels[0].Label, labels[1].URL}, []string{"http://a.test/bees", "bee", "http://b.test/"})

	examples, labels, err = Examples(t.Context(), []string{file(t, site())}, Options{Labels: given[:1]})
	equal(t, "when all are to be fetched", []any{len(examples), labels, err}, []any{0, given[:1], nil})

	for _, paths := range [][]string{nil, {tree(t, "a.html", "")}} {
		_, _, err = Examples(t.Context(), paths, Options{Labels: must(ReadLabels(file(t, "url,label\n./a.html,x\n./b.html,y\n")))})
		mentions(t, err, "cannot fetch", "file:b.html")
	}

	examples, labels, err = Examples(t.Context(), []string{file(t, `{"title":"é <b>","text":"a < b\nc","label":"sum"}`)}, Options{})
	equal(t, "error", err, nil)
	doc := examples[0].Response.Doc(examples[0].URL)
	equal(t, "a record", []string{doc.Title, doc.Text, labels[0].URL, labels[0].Label}, []string{"é <b>", "a < b\nc", examples[0].URL, "sum"})
}

func TestGraphAgreesWithAPlainMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		url := func(n int) string { return fmt.Sprintf("http://a.test/%d", n) }
		pages := rapid.SliceOfN(rapid.SliceOf(rapid.IntRange(0, 9)), 1, 8).Draw(t, "links")
		g, want := newGraph(), map[int][]extract.InLink{}
		for from, targets := range pages {
			doc, seen := &extract.Doc{}, map[int]bool{from: true}
			for _, to := range targets {
				anchor := rapid.StringN(1, 3, -1).Draw(t, "anchor")
				doc.Links = append(doc.Links, extract.Link{URL: url(to), Anchor: anchor})
				if !seen[to] {
					seen[to] = true
					want[to] = append(want[to], extract.InLink{URL: url(from), Anchor: anchor})
				}
			}
			g.addPage(url(from), doc)
		}
		g.finish()
		for to := range pages {
			if got := g.inLinks(url(to)); fmt.Sprint(got) != fmt.Sprint(want[to]) {
				t.Fatalf("page %d: got %v, want %v", to, got, want[to])
			}
		}
	})
}

func TestAnchorsSurviveAcrossChunks(t *testing.T) {
	pool := &newGraph().anchors
	anchor := func(i int) string { return fmt.Sprintf("%0*d", maxExcerpt, i) }
	var numbers []uint32
	for i := range 2 * poolChunk / maxExcerpt {
		numbers = append(numbers, pool.add(anchor(i)))
	}
	for i, number := range numbers {
		equal(t, "anchor", pool.get(number), anchor(i))
	}
}

func TestCancelEndsAPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	in := must(Open(ctx, []string{file(t, strings.Repeat("{\"text\":\"a\"}\n", 10_000))}, Options{}))
	var last error
	for _, last = range Each(ctx, in, func(*Page) (int, error) { return 0, nil }) {
		cancel()
	}
	equal(t, "last error", last, context.Canceled)
}

func TestFilesThatDeclareNoCharsetMayBeUTF8(t *testing.T) {
	text := strings.Repeat("a ", 1000) + "café"
	equal(t, "text", mustRead(t, Options{}, tree(t, "a.html", "<b>"+text))[0].Doc.Text, text)
}

func TestPagesSpellURLsAsTheInputDoes(t *testing.T) {
	var urls []string
	for _, page := range mustRead(t, Options{}, file(t, served("http://A.test/?utm_source=x", "a")+served("http://me:secret@a.test/b", "b"))) {
		urls = append(urls, page.ShownURL())
	}
	equal(t, "URLs", urls, []string{"http://A.test/?utm_source=x", "http://a.test/b"})
}
