package content

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// formula is a piece of maths, as TeX.
type formula struct {
	tex     string
	display bool // it stands on a line of its own
}

// formulaOf reads an element that is one formula, however it is drawn: MathML, what KaTeX, MathJax and MediaWiki make
// of it, TeX that a script would set, or a picture with TeX as its alt text.
func formulaOf(n *html.Node) (f formula, ok bool) {
	class := attribute(n, "class")
	switch {
	case n.DataAtom == atom.Math:
		f = formula{texOf(n), attribute(n, "display") == "block"}
	case n.DataAtom == atom.Script:
		if kind := attribute(n, "type"); isTeX(kind) {
			f = formula{textIn(n), strings.Contains(kind, "display")}
		}
	case n.Data == "mjx-container", containsAny(class, "katex", "mwe-math") && hasClass(n, "katex", "katex-display", "mwe-math-element"):
		if math := find(n, atom.Math); math != nil {
			f = formula{texOf(math), attribute(math, "display") == "block" || hasClass(n, "katex-display")}
		}
	case !containsAny(class, "math", "tex"):
	case n.DataAtom == atom.Img && hasClass(n, "math", "latex", "tex"):
		f.tex = attribute(n, "alt")
	case hasClass(n, "math", "arithmatex", "math-container") && n.FirstChild != nil && n.LastChild.Type == html.TextNode:
		text := strings.TrimSpace(n.LastChild.Data)
		if before, found, after := cutFormula(text, true); n.FirstChild == n.LastChild && before == "" && after == "" {
			f = found
		} else if n.FirstChild == n.LastChild && strings.HasPrefix(text, `\begin{`) {
			f = formula{text, true}
		}
	}
	f.tex = oneLine(f.tex)
	return f, f.tex != ""
}

func isTeX(scriptType string) bool { return strings.HasPrefix(scriptType, "math/tex") }

// isDrawnTwice finds what MathJax 2 puts before the script that holds the same formula.
func isDrawnTwice(n *html.Node) bool {
	if !strings.HasPrefix(attribute(n, "class"), "MathJax") {
		return false
	}
	next := n.NextSibling
	for i := 0; next != nil && i < 4; i, next = i+1, next.NextSibling {
		if next.DataAtom == atom.Script && isTeX(attribute(next, "type")) {
			return true
		}
	}
	return false
}

// cutFormula finds the first TeX between delimiters in a text. A single dollar sign is one only if the caller is sure.
func cutFormula(text string, dollars bool) (before string, f formula, after string) {
	for i := 0; i+1 < len(text); i++ {
		var closer string
		width := 2
		switch opener := text[i : i+2]; {
		case opener == `\(`:
			closer = `\)`
		case opener == `\[`:
			closer = `\]`
		case opener == "$$":
			closer = "$$"
		case text[i] == '$' && dollars:
			closer, width = "$", 1
		default:
			continue
		}
		tex, rest, closed := strings.Cut(text[i+width:], closer)
		if !closed || strings.TrimSpace(tex) == "" {
			break
		}
		return text[:i], formula{oneLine(tex), closer == `\]` || closer == "$$"}, rest
	}
	return text, formula{}, ""
}

// texOf prefers the TeX that a formula was made from to one made of its MathML.
func texOf(math *html.Node) string {
	for n := range math.Descendants() {
		if n.DataAtom == atom.Annotation && strings.Contains(strings.ToLower(attribute(n, "encoding")), "tex") {
			return textIn(n)
		}
	}
	var tex strings.Builder
	writeTeX(&tex, math)
	return cmp.Or(attribute(math, "alttext"), tex.String())
}

// layouts gives, for an element of MathML, what stands before each of its children and after the last.
var layouts = map[string][]string{
	"mfrac":      {`\frac{`, "}{", "}"},
	"msup":       {"{", "}^{", "}"},
	"msub":       {"{", "}_{", "}"},
	"msubsup":    {"{", "}_{", "}^{", "}"},
	"mover":      {"{", "}^{", "}"},
	"munder":     {"{", "}_{", "}"},
	"munderover": {"{", "}_{", "}^{", "}"},
	"mroot":      {"{", "}^{1/(", ")}"},
}

// sequences gives, for one that has any number of children, what stands before, between and after them.
var sequences = map[string][3]string{
	"msqrt":   {`\sqrt{`, "", "}"},
	"mfenced": {"(", ",", ")"},
	"mtable":  {`\begin{matrix}`, ` \\ `, `\end{matrix}`},
	"mtr":     {"", " & ", ""},
}

var texEscaper = strings.NewReplacer(`\`, `\backslash `, "{", `\{`, "}", `\}`, "%", `\%`, "&", `\&`, "#", `\#`, "_", `\_`,
	"\u2061", " ", "\u2062", "", "\u2063", "") // Invisible operators.

func writeTeX(tex *strings.Builder, n *html.Node) {
	children := elementsIn(n)
	switch layout := layouts[n.Data]; {
	case n.DataAtom == atom.Annotation || n.DataAtom == atom.AnnotationXml || n.Data == "mphantom":
	case n.Data == "mtext":
		tex.WriteString(`\text{` + texEscaper.Replace(textIn(n)) + "}")
	case len(children) == 0:
		tex.WriteString(texEscaper.Replace(strings.TrimSpace(textIn(n))))
	case len(layout) == len(children)+1:
		for i, child := range children {
			tex.WriteString(layout[i])
			writeTeX(tex, child)
		}
		tex.WriteString(layout[len(children)])
	default:
		around := sequences[n.Data]
		tex.WriteString(around[0])
		for i, child := range children {
			if i > 0 {
				tex.WriteString(around[1])
			}
			writeTeX(tex, child)
		}
		tex.WriteString(around[2])
	}
}

// inertTeX means the same as TeX, and holds no tag, link or code span for a parser that knows no maths.
var inertTeX = strings.NewReplacer("<", `\lt `, ">", `\gt `, "](", "] (", "`", "'", `\$`, `\$`, "$", `\$`, `\|`, `\Vert `, "|", `\vert `, `\\`, `\\`)

func (f formula) String() string {
	tex := strings.TrimSpace(inertTeX.Replace(string(appendClean(nil, f.tex))))
	if f.display {
		return "$$" + tex + "$$"
	}
	return "$" + tex + "$"
}
