package extract

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Spellings are hashed by FNV-1a. The hashes are stored, so a change here needs a new rulesVersion.
const (
	fnvOffset = 14695981039346656037
	fnvPrime  = 1099511628211
	golden    = 0x9e3779b97f4a7c15 // spreads a hash's low bits over its high ones
)

func hashBytes[T string | []byte](text T) uint32 {
	h := uint64(fnvOffset)
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * fnvPrime
	}
	return uint32(h * golden >> 32)
}

// pairHash depends on the order of its arguments.
func pairHash(first, second uint32) uint32 {
	h := (uint64(first)<<32 | uint64(second)) * golden
	return uint32((h ^ h>>32) * golden >> 32)
}

// wordScanner splits text into words, at every character that is no letter or digit. In scripts that are written
// without spaces, each two neighbouring characters are a word.
type wordScanner struct {
	text string
	at   int

	start, end int    // of the current word
	hash       uint64 // the same in any letter case; it keys the cache of stems
	newLine    bool   // a line break came before it
}

func (s *wordScanner) word() string { return s.text[s.start:s.end] }

// next reads ASCII eight bytes at a time, so that the end of a word costs no mispredicted branch.
func (s *wordScanner) next() bool {
	text, i := s.text, s.at
	s.newLine = false
	for i < len(text) {
		start, h := i, uint64(0)
		for n := 8; n == 8; i += n {
			chunk := chunkAt(text, i)
			n = bits.TrailingZeros64(^wordBytes(chunk)&highBits) / 8
			h = (h ^ h>>29 ^ (chunk|0x20*lowBits)&(1<<(8*uint(n))-1)) * golden
		}
		var stop byte
		if i < len(text) {
			stop = text[i]
		}
		if stop >= utf8.RuneSelf {
			if s.nextUnicode(start) {
				return true
			}
			i = s.at
			continue
		}
		if i > start {
			s.start, s.end, s.at, s.hash = start, i, i, h
			if stop == ' ' {
				s.at++
			}
			return true
		}
		s.newLine = s.newLine || stop == '\n'
		i++
	}
	s.at = i
	return false
}

// The lowest and the highest bit of each of eight bytes.
const lowBits, highBits = 0x0101010101010101, 0x8080808080808080

// chunkAt returns eight bytes, the first lowest, and zeros past the end.
func chunkAt(text string, i int) (chunk uint64) {
	if i+8 <= len(text) {
		return binary.LittleEndian.Uint64([]byte(text[i : i+8]))
	}
	var last [8]byte
	copy(last[:], text[i:])
	return binary.LittleEndian.Uint64(last[:])
}

// wordBytes sets the high bit of each byte that is an ASCII letter or digit.
func wordBytes(chunk uint64) uint64 {
	ascii := chunk &^ highBits
	return (between(ascii|0x20*lowBits, 'a', 'z') | between(ascii, '0', '9')) &^ chunk
}

// between sets the high bit of each of eight ASCII bytes that is in a range. The other bits mean nothing.
func between(ascii, low, high uint64) uint64 {
	return (ascii + (0x80-low)*lowBits) &^ (ascii + (0x7f-high)*lowBits)
}

// nextUnicode reads the word at start, or steps over one character if none starts there.
func (s *wordScanner) nextUnicode(start int) bool {
	c, size := utf8.DecodeRuneInString(s.text[start:])
	if !unicode.IsLetter(c) && !unicode.IsDigit(c) {
		s.at = start + size
		return false
	}
	if isUnspaced(c) {
		return s.nextBigram(start, start+size)
	}
	end := len(s.text)
	if n := strings.IndexFunc(s.text[start:], func(c rune) bool { return !isWordPart(c) || isUnspaced(c) }); n >= 0 {
		end = start + n
	}
	s.take(start, end)
	s.at = end
	return true
}

// nextBigram reads the character that ends at middle, with the next one if it has one.
func (s *wordScanner) nextBigram(start, middle int) bool {
	middle = s.skipMarks(middle)
	s.at = middle
	if c, size := utf8.DecodeRuneInString(s.text[middle:]); isUnspaced(c) && unicode.IsLetter(c) {
		s.take(start, s.skipMarks(middle+size))
		return true
	}
	if s.end == middle { // It ended the last bigram.
		return false
	}
	s.take(start, middle)
	return true
}

func (s *wordScanner) skipMarks(at int) int {
	return len(s.text) - len(strings.TrimLeftFunc(s.text[at:], unicode.IsMark))
}

func (s *wordScanner) take(start, end int) {
	s.start, s.end, s.hash = start, end, fnvOffset
	for _, c := range s.text[start:end] {
		s.hash = (s.hash ^ uint64(unicode.ToLower(c))) * fnvPrime
	}
}

func isWordPart(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c) }

// isUnspaced includes Korean, whose spaces leave particles joined to their nouns.
func isUnspaced(c rune) bool {
	return c >= 0xe00 && (c == 'ー' || unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}
