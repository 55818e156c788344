package corpus

import "github.com/forage/forage/extract/content"

// Markdown is the page's main text, for a caller that wants its sections too.
func (p *Page) Markdown() content.Text {
	return p.mainText(p.markup(false), content.Options{Form: content.Markdown})
}
