package readers

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"go.yaml.in/yaml/v3"

	"github.com/forage/forage/extract"
)

// markdownName matches the address of a Markdown source, or of a site's llms.txt.
var markdownName = regexp.MustCompile(`(?i)^[^?]*(\.(mdx?|markdown)|/llms[\w-]*\.txt)(\?|$)`)

// Declared is the type that a response should be taken to have. Servers that do not know Markdown send it as plain
// text, or as bytes of no type.
func Declared(url string, header http.Header) string {
	contentType := header.Get("Content-Type")
	switch MediaType(contentType) {
	case "", Text, "application/octet-stream":
		if markdownName.MatchString(url) {
			return markdownType
		}
	}
	return contentType
}

// The HTML in a source is kept. It is trusted no more than that of any page.
var markdown = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))

// frontMatter is what a source says of itself between two lines of dashes.
type frontMatter struct{ Title, Description, Author, Date string }

func cutFrontMatter(source []byte) (frontMatter, []byte) {
	const maxBytes = 16 << 10
	rest, opens := bytes.CutPrefix(source, []byte("---\n"))
	head, body, closes := bytes.Cut(rest, []byte("\n---\n"))
	var keys map[string]yaml.Node
	if !opens || !closes || len(head) > maxBytes || yaml.Unmarshal(head, &keys) != nil {
		return frontMatter{}, source
	}
	return frontMatter{keys["title"].Value, keys["description"].Value, keys["author"].Value, keys["date"].Value}, body
}

var firstHeading = regexp.MustCompile(`<h[1-6]>(.*?)</h`)

func convertMarkdown(_ context.Context, header http.Header, body []byte) (converted []byte, loss string, err error) {
	// As plain text, a source is not searched for meta tags: those in it are examples.
	_, parameters, _ := strings.Cut(header.Get("Content-Type"), ";")
	source := extract.UTF8(http.Header{"Content-Type": {Text + ";" + parameters}}, body)
	about, source := cutFrontMatter(bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")))
	var main bytes.Buffer
	if isTangled(source) {
		fmt.Fprintf(&main, "<pre>%s</pre>", html.EscapeString(string(source)))
	} else if err := markdown.Convert(source, &main); err != nil {
		return nil, "", err
	}
	if heading := firstHeading.FindSubmatch(main.Bytes()); heading != nil {
		about.Title = cmp.Or(about.Title, extract.ParseConverted("", nil, heading[1]).Text)
	}
	page := fmt.Appendf(nil, "<!doctype html>\n<meta charset=\"utf-8\">\n<title>%s</title>\n", html.EscapeString(about.Title))
	for _, meta := range [][2]string{{"description", about.Description}, {"author", about.Author}, {"date", about.Date}} {
		if meta[1] != "" {
			page = fmt.Appendf(page, "<meta name=\"%s\" content=\"%s\">\n", meta[0], html.EscapeString(meta[1]))
		}
	}
	return fmt.Appendf(page, "<main class=\"%s\">\n%s</main>\n", extract.ConvertedClass, &main), "", nil
}

// isTangled reports whether a source has far more marks in its paragraphs than anyone writes. The parser takes time in
// the square of their number, and cannot be stopped.
func isTangled(source []byte) bool {
	const maxWork = 200_000_000 // about a second
	const cellWork = 100        // A table's short rows are filled up to its longest.
	var work, marks, columns int64
	for line := range bytes.Lines(source) {
		if text := bytes.TrimSpace(line); len(text) == 0 || bytes.HasPrefix(line, []byte("- ")) || bytes.HasPrefix(line, []byte("* ")) {
			marks, columns = 0, 0
		}
		columns = max(columns, int64(bytes.Count(line, []byte("|"))))
		work += cellWork * columns
		for _, mark := range []string{"[", "*", "_", "~", "`", "<", ">", "- ", "+ ", ". ", ") "} {
			added := int64(bytes.Count(line, []byte(mark)))
			marks += added
			work += added * marks
		}
	}
	return work > maxWork
}
