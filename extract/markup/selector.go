package markup

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// Selector picks elements of a Page that is Whole.
type Selector struct {
	written   string
	matcher   cascadia.SelectorGroup
	attribute string // to read in place of their text
}

// endsInAttribute matches "img.shot@src", and not the @ inside "a[href$='@a.example']".
var endsInAttribute = regexp.MustCompile(`^(.*[^\\])@\s*([\w:.-]+)\s*$`)

// ParseSelector reads a CSS selector, or a list of them with commas between.
func ParseSelector(css string) (Selector, error) {
	switch css = strings.TrimSpace(css); {
	case css == "":
		return Selector{}, errors.New("the CSS selector is empty")
	case strings.HasPrefix(css, "/"):
		return Selector{}, fmt.Errorf("%.200q looks like XPath; write a CSS selector, such as div.price", css)
	}
	matcher, err := cascadia.ParseGroup(css)
	if err != nil {
		return Selector{}, fmt.Errorf("%.200q is no CSS selector: %w", css, err)
	}
	return Selector{written: css, matcher: matcher}, nil
}

// MarshalText gives the selector as it is written.
func (s Selector) MarshalText() ([]byte, error) {
	return []byte(strings.TrimSuffix(s.written+"@"+s.attribute, "@")), nil
}

// ParseValueSelector reads CSS, for the text of an element, or CSS@ATTRIBUTE.
func ParseValueSelector(written string) (Selector, error) {
	var attribute string
	if match := endsInAttribute.FindStringSubmatch(written); match != nil {
		written, attribute = match[1], strings.ToLower(match[2])
	}
	s, err := ParseSelector(written)
	s.attribute = attribute
	return s, err
}

// Elements gives those that the selector matches, in the page's order.
func (p *Page) Elements(s Selector) []*html.Node {
	if p.Root() == nil {
		return nil
	}
	return cascadia.QueryAll(p.Root(), s.matcher)
}

// Values gives the texts or attributes of the elements that the selector matches, less the empty ones.
// Links are made absolute.
func (p *Page) Values(s Selector) (values []string) {
	b := pageBudget
	for _, n := range p.Elements(s) {
		value, _ := attribute(n, s.attribute)
		switch s.attribute {
		case "":
			value = textIn(n, &b)
		case "href", "src", "data-src", "poster", "action":
			value = p.resolve(oneLine(value))
		default:
			value = tidy(value)
		}
		if value != "" {
			values = append(values, value)
		}
	}
	return values
}
