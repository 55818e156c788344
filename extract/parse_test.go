package extract

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const pageURL = "http://a.test/dir/page"

func parse(source string) *Doc { return parseAs("text/html; charset=utf-8", source) }

func parseAs(contentType, source string) *Doc {
	return Parse(pageURL, http.Header{"Content-Type": {contentType}}, []byte(source))
}

func targets(d *Doc) (paths []string) {
	for _, l := range d.Links {
		paths = append(paths, strings.TrimPrefix(l.URL, "http://a.test"))
	}
	return paths
}

func TestText(t *testing.T) {
	for source, want := range map[string]string{
		"<P>one  \n two<p>th<b>r</b>ee<br>four":                                             "one two\nthree\nfour",
		"a&nbsp;&amp; b\u00adc \x1b[2J":                                                     "a & bc [2J",
		"<pre>a  b\nc</pre>":                                                                "a b\nc",
		"<title>t</title><script>'<p>s'</script><style>p{}</style>a":                        "a",
		"<template><p>t</template><div hidden><p>h</div>a":                                  "a",
		"<ul><li hidden>h<li>a</ul><p style='display: none'>h<p>b":                          "a\nb",
		"<table><tr><td><div hidden>h<td>a</table>":                                         "a",
		"<span hidden><div>h</div></span>a":                                                 "a",
		"<pre><span class=line>a</span><span class=line>b</span></pre>":                     "a\nb",
		`<template id="P:0"></template>b<div hidden id="S:0">a</div><script>$RC()</script>`: "ab",
		"<body hidden>a</body>b":                                                            "ab",
		"<noscript><p>a</p></noscript><iframe>h</iframe>":                                   "a",
		"<title/><svg><title>h</title><style/></svg>a<select><option>h":                     "a",
		strings.Repeat("<font>", 700) + "<div hidden>h</div><h1>a</h1>b":                    "a\nb",
		strings.Repeat("<div>", 5000) + "a<script>h</script>":                               "a",
	} {
		if got := parse(source).Text; got != want {
			t.Errorf("%.70q gave %q, want %q", source, got, want)
		}
	}
}

func TestContentTypes(t *testing.T) {
	padding := "<!--" + strings.Repeat(" ", 2000) + "-->"
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html; charset=KOI8-R", "<meta charset=utf-8>\xcd\xa3\xc4", "мёд"},
		{"text/html", `<meta http-equiv=Content-Type content="text/html; charset=Shift_JIS">` + "\x96\xa8", "蜜"},
		{"text/html", padding + "<META CHARSET=utf-8>мёд", "мёд"},
		{"text/html", padding + "<script>'<meta charset=koi8-r>'</script>caf\xe9", "café"},
		{"text/html", "<meta charset=latin1>" + padding + "<meta charset=koi8-r>caf\xe9", "café"},
		{"text/html; charset=latin1", "\xef\xbb\xbfcafé", "café"},
		{"", "\xff\xfe<\x00p\x00>\x00\xe9\x00", "é"},
		{"text/html; charset=utf-8", "a\xffb", "a\ufffdb"},
		{"application/xhtml+xml", `<?xml version="1.0"?><script src="a"/><p><![CDATA[a<b]]></p>`, "a<b"},
		{"text/plain", "if a<b &amp;\r\n\r\nthen", "if a<b &amp;\nthen"},
		{"text/plain", "<!DOCTYPE html><p>a", "a"},
	} {
		if got := parseAs(c.contentType, c.body).Text; got != c.want {
			t.Errorf("%s %.50q gave %q, want %q", c.contentType, c.body, got, c.want)
		}
	}
}

func TestLinks(t *testing.T) {
	for source, want := range map[string][]string{
		`<a href=x></a><base href=/docs/><base href=/no/><a href="?a&amp;b&copy=1">`:         {"/docs/x", "/docs/?a&b&copy=1"},
		`<frameset><frame src=/f><noframes><a href=/n></noframes><iframe src=/i>`:            {"/f", "/n", "/i"},
		`<map><area href=/m></map><link rel=next href=/2><link rel=icon href=/i>`:            {"/m", "/2"},
		`<meta content="0; URL = '/r' " http-equiv=Refresh>`:                                 {"/r"},
		`<embed src=/a.PDF><object data=/b type=application/pdf></object><embed src=/c.mid>`: {"/a.PDF", "/b"},
		`<iframe src="/viewer.html?file=%2Fa.pdf"></iframe>`:                                 {"/viewer.html?file=%2Fa.pdf", "/a.pdf"},
		`<meta http-equiv=refresh content=30>`:                                               nil,
		`<a href=mailto:a@b.test><a name=top><template><a href=/t></template>`:               nil,
		`<div hidden><a href=/menu></a></div><noscript><a href=/plain></a></noscript>`:       {"/menu", "/plain"},
	} {
		if got := targets(parse(source)); !slices.Equal(got, want) {
			t.Errorf("%s gave %q, want %q", source, got, want)
		}
	}
	d := Parse(pageURL, http.Header{"Refresh": {"0;url=next"}}, []byte(`<link rel=Canonical href="/c?utm_id=1">`))
	if len(d.Links) != 1 || d.Links[0].Kind != KindRefresh || d.Canonical != "http://a.test/c" {
		t.Errorf("links %+v, canonical %q", d.Links, d.Canonical)
	}
}

func TestLinkContext(t *testing.T) {
	d := parse(`<nav><ul><li><a href=/1 title=Start>Home<li><a href=/2><img alt=Shop></a></ul></nav>
		<article><header><h2>On bees</h2></header><p>See <b><a href=/3 rel="ugc NoFollow"></b>the hive</a>.</article>
		<div id=footer><a href=/4 title=Mail></a></div>`)
	var got []string
	for _, l := range d.Links {
		got = append(got, fmt.Sprint(l.Anchor, "|", d.Text[l.Start:l.End], "|", l.Segment, l.Region, l.NoFollow))
	}
	if want := []string{"Home|Home|0 2 false", "Shop||-1 2 false", "the hive|the hive|2 1 true", "Mail||-1 4 false"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if d.Links[0].Path != d.Links[1].Path || d.Links[0].Path == d.Links[2].Path {
		t.Error("the links of one list, and no others, must share a path")
	}
	if d.Headings != "On bees" || d.Segments[1].Region != RegionMain {
		t.Errorf("headings %q in %+v", d.Headings, d.Segments)
	}
}

func TestLinkLimit(t *testing.T) {
	for _, n := range []int{MaxLinks, MaxLinks + 1} {
		if d := parse(strings.Repeat("<li><a href=x>x</a>", n)); len(d.Links) != MaxLinks || d.TooManyLinks != (n > MaxLinks) {
			t.Errorf("of %d links, read %d; too many: %v", n, len(d.Links), d.TooManyLinks)
		}
	}
}

func TestALongBaseLowersTheLinkLimit(t *testing.T) {
	d := parse("<base href=/" + strings.Repeat("a", 8000) + "/>" + strings.Repeat("<a href=x>", 3000))
	if size := len(d.Links) * len(d.Links[0].URL); !d.TooManyLinks || size > maxLinkBytes+len(d.Links) {
		t.Errorf("read %d bytes of links; too many: %v", size, d.TooManyLinks)
	}
}

func TestQueriesAreSentInThePagesEncoding(t *testing.T) {
	for _, c := range []struct{ charset, source, want string }{
		{"windows-1251", "<a href='/\xff?q=\xff&\xb8#\xff'>", "/%D1%8F?q=%FF&%B8"},
		{"shift_jis", "<a href='/?q=\x96\xa8'>", "/?q=%96%A8"},
		{"latin1", "<a href='/?q=&#1103;'>", "/?q=%26%231103%3B"},
		{"utf-8", "<a href='/?q=é'>", "/?q=%C3%A9"},
		{"utf-16le", strings.Join(strings.Split("<a href=/?&#233;> ", ""), "\x00"), "/?%C3%A9"},
	} {
		if got := targets(parseAs("text/html; charset="+c.charset, c.source)); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%q in %s gave %q, want %q", c.source, c.charset, got, c.want)
		}
	}
}

func TestRobotsDirectives(t *testing.T) {
	for _, c := range []struct {
		header, meta      string
		noIndex, noFollow bool
	}{
		{header: "noindex", noIndex: true},
		{header: "Forage: none", noIndex: true, noFollow: true},
		{header: "otherbot: noindex, nofollow"},
		{header: "otherbot: noindex, forage: nofollow", noFollow: true},
		{header: "unavailable_after: Friday, 25 Jun 2010 15:00:00 PST, noindex", noIndex: true},
		{meta: `name=ROBOTS content="INDEX,NOFOLLOW"`, noFollow: true},
		{meta: `name=robots content="max-image-preview:none, follow"`},
		{meta: `name=robots content="max-snippet:-1 noindex"`, noIndex: true},
		{meta: `name=robots property=x content=noindex`, noIndex: true},
		{meta: `content="noindex nofollow" name=forage`, noIndex: true, noFollow: true},
		{meta: `name=otherbot content=none`},
	} {
		d := Parse(pageURL, http.Header{"X-Robots-Tag": {c.header}}, []byte("<meta "+c.meta+">"))
		if d.NoIndex != c.noIndex || d.NoFollow != c.noFollow {
			t.Errorf("%+v gave noindex %v, nofollow %v", c, d.NoIndex, d.NoFollow)
		}
	}
}

func TestMarkup(t *testing.T) {
	m := parse(`<meta property=og:type content=article><script src=a.js></script>
		<script type=application/ld+json>{"@type": ["Recipe", "Thing"], "author": {"@type":"Person"}, "name": "x"}</script>
		<ul class="a b" itemtype=https://schema.org/ItemList><li class=b><li></ul>`).Markup
	if got, want := fmt.Sprint(m), "{[ul>li] [a b] [article Recipe Thing Person ItemList] 1}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLanguage(t *testing.T) {
	const (
		english = "The bees fly out of the hive and return with the nectar that they turn to honey."
		french  = "Les abeilles sortent de la ruche et reviennent avec le nectar des fleurs, dont elles font du miel pour passer tout l'hiver."
	)
	for _, c := range []struct{ declared, text, want string }{
		{"", english, "en"},
		{"", french, "fr"},
		{"en", french, "fr"},
		{"de", english, "en"},
		{"pt-BR", "Abelhas", "pt"},
		{"", "ミツバチは巣から飛び立ち、花の蜜を集めて戻ってきます。", "ja"},
		{"{{lang}}", "CS 101", ""},
	} {
		if got := parse(`<html lang="` + c.declared + `">` + c.text).Language; got != c.want {
			t.Errorf("%.20q declared as %q is %q, want %q", c.text, c.declared, got, c.want)
		}
	}
}

func TestWithout(t *testing.T) {
	d := parse(`<nav><h2>Menu</h2><a href=/1>Home</a></nav><h1>Bees</h1><p>See <a href=/2>hives</a>`)
	got := d.Without(func(s Segment) bool { return s.Region == RegionNav })
	if got.Text != "Bees\nSee hives" || got.Headings != "Bees" || len(got.Links) != 1 || got.Text[got.Links[0].Start:] != "hives" {
		t.Errorf("got %+v", got)
	}
	if len(d.Links) != 2 || d.Segments[2].Start != len("Menu\nHome\n") {
		t.Errorf("the original changed: %+v", d)
	}
}

func TestWithoutKeepsALinkAroundSeveralSegmentsWhole(t *testing.T) {
	d := parse(`<nav>Menu</nav><a href=/1><h2>Hives</h2><p>How to build one</p></a><p>After`)
	got := d.Without(func(s Segment) bool { return s.Region == RegionNav })
	if link := got.Links[0]; got.Text[link.Start:link.End] != "Hives\nHow to build one" {
		t.Errorf("the link is %q", got.Text[link.Start:link.End])
	}
}

// checkDoc holds a page to what the package promises of any.
func checkDoc(t rapid.TB, d *Doc) {
	var lines []string
	for _, s := range d.Segments {
		line := d.TextOf(s)
		if line == "" || line != strings.Join(strings.Fields(line), " ") || strings.ContainsFunc(line, unicode.IsControl) {
			t.Fatalf("segment %q is not clean", line)
		}
		lines = append(lines, line)
	}
	if strings.Join(lines, "\n") != d.Text || !utf8.ValidString(d.Text+d.Title) {
		t.Fatalf("segments %q, text %q", lines, d.Text)
	}
	for _, l := range d.Links {
		if l.Start > l.End || l.End > len(d.Text) || len(l.Anchor) > maxAnchor || !utf8.ValidString(l.Anchor) {
			t.Fatalf("link %+v in %q", l, d.Text)
		}
		if l.Segment >= 0 && (l.Start < d.Segments[l.Segment].Start || l.Start >= d.Segments[l.Segment].End) {
			t.Fatalf("link %+v is outside its segment in %q", l, d.Text)
		}
	}
	if f := d.Fingerprint(); f.Exact != 0 && !f.Repeats(f) || d.IsNotFound() && d.Title+d.Text == "" {
		t.Fatalf("page %+v is misjudged", d)
	}
}

func checkSource(t rapid.TB, source string) {
	for _, d := range []*Doc{parse(source), parseAs("", source), parseAs("application/xhtml+xml", source), FromText("", source, source)} {
		checkDoc(t, d)
		checkDoc(t, d.Without(func(s Segment) bool { return s.Hash%2 == 0 }))
	}
}

func TestAnyMarkupGivesAWholeDoc(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom(strings.Split("<a href=x>|</a>|<p>|</p>|<div hidden>|</div>|<pre>|<h1>|</h2>|<td>|<li>|<br>|"+
		"<b>|</b>|<img alt=i>|<title>|</title>|<svg>|<|&amp;|a|seven77|a long run of words| |  |\n|\x7f|é|\u00a0|\xff", "|")), 0, 40)
	rapid.Check(t, func(t *rapid.T) { checkSource(t, strings.Join(pieces.Draw(t, "pieces"), "")) })
}

func FuzzParse(f *testing.F) {
	f.Add(`<base href=//b><title>t</title><h1><a href=x>a<p>b</a><meta http-equiv=refresh content="1;url='"><meta name=robots content=a:b>`)
	f.Add(`<script type=application/ld+json>{"@type":["</script><table><td><svg><a href=y/><![CDATA[蜜]]>`)
	f.Fuzz(func(t *testing.T, source string) { checkSource(t, source) })
}

func TestXHTMLIsReadAsItsDeclarationSays(t *testing.T) {
	for declaration, word := range map[string]string{` encoding="ISO-8859-2"`: "\xbf\xf3\xb3\xe6", "": "żółć"} {
		body := `<?xml version="1.0"` + declaration + "?><html>" + strings.Repeat(" ", 2000) + "<p>" + word
		if d := Parse(pageURL, http.Header{"Content-Type": {"application/xhtml+xml"}}, []byte(body)); d.Text != "żółć" {
			t.Errorf("%q: read %q", declaration, d.Text)
		}
	}
}

func TestReadingGoesOnAfterATagWithManyAttributes(t *testing.T) {
	var attributes strings.Builder
	for i := range 500 {
		fmt.Fprint(&attributes, " a", i)
	}
	many := attributes.String()
	d := parse("<p>Bees &amp; <script" + many + ">a<b>c</script><a" + many + " href=/hives>hives</a> <a href=/wax>wax")
	if got := targets(d); d.Text != "Bees & hives wax" || !slices.Equal(got, []string{"/hives", "/wax"}) {
		t.Errorf("read %q, with links to %q", d.Text, got)
	}
}

func TestAPagesFirstFeedIsNoted(t *testing.T) {
	doc := Parse("http://a.test/blog/", nil, []byte(`<link rel=alternate hreflang=de href=/de/>
		<link rel="Alternate" type="application/atom+xml; charset=utf-8" href=atom.xml><link rel=alternate type=application/rss+xml href=/comments>`))
	if doc.Feed != "http://a.test/blog/atom.xml" || len(doc.Links) != 0 {
		t.Errorf("the feed is %q, and the links are %v", doc.Feed, doc.Links)
	}
}

func TestNoticesInThePlaceOfAPage(t *testing.T) {
	for source, want := range map[string][2]bool{ // not found, consent
		"<title>Bees</title><p>Sorry, /old/hive was not found here.":             {true, false},
		"<title>Bees</title><p>The queen was not found.":                         {false, false},
		"<title>Bees</title><p>You are at /old/hive":                             {false, false},
		"<h1>Twoja prywatność</h1><p>Używamy ciasteczek i podobnych narzędzi.":   {false, true},
		"<h1>Hives</h1><p>A long text about the hives in the orchard.<p>Cookies": {false, false},
	} {
		d := Parse("http://a.test/old/hive", nil, []byte(source))
		if got := [2]bool{d.IsNotFound(), d.AsksForConsent()}; got != want {
			t.Errorf("%s: %v", source, got)
		}
	}
}

func TestSeedsAsTheyAreCopied(t *testing.T) {
	if got, err := ParseSeed("\ufeffhttp://a.test/x\u200b"); got != "http://a.test/x" {
		t.Error(got, err)
	}
	for typed, want := range map[string]int{"http://a.test/x,http://b.test/; https://c.test": 3, "http://a.test/1,2": 1, "http://a.test/?u=http://b.test,http://c.test": 1} {
		_, err := ParseSeed(typed)
		if got := SplitSeeds(typed); len(got) != want || (err == nil) != (want == 1) {
			t.Errorf("%s: %q, %v", typed, got, err)
		}
	}
}
