package content

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/forage/forage/extract"
)

// namesLanguage matches the classes by which highlighters are told a language.
var namesLanguage = regexp.MustCompile(`(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush:\s*|sourceCode\s+|src-|mw-highlight-lang-)([\w+#.-]+)`)

var isLanguage = regexp.MustCompile(`^[\w+#.-]{1,30}$`)

// languageOf finds the language of a block of code on its code element, itself, or the few boxes that only wrap it.
func languageOf(pre *html.Node) string {
	const maxWrappers = 7 // as many as a table of line numbers makes
	n := pre
	if code := firstElementIn(pre); code != nil && code.DataAtom == atom.Code {
		n = code
	}
	for i := 0; i <= maxWrappers && n != nil; i++ {
		language := attribute(n, "data-language") + attribute(n, "data-lang")
		if match := namesLanguage.FindStringSubmatch(attribute(n, "class")); match != nil {
			language = match[1]
		}
		switch language = strings.ToLower(language); language {
		case "default", "none", "plain", "plaintext", "fallback", "undefined", "auto":
			return ""
		case "rouge", "wrap", "wrapper", "block": // These name no language.
		default:
			if isLanguage.MatchString(language) {
				return language
			}
		}
		// A box that holds more than the code may name the page's language, as in "lang-en".
		if n = n.Parent; n != nil && n != pre && !onlyWraps(n) {
			break
		}
	}
	return ""
}

// onlyWraps allows for a caption and a toolbar beside the code.
func onlyWraps(n *html.Node) bool {
	const maxChildren = 9 // four elements, and the white space around them
	children := 0
	for child := range n.ChildNodes() {
		children++
		if children > maxChildren || child.DataAtom == atom.P {
			return false
		}
	}
	return n.DataAtom != atom.Body && n.DataAtom != atom.Main && n.DataAtom != atom.Article
}

// endsLine reports whether an element in code is drawn as a line of its own, though no line break follows it.
func endsLine(n *html.Node) bool {
	if extract.IsBlock(n.DataAtom) {
		return true
	}
	isLine := extract.IsLineOfCode(attribute(n, "class")) || containsAny(attribute(n, "style"), "display:block", "display: block", "display:flex")
	next := n.NextSibling
	return isLine && next != nil && next.Type == html.ElementNode && next.DataAtom == n.DataAtom
}
