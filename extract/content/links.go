package content

import (
	"cmp"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"github.com/forage/forage/extract"
)

// maxTargetBytes bounds a page's link targets together, since each may hold a copy of a very long base.
const maxTargetBytes = 16 << 20

// linker makes the targets of links and images. A nil one makes none.
type linker struct {
	page, base string
	spent      int
}

func newLinker(page, base string) *linker {
	resolved, _ := extract.Resolve(page, base)
	return &linker{page: page, base: cmp.Or(resolved, page)}
}

// target is empty for a link within the page, whose anchors the Markdown does not have.
func (l *linker) target(a *html.Node) string {
	ref := strings.TrimSpace(attribute(a, "href"))
	if l == nil || ref == "" || ref[0] == '#' {
		return ""
	}
	return l.absolute(ref)
}

// destination escapes what would end or alter a link's target in Markdown.
var destination = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", "<", "%3C", ">", "%3E", `\`, "%5C", "|", "%7C", "`", "%60")

// absolute returns "" for all but http and https, so that no link can run a script where the Markdown is shown.
func (l *linker) absolute(ref string) string {
	if l.spent > maxTargetBytes {
		return ""
	}
	target, err := extract.Resolve(l.base, ref)
	if err != nil {
		return ""
	}
	if _, fragment, _ := strings.Cut(ref, "#"); fragment != "" && !strings.Contains(target, "#") {
		if target == l.page {
			return ""
		}
		if plain, err := url.PathUnescape(fragment); err == nil {
			target += "#" + (&url.URL{Fragment: plain}).EscapedFragment()
		}
	}
	l.spent += len(target)
	if target = destination.Replace(target); strings.Contains(target, ";") {
		return strings.ReplaceAll(target, "&", "&amp;")
	}
	return target
}

// image is an image in Markdown, or "" for one that shows nothing or is only an ornament.
func (l *linker) image(img *html.Node) string {
	if l == nil || attribute(img, "width") == "1" || attribute(img, "width") == "0" || isNoscriptTwin(img) {
		return ""
	}
	source := sourceOf(img)
	target := l.absolute(source)
	if source == "" || target == "" {
		return ""
	}
	var alt inlineWriter
	alt.text(attribute(img, "alt"), style{})
	return "![" + alt.take(" ") + "](" + target + ")"
}

// sourceOf finds an image's address, which in a picture element may be with the first source.
func sourceOf(img *html.Node) string {
	source := addressIn(img)
	if source == "" && img.Parent.Data == "picture" {
		return addressIn(cmp.Or(firstElementIn(img.Parent), img))
	}
	return source
}

// addressIn looks first where the scripts that load an image lazily would. Its src is then only a placeholder.
func addressIn(n *html.Node) string {
	for _, name := range []string{"data-src", "data-lazy-src", "data-original", "data-lazy", "data-srcset", "data-lazy-srcset", "src", "srcset"} {
		source := strings.TrimSpace(attribute(n, name))
		if strings.HasSuffix(name, "srcset") {
			source, _, _ = strings.Cut(oneLine(source), " ")
			source = strings.TrimSuffix(source, ",")
		}
		if source != "" && !strings.HasPrefix(source, "data:") {
			return source
		}
	}
	return ""
}

// isNoscriptTwin finds the copy of a lazy image that is offered to browsers without scripts.
func isNoscriptTwin(img *html.Node) bool {
	if img.Parent.Data != "noscript" {
		return false
	}
	twin := elementBefore(img.Parent)
	return twin != nil && twin.Data == "img" && sourceOf(twin) != ""
}
