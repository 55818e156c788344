// Package sense is what a sentence encoder makes of a page: which text it reads, and how the vector is stored.
package sense

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/forage/forage/classify/vectors"
	"github.com/forage/forage/crawler/learn/internal/table"
	"github.com/forage/forage/extract"
)

// Tokens is how much of a page the encoder reads. Its time grows with the number.
const Tokens = 80

// textBytes holds Tokens in any script.
const textBytes = 10 * Tokens

// Text is a page's title and opening. It leaves out the lines that are mostly links, so that a menu does not stand for
// a page whose site's template is not known yet.
func Text(doc *extract.Doc) string {
	linked := make([]int, len(doc.Segments))
	for _, l := range doc.Links {
		if l.Segment >= 0 {
			linked[l.Segment] += l.End - l.Start
		}
	}
	var text strings.Builder
	text.WriteString(doc.Title)
	for i, s := range doc.Segments {
		line := doc.TextOf(s)
		if text.Len() >= textBytes {
			break
		}
		if 4*linked[i] < 3*len(line) && !strings.Contains(doc.Title, line) {
			text.WriteString("\n" + strings.ToValidUTF8(line[:min(len(line), textBytes)], ""))
		}
	}
	return text.String()
}

// A stored vector is four bytes that tell its encoder, and then one for each dimension.
const tagBytes = 4

// Encode gives a text's vector as it is stored.
func Encode(encoder *vectors.Encoder, text string) []byte {
	stored := binary.LittleEndian.AppendUint32(nil, table.Hash(encoder.Fingerprint()))
	v := encoder.Passage(text, Tokens)
	var longest float32
	for _, x := range v {
		longest = max(longest, x, -x)
	}
	for _, x := range v {
		stored = append(stored, byte(int8(math.Round(float64(x/longest*math.MaxInt8)))))
	}
	return stored
}

// MadeBy reports whether a stored vector is an encoder's own.
func MadeBy(encoder *vectors.Encoder, stored []byte) bool {
	return encoder != nil && len(stored) >= tagBytes && binary.LittleEndian.Uint32(stored) == table.Hash(encoder.Fingerprint())
}

// Decode gives a stored vector at unit length, or nil if it is another encoder's or its page has no text.
func Decode(encoder *vectors.Encoder, stored []byte) vectors.Vector {
	if !MadeBy(encoder, stored) || len(stored) != tagBytes+encoder.Dim() {
		return nil
	}
	v := make(vectors.Vector, encoder.Dim())
	for i, b := range stored[tagBytes:] {
		v[i] = float32(int8(b))
	}
	return v.Normalize()
}
