package scan

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// rawLength measures the content of an element that holds no markup.
func rawLength(text []byte, within atom.Atom) int {
	if within == atom.Plaintext {
		return len(text)
	}
	for i := 0; ; i++ {
		next := bytes.IndexByte(text[i:], '<')
		if next < 0 {
			return len(text)
		}
		i += next
		switch {
		case isTag(text[i:], "</", within):
			return i
		case within == atom.Script && bytes.HasPrefix(text[i:], []byte("<!--")):
			n, closed := escapedLength(text[i:])
			if i += n; closed {
				return i
			}
			i--
		}
	}
}

// escapedLength measures what looks like a comment in a script. A script that is written out inside it may have an
// end tag of its own. Any other end tag closes the comment and its script.
func escapedLength(text []byte) (n int, closesScript bool) {
	nested := false
	for i := len("<!--"); i < len(text); i++ {
		switch c := text[i]; {
		case c == '>' && text[i-1] == '-' && text[i-2] == '-':
			return i + 1, false
		case c != '<':
		case isTag(text[i:], "</", atom.Script):
			if !nested {
				return i, true
			}
			nested = false
		case isTag(text[i:], "<", atom.Script):
			nested = true
		case !nested && i+1 < len(text) && text[i+1] != '/' && !isLetter(text[i+1]):
			return i + 1, false // The Standard reads on. Stored models were trained on pages as x/net/html reads them.
		}
	}
	return len(text), false
}

func isTag(text []byte, opening string, a atom.Atom) bool {
	name := a.String()
	end := len(opening) + len(name)
	if end >= len(text) || string(text[:len(opening)]) != opening || classes[text[end]]&(space|slash|closer) == 0 {
		return false
	}
	for i := range len(name) {
		if text[len(opening)+i]|0x20 != name[i] {
			return false
		}
	}
	return true
}
