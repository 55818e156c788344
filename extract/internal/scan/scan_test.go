package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func clean(name []byte) string { return strings.ReplaceAll(string(name), "\x00", "\ufffd") }

func ours(source string, cdata bool) (tokens []string) {
	s := New([]byte(source))
	s.AllowCDATA = cdata
	for kind := s.Next(); kind != End; kind = s.Next() {
		token := fmt.Appendf(nil, "%q", s.Raw)
		switch kind {
		case Text:
			token = fmt.Append(token, " text ", string(s.Text()))
		case EndTag:
			token = fmt.Append(token, " end ", clean(s.Name))
		case StartTag:
			seen, selfClosing := map[string]bool{}, s.SelfClosing
			for i, a := range s.Attributes {
				// Against the Standard, x/net/html lets the slash that ends a repeated attribute's value close its tag.
				selfClosing = selfClosing || seen[string(a.Name)] && i == len(s.Attributes)-1 && strings.HasSuffix(string(s.Raw), "/>")
				if !seen[string(a.Name)] {
					token = fmt.Appendf(token, " %s=%q", clean(a.Name), a.Value())
				}
				seen[string(a.Name)] = true
			}
			token = fmt.Append(token, " start ", clean(s.Name), selfClosing)
		default:
		}
		tokens = append(tokens, string(token))
	}
	return tokens
}

func theirs(source string, cdata bool) (tokens []string) {
	z := html.NewTokenizer(strings.NewReader(source))
	z.AllowCDATA(cdata)
	for kind := z.Next(); kind != html.ErrorToken; kind = z.Next() {
		token := fmt.Appendf(nil, "%q", z.Raw())
		switch t := z.Token(); kind {
		case html.TextToken:
			token = fmt.Append(token, " text ", t.Data)
		case html.EndTagToken:
			token = fmt.Append(token, " end ", t.Data)
		case html.StartTagToken, html.SelfClosingTagToken:
			for _, a := range t.Attr {
				token = fmt.Appendf(token, " %s=%q", a.Key, a.Val)
			}
			token = fmt.Append(token, " start ", t.Data, kind == html.SelfClosingTagToken)
		default:
		}
		tokens = append(tokens, string(token))
	}
	return tokens
}

func compare(t interface{ Fatalf(string, ...any) }, source string, cdata bool) {
	if got, want := ours(source, cdata), theirs(source, cdata); !slices.Equal(got, want) {
		t.Fatalf("%q\n got %q\nwant %q", source, got, want)
	}
}

func TestTokensAreThoseOfAnotherTokenizer(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"<", "</", ">", ">", "/", "=", `"`, "'", " ", "\r", "\n", "\x00", "-", "--", "!", "<!", "<!--", "-->", "<?", "a", "B", "é", "<a ", "<P",
		"<script>", "</script>", "</SCRIPT ", "<script", "<title>", "</title>", "<style/>", "</style", "<![CDATA[", "]]>", "]", "<!doctype",
		"&", "&amp", "&copy", "&semi;", "&notit;", "&fjlig;", ";", "&#", "x41", "65", " a=", `<a b="`, `">`,
	})
	rapid.Check(t, func(t *rapid.T) {
		compare(t, strings.Join(rapid.SliceOfN(piece, 5, 30).Draw(t, "pieces"), ""), rapid.Bool().Draw(t, "cdata"))
	})
}

func FuzzScanner(f *testing.F) {
	f.Add(`<!doctype html><A href=/a?b&copy=1 HREF="2" c/>x&lt;<script><!--<script></script>--></script><!--!--!><plaintext></a>`, false)
	f.Fuzz(func(t *testing.T, source string, cdata bool) { compare(t, source, cdata) })
}
