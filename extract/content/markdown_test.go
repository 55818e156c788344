package content

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rendering "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/forage/forage/extract/markup"
)

// whole writes all of a page, with no choosing.
func whole(source string, form Form) Text {
	var r pageReader
	return r.read((&markup.Page{Source: []byte(source)}).Root()).write(pageURL, form)
}

func TestMarkdown(t *testing.T) {
	for _, c := range [][2]string{
		{`<h2>Feed<a class=headerlink href=#feed>¶</a></h2><h3><a href=#c>C#</a></h3>`, "## Feed\n\n### C\\#"},
		{`<base href=/docs/><a href="hive(1)#size">hive</a> <a href=javascript:x()>dance</a> <a href=#top>up</a>`, "[hive](https://bees.test/docs/hive%281%29#size) dance up"},
		{`<a href=/a><h3>Skep</h3><p>Of straw.</p></a>`, "### [Skep](https://bees.test/a)\n\nOf straw."},
		{`<b>bold </b><i>snake_case</i> a<b>"b"</b>c 10<sup>4</sup> <s>12</s> 9`, `**bold** *snake_case* a<b>"b"</b>c 10<sup>4</sup> ~~12~~ 9`},
		{`<ol start=3><li>a<ul><li>b</ul><li><p>c<p>d</ol><ol><li>e</ol>`, "3. a\n   - b\n4. c\n\n   d\n\n1) e"},
		{`<aside class="admonition warning"><p>Warning<p>No rain.</aside>`, "> Warning\n>\n> No rain."},

		{`<img src="data:image/gif;base64,R0" data-src=/q.jpg alt="[Queen]"><noscript><img src=/q.jpg></noscript>`, `![\[Queen\]](https://bees.test/q.jpg)`},
		{`<picture><source srcset="/a.webp 1x, /b.webp 2x"><img alt=a></picture><img src=/pixel width=1>`, "![a](https://bees.test/a.webp)"},

		{`<div class=highlight-python><div class=highlight><pre><span class=linenos>1</span>a = 1` + "\n" + `<span class=linenos>2</span>  b<button>Copy</button></pre></div></div>`, "```python\na = 1\n  b\n```"},
		{`<div class=language-go><table><tr><td><pre>1` + "\n" + `2</pre><td><pre>a` + "\n" + `1</pre></table></div>`, "```go\na\n1\n```"},
		{"<pre class=line-numbers data-lang=Sh><div>a</div><div><br></div><div>```</div></pre>", "````sh\na\n\n```\n````"},
		{`<div class=lang-en><p>a<pre>b</pre></div>`, "a\n\n```\nb\n```"},

		{`<table><caption>Yield</caption><tr><th>Hive<th>kg<br>net<tr><td><code>a|b</code><td><p>1<p>2</table>`, "Yield\n\n| Hive | kg<br>net |\n| --- | --- |\n| `a\\|b` | 1<br>2 |"},
		{`<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<td>e<td>f</table>`, "|  |  |  |  |\n| --- | --- | --- | --- |\n| a | b |  | c |\n| a | d | e | f |"},
		{`<table><tr><td><h1>a</h1><td><p>b</table>`, "# a\n\nb"},

		{`<math><mfrac><mn>3</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math> for $5`, `$\frac{3}{{x}^{2}}$ for \$5`},
		{`<span class=katex-display><span class=katex><math><annotation encoding=application/x-tex>a&lt;b</annotation></math><span>ab</span></span></span>`, `$$a\lt b$$`},
		{`<span class=mwe-math-element><span style=display:none><math alttext=x_1></math></span><img src=/x.svg></span>`, `$x_1$`},
		{`<span class=MathJax_Preview>x1</span><script type=math/tex>x_1</script> <span class=math>\(y_2\)</span>`, `$x_1$ $y_2$`},
		{`<script src=/mathjax.js></script><p>so \(a*b\) <code>\(c\)</code>`, "so $a*b$ `\\(c\\)`"},
	} {
		if got := whole(c[0], Markdown).String(); got != c[1] {
			t.Errorf("%s\n got %q\nwant %q", c[0], got, c[1])
		}
	}
	if got := whole(`<a href=/a><b>hive</b><img src=/a.png alt=x></a>`, BareMarkdown).String(); got != "**hive**" {
		t.Errorf("without links: %q", got)
	}
}

// meaning lists each character that a page shows, with the elements around it that Markdown has a form for.
func meaning(source string) (chars []string) {
	same := map[string]string{"strong": "b", "em": "i", "th": "td"}
	var walk func(n *html.Node, blocks string, marks []string)
	walk = func(n *html.Node, blocks string, marks []string) {
		name := n.Data
		if same[name] != "" {
			name = same[name]
		}
		switch {
		case n.Type == html.TextNode:
			for _, c := range n.Data {
				if !unicode.IsSpace(c) {
					chars = append(chars, fmt.Sprint(string(c), blocks, slices.Compact(slices.Sorted(slices.Values(marks)))))
				}
			}
		case name == "code" && n.Parent.Data == "pre", n.Type != html.ElementNode:
		case slices.Contains([]string{"b", "i", "del", "sup", "code", "a"}, name):
			marks = append(slices.Clip(marks), name+attribute(n, "href"))
		case !slices.Contains([]string{"p", "thead", "tbody", "br"}, name):
			blocks += " " + name
		}
		for child := range n.ChildNodes() {
			walk(child, blocks, marks)
		}
	}
	root, _ := html.Parse(strings.NewReader(source))
	walk(root, "", nil)
	return chars
}

var awkwardText = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"a", "bee", "蜂", " ", " ", "*", "_", "`", "~", "[", "]", "(", ")", "!", "<", "<i>", ">", "&", "amp;", "#", "-", "+", "=", "|", ":", "1", ".", `"`, "€", `\`,
}), 1, 4), func(parts []string) string { return html.EscapeString(strings.Join(parts, "")) })

func someInline(t *rapid.T, depth int, inLink bool) (out string) {
	for range rapid.IntRange(1, 3).Draw(t, "parts") {
		switch tag := rapid.SampledFrom([]string{"", "", "b", "i", "del", "sup", "code", "a", "br"}).Draw(t, "tag"); {
		case tag == "" || depth == 0 || tag == "a" && inLink:
			out += awkwardText.Draw(t, "text")
		case tag == "br":
			out += "<br>"
		case tag == "code":
			out += "<code>" + strings.ReplaceAll(awkwardText.Draw(t, "code"), `\`, "/") + "</code>" // A table's cell cannot hold `\|`.
		case tag == "a":
			out += `<a href="https://a.test/x_y">` + someInline(t, depth-1, true) + "</a>"
		default:
			out += "<" + tag + ">" + someInline(t, depth-1, inLink) + "</" + tag + ">"
		}
	}
	return out
}

func someBlocks(t *rapid.T, depth int) (out string) {
	for range rapid.IntRange(1, 3).Draw(t, "blocks") {
		switch tag := rapid.SampledFrom([]string{"p", "p", "h2", "pre", "table", "ul", "ol", "blockquote"}).Draw(t, "tag"); {
		case tag == "p" || depth == 0:
			out += "<p>" + someInline(t, 2, false) + "</p>"
		case tag == "h2":
			out += "<h2>" + awkwardText.Draw(t, "text") + "</h2>"
		case tag == "pre":
			out += "<pre>" + awkwardText.Draw(t, "text") + "\n\n" + awkwardText.Draw(t, "text") + "</pre>"
		case tag == "table":
			out += "<table><tr><th>a<th>" + someInline(t, 1, false) + "<tr><td>" + someInline(t, 1, false) + "<td>b</table>"
		case tag == "blockquote":
			out += "<blockquote>" + someBlocks(t, depth-1) + "</blockquote>"
		default:
			out += "<" + tag + "><li>" + someBlocks(t, depth-1) + "<li>" + someBlocks(t, depth-1) + "</" + tag + ">"
		}
	}
	return out
}

func TestAnotherParserReadsBackWhatThePageMeant(t *testing.T) {
	parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(rendering.WithUnsafe()))
	rapid.Check(t, func(t *rapid.T) {
		source := someBlocks(t, 2)
		markdown := whole(source, Markdown).String()
		var back bytes.Buffer
		if err := parser.Convert([]byte(markdown), &back); err != nil || !slices.Equal(meaning(back.String()), meaning(source)) {
			t.Fatalf("%s\nbecame\n%s\nand was read back as\n%s", source, markdown, &back)
		}
	})
}
