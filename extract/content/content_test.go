package content

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/forage/forage/extract"
)

const pageURL = "https://bees.test/guide/swarms"

// alone knows no other page of any site.
var alone *Templates

// paragraphs makes n paragraphs about a subject, no two alike.
func paragraphs(subject string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, "<p>Part %d of what there is to say about %s, told at the length of an ordinary sentence.</p>", i, subject)
	}
	return b.String()
}

func checkText(t *testing.T, got string, want, unwanted []string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("lacks %q:\n%s", text, got)
		}
	}
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("has %q:\n%s", text, got)
		}
	}
}

func TestMainText(t *testing.T) {
	article := "<h1>Swarms</h1>" + paragraphs("swarms", 8)
	for name, c := range map[string]struct {
		html           string
		want, unwanted []string
	}{
		"landmarks": {
			"<header>Banner</header><nav>Menu</nav>" + article + "<aside>Aside</aside><footer>Footer</footer><script>code()</script>",
			[]string{"Swarms\nPart 0", "Part 7"}, []string{"Banner", "Menu", "Aside", "Footer", "code"},
		},
		"furniture known by its name or its links": {
			article + `<div class="shareBar">Tell a friend</div><div><div><a href=/a>Home</a></div><div><a href=/b>Shop</a></div></div>`,
			[]string{"Part 7"}, []string{"friend", "Shop"},
		},
		"a cookie notice longer than the page": {
			article + `<div id="cookie-notice">` + paragraphs("tracking", 20) + "</div>",
			[]string{"swarms"}, []string{"tracking"},
		},
		"a page about cookies":             {`<div class="cookie-recipe">` + article + "</div>" + paragraphs("us", 2), []string{"swarms"}, nil},
		"a wrapper with a misleading name": {`<div class="sidebar-left">` + article + "</div>", []string{"Part 7"}, nil},
		"comments under an article":        {article + `<div class="comment">` + paragraphs("praise", 2) + "</div>", []string{"swarms"}, []string{"praise"}},
		"comments that are the page": {
			paragraphs("a question", 1) + `<div class="comment">` + paragraphs("one answer", 2) + `</div><div class="comment">` + paragraphs("another", 2) + "</div>",
			[]string{"a question", "one answer", "another"}, nil,
		},
		"a listing": {
			`<h1>Hives</h1><ul><li><a href=/a>Top bar</a><li><a href=/b>Skep</a></ul>`, []string{"Top bar", "Skep"}, nil,
		},
		"sections whose names look like furniture": {
			article + `<section id="social-insects"><h2>Related work</h2>` + paragraphs("ants", 1) + "</section>" +
				"<div><h2>Related posts</h2>" + paragraphs("wasps", 1) + "</div>",
			[]string{"ants"}, []string{"wasps"},
		},
		"a short opening before a long list": {"<p>In short.</p><div>" + paragraphs("swarms", 30) + "</div>", []string{"In short."}, nil},
		"code and cells may repeat": {
			"<pre>if x {\n\ty()\n}</pre><table><tr><td>yes<td>yes</table>", []string{"if x {\n\ty()\n}", "yes\nyes"}, nil,
		},
		"too deep for a DOM": {"<nav>Menu</nav>" + strings.Repeat("<div>", 700) + article, []string{"Part 7"}, []string{"Menu"}},
	} {
		t.Run(name, func(t *testing.T) {
			checkText(t, alone.Main(pageURL, []byte(c.html)), c.want, c.unwanted)
			checkText(t, alone.Markdown(pageURL, []byte(c.html)), nil, c.unwanted)
		})
	}
}

func TestNoMainText(t *testing.T) {
	for _, source := range []string{"", "<div id=app></div><script>start()</script>", "<nav><a href=/>Home</a></nav>"} {
		if got := alone.Main(pageURL, []byte(source)) + alone.Markdown(pageURL, []byte(source)); got != "" {
			t.Errorf("%q gave %q", source, got)
		}
	}
}

func TestMarkdown(t *testing.T) {
	got := alone.Markdown(pageURL, []byte(`<base href="/docs/"><header><img src=logo.png></header><h1>Swarms</h1>
		<p>A colony that outgrows its <a href="hive#size">hive</a> sends out a <b>swarm</b>, as &lt;script&gt; does not.</p>
		<figure><img src="swarm.jpg" alt="A swarm"></figure>
		<ul><li>Scouts look for a hollow tree<li>They <a href="javascript:dance()">dance</a> to tell of it</ul>
		<table><tr><th>Month<th>Swarms<tr><td>May<td>12</table><pre><code>count  = 12</code></pre>`))
	checkText(t, got, []string{
		"# Swarms", "[hive](https://bees.test/docs/hive#size)", "**swarm**", "![A swarm](https://bees.test/docs/swarm.jpg)",
		"- Scouts", "They dance to", "| May | 12 |", "```\ncount  = 12\n```",
	}, []string{"javascript", "logo", "<script"})
}

func TestMarkdownGrowsNoFasterThanThePage(t *testing.T) {
	for name, source := range map[string]string{
		"spans":        `<table><tr><td colspan=100000 rowspan=100000>a<td>b<tr><td>c</table>`,
		"one wide row": "<table><tr>" + strings.Repeat("<td>a", 1000) + strings.Repeat("<tr><td>b", 1000),
		"quotations":   strings.Repeat("<blockquote>", 300) + paragraphs("bees", 300),
	} {
		if got := alone.Markdown(pageURL, []byte(source)); got == "" || len(got) > 10*len(source) {
			t.Errorf("%s: %d bytes became %d", name, len(source), len(got))
		}
	}
}

func TestMarkdownCopiesNoTextAgainAndAgain(t *testing.T) {
	source := []byte("<p>" + strings.Repeat("[ some words <!-- --><input>", 5000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := alone.Markdown(pageURL, source)
	runtime.ReadMemStats(&after)
	if n := strings.Count(got, `\[ some words`); n != 5000 || after.TotalAlloc-before.TotalAlloc > 200*uint64(len(source)) {
		t.Errorf("%d of 5000 parts, and %d bytes allocated for %d", n, after.TotalAlloc-before.TotalAlloc, len(source))
	}
}

func TestPlainTextStaysTextInMarkdown(t *testing.T) {
	got := PlainMarkdown(extract.FromText("", "", "# one <script>\n[two](javascript:x)"))
	if want := "\\# one &lt;script&gt;\n\n\\[two](javascript:x)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTemplates(t *testing.T) {
	const blurb = "Our shop has served beekeepers for three generations"
	pageOf := func(subject string) []byte {
		return []byte("<p>" + blurb + "<br>and ships all over the country.</p><h2>Care</h2>" + paragraphs(subject, 3))
	}
	var site, copies Templates
	for i := range maxHostPages + 5 {
		site.Learn(extract.Parse(pageURL, nil, pageOf(fmt.Sprint("hive ", i))))
		copies.Learn(extract.Parse(pageURL, nil, pageOf("smokers")))
	}
	page := pageOf("smokers")
	checkText(t, site.Main(pageURL, page), []string{"Care", "smokers"}, []string{blurb})
	checkText(t, site.Markdown(pageURL, page), []string{"## Care"}, []string{blurb})
	checkText(t, site.Main("https://other.test/", page), []string{blurb}, nil)
	checkText(t, copies.Main(pageURL, page), []string{blurb, "smokers"}, nil)
	if site.Wants(pageURL) || !copies.Wants(pageURL) {
		t.Error("Wants must hold until a host has given enough different pages, and no longer")
	}
}

func FuzzContent(f *testing.F) {
	f.Add("<main><h1>A\x1b[2J</h1><table><tr><td><nav>x</nav><td>y</table><pre>a\n\xffb</pre></main>")
	f.Add("<body hidden><x-y><p>a</p></x-y><img alt='\x07' src=a><footer><p>b")
	f.Fuzz(func(t *testing.T, source string) {
		for _, got := range []string{alone.Main(pageURL, []byte(source)), alone.Markdown(pageURL, []byte(source))} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }) {
				t.Errorf("not clean text: %q", got)
			}
		}
	})
}

func BenchmarkContent(b *testing.B) {
	source := []byte("<nav>" + strings.Repeat("<li class=item><a href=/a>Item</a>", 200) + "</nav><h1>Bees</h1>" + paragraphs("bees", 200))
	for name, find := range map[string]func(string, []byte) string{"main": alone.Main, "markdown": alone.Markdown} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				find(pageURL, source)
			}
		})
	}
}
