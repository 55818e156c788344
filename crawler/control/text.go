package control

import "strings"

// Clip cuts a text to so many bytes, and marks the cut.
func Clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
