package content

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/markup"
)

const pageURL = "https://bees.test/guide/swarms"

// alone knows no other page of any site.
var alone *Templates

// Find is Main for a page of which nothing else is read.
func (t *Templates) Find(url string, source []byte, form Form) Text {
	return t.Main(&markup.Page{URL: url, Source: source}, Options{Form: form})
}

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
		"items and sentences may repeat": {
			article + "<ul><li>2 eggs</ul><p>Stir it well.</p><h2>Filling</h2><ul><li>2 eggs</ul><p>Stir it well.</p>",
			[]string{"Filling\n2 eggs\nStir it well."}, nil,
		},
		"a copy for another screen": {
			`<div class=desktop>` + paragraphs("one", 1) + `</div><div class=mobile>` + paragraphs("one", 1) + "</div>", nil, []string{"sentence.\nPart"},
		},
		"a later h1": {paragraphs("commands", 2) + "<h1>Running</h1>" + paragraphs("code", 20), []string{"commands", "code"}, nil},
		"a synopsis before a long section": {
			"<div><h2>LOAD</h2></div><div><pre>LOAD 'file'</pre></div><div>" + paragraphs("loading", 30) + "</div>", []string{"LOAD\nLOAD 'file'"}, nil,
		},
		"a post that is named after its author": {
			`<main><article class="author-kim">` + article + `</article><div id=comments>` + paragraphs("praise", 3) + "</div></main>", []string{"swarms"}, []string{"praise"},
		},
		"folded answers, and what is hidden for good": {
			article + `<button aria-expanded=false>Why?</button><div hidden>For room.</div><details><summary>When</summary>In May.</details><div hidden>Loading</div>`,
			[]string{"Why?\nFor room.\nWhen\nIn May."}, []string{"Loading"},
		},
		"a page that is all furniture": {"<nav><a href=/>Home</a></nav>", []string{"Home"}, nil},
		"too deep for a DOM":           {"<nav>Menu</nav>" + strings.Repeat("<div>", 700) + article, []string{"Part 7"}, []string{"Menu"}},
	} {
		t.Run(name, func(t *testing.T) {
			checkText(t, alone.Find(pageURL, []byte(c.html), Plain).String(), c.want, c.unwanted)
			checkText(t, alone.Find(pageURL, []byte(c.html), Markdown).String(), nil, c.unwanted)
		})
	}
}

func TestNoMainText(t *testing.T) {
	for _, source := range []string{"", "<div id=app></div><script>start()</script>"} {
		if got := alone.Find(pageURL, []byte(source), Plain).String() + alone.Find(pageURL, []byte(source), Markdown).String(); got != "" {
			t.Errorf("%q gave %q", source, got)
		}
	}
}

func TestNothingWeakCostsASentenceACellOrCode(t *testing.T) {
	parts := []string{
		`<p class="%s">Never open a hive in the rain.</p>`,
		`<div class="%s"><p>Never open a hive in the rain.</p></div>`,
		`<div id="%s"><pre>never = open(hive)</pre></div>`,
		`<dl><dt class="%s"><code>never_open(hive)</code><dd>Lid</dl>`,
		`<table><tr><td class="%s">Never<td>21</table>`,
		`<table class="%s"><tr><th><a href=/a>Never</a><th><a href=/b>Open</a></table>`,
		`<aside class="%s"><p>Never open a hive in the rain.</p></aside>`,
	}
	for _, name := range []string{"sidebar", "func_signature", "menu", "comments", "cookie", "related", "footer", "ad", "author"} {
		for _, part := range parts {
			for _, frame := range []string{"<main>%s</main>", "<div>%s</div>", "%s"} {
				source := fmt.Sprintf(frame, "<h1>Hives</h1>"+paragraphs("lids", 4)+fmt.Sprintf(part, name)+paragraphs("smoke", 4))
				if got := alone.Find(pageURL, []byte(source), Plain).String(); !strings.Contains(strings.ToLower(got), "never") {
					t.Errorf("%s is lost in %s", fmt.Sprintf(part, name), frame)
				}
			}
		}
	}
}

func TestPlainTextKeepsApartWhatThePageDoes(t *testing.T) {
	for source, want := range map[string]string{
		`10<sup>4</sup> m<sup>-2</sup>, H<sub>2</sub>O, e<sup>-kt</sup>, x<sub>i</sub>, 1<sup>st</sup>, Hive<sup>®</sup>`: "10⁴ m⁻², H₂O, e^(-kt), x_i, 1st, Hive®",
		`costs <del>12</del><ins>9</ins> euros`:                        "costs ~~12~~9 euros",
		`<ruby>蜂<rp>(</rp><rt>はち</rt><rp>)</rp></ruby>`:                "蜂(はち)",
		`on <span style="DISPLAY: none">(2019-04-02)</span>the second`: "on the second",
		`Press <button>Save</button> to go on.<button>Copy</button>`:   "Press Save to go on.",
	} {
		if got := alone.Find(pageURL, []byte("<div>"+source), Plain).String(); got != want {
			t.Errorf("%s gave %q, want %q", source, got, want)
		}
	}
}

func TestMarkdownGrowsNoFasterThanThePage(t *testing.T) {
	for name, source := range map[string]string{
		"spans":                     `<table><tr><td colspan=100000 rowspan=100000>a<td>b<tr><td>c</table>`,
		"one wide row":              "<table><tr>" + strings.Repeat("<td>a", 1000) + strings.Repeat("<tr><td>b", 1000),
		"a link around many blocks": "<a href=/" + strings.Repeat("a", 2000) + ">" + paragraphs("bees", 100),
		"quotations":                strings.Repeat("<blockquote>", 300) + paragraphs("bees", 300),
	} {
		if got := alone.Find(pageURL, []byte(source), Markdown).String(); got == "" || len(got) > 10*len(source) {
			t.Errorf("%s: %d bytes became %d", name, len(source), len(got))
		}
	}
}

func TestMarkdownCopiesNoTextAgainAndAgain(t *testing.T) {
	source := []byte("<p>" + strings.Repeat("[ some words <!-- --><input>", 5000))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := alone.Find(pageURL, source, Markdown).String()
	runtime.ReadMemStats(&after)
	if n := strings.Count(got, `\[ some words`); n != 5000 || after.TotalAlloc-before.TotalAlloc > 200*uint64(len(source)) {
		t.Errorf("%d of 5000 parts, and %d bytes allocated for %d", n, after.TotalAlloc-before.TotalAlloc, len(source))
	}
}

func TestPlainTextStaysTextInMarkdown(t *testing.T) {
	got := Whole(extract.FromText("", "", "# one <script>\n[two](javascript:x)"), Markdown).String()
	if want := "\\# one &lt;script>\n\n\\[two\\](javascript:x)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTemplates(t *testing.T) {
	const blurb = "Our shop has served beekeepers for three generations"
	const warning = "Wear a veil whenever you open a hive."
	pageOf := func(subject string) []byte {
		return []byte("<div>" + blurb + "<br>and ships all over the country.</div><div><h2>Care</h2>" + paragraphs(subject, 3) +
			"<table><tr><th><a href=/syntax>Syntax:</a><td>" + subject + "</table><p>" + warning + "</p></div>")
	}
	var site, copies Templates
	for i := range maxHostPages + 5 {
		site.Learn(extract.Parse(pageURL, nil, pageOf(fmt.Sprint("hive ", i))))
		copies.Learn(extract.Parse(pageURL, nil, pageOf("smokers")))
	}
	page := pageOf("smokers")
	checkText(t, site.Find(pageURL, page, Plain).String(), []string{"Care", "smokers", "Syntax:", warning}, []string{blurb})
	checkText(t, site.Find(pageURL, page, Markdown).String(), []string{"## Care"}, []string{blurb})
	checkText(t, site.Find("https://other.test/", page, Plain).String(), []string{blurb}, nil)
	checkText(t, copies.Find(pageURL, page, Plain).String(), []string{blurb, "smokers"}, nil)
	if site.Wants(pageURL) || !copies.Wants(pageURL) {
		t.Error("Wants must hold until a host has given enough different pages, and no longer")
	}
}

func FuzzContent(f *testing.F) {
	f.Add("<main><h1>A\x1b[2J</h1><table><tr><td><nav>x</nav><td>y</table><pre>a\n\xffb</pre></main>")
	f.Add("<body hidden><x-y><p>a</p></x-y><img alt='\x07' src=a><footer><p>b")
	f.Fuzz(func(t *testing.T, source string) {
		for _, got := range []string{alone.Find(pageURL, []byte(source), Plain).String(), alone.Find(pageURL, []byte(source), Markdown).String()} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, func(c rune) bool { return unicode.IsControl(c) && c != '\n' && c != '\t' }) {
				t.Errorf("not clean text: %q", got)
			}
		}
	})
}

func BenchmarkContent(b *testing.B) {
	source := []byte("<nav>" + strings.Repeat("<li class=item><a href=/a>Item</a>", 200) + "</nav><h1>Bees</h1>" + paragraphs("bees", 200))
	for name, form := range map[string]Form{"main": Plain, "markdown": Markdown} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			for b.Loop() {
				alone.Find(pageURL, source, form)
			}
		})
	}
}
