package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"
)

// charsMap is SentencePiece's compiled normalizer: a double-array trie, in the layout of darts-clone, from characters
// to the offsets of their replacements, each of which ends in a zero byte.
type charsMap struct {
	units        []uint32
	replacements string
}

func newCharsMap(data []byte) (normalizer, error) {
	if len(data) == 0 {
		return chain(nil), nil
	}
	if len(data) < 8 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
		return nil, errors.New("its table of characters is cut off")
	}
	size := binary.LittleEndian.Uint32(data)
	m := &charsMap{units: make([]uint32, size/4), replacements: string(data[4+size:])}
	for i := range m.units {
		m.units[i] = binary.LittleEndian.Uint32(data[4+4*i:])
	}
	return m.normalize, nil
}

func (m *charsMap) normalize(text string) string {
	var out strings.Builder
	for text != "" {
		replacement, length := m.longest(text)
		if length == 0 {
			_, length = utf8.DecodeRuneInString(text)
			replacement = text[:length]
		}
		out.WriteString(replacement)
		text = text[length:]
	}
	return out.String()
}

// longest returns the replacement of the longest start of the text that has one, and that start's length.
func (m *charsMap) longest(text string) (replacement string, length int) {
	at := m.unit(0).offset()
	for i := 0; i < len(text) && text[i] != 0; i++ {
		at ^= uint32(text[i])
		u := m.unit(at)
		if u.label() != uint32(text[i]) {
			break
		}
		at ^= u.offset()
		if start := m.unit(at).value(); u.hasLeaf() && int(start) < len(m.replacements) {
			replacement, _, _ = strings.Cut(m.replacements[start:], "\x00")
			length = i + 1
		}
	}
	return replacement, length
}

func (m *charsMap) unit(at uint32) trieUnit {
	if int64(at) >= int64(len(m.units)) {
		return 0
	}
	return trieUnit(m.units[at])
}

type trieUnit uint32

func (u trieUnit) hasLeaf() bool  { return u>>8&1 == 1 }
func (u trieUnit) value() uint32  { return uint32(u) &^ (1 << 31) }
func (u trieUnit) label() uint32  { return uint32(u) & (1<<31 | 0xff) }
func (u trieUnit) offset() uint32 { return uint32(u) >> 10 << (u & (1 << 9) >> 6) }
