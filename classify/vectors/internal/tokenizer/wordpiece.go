package tokenizer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// wordPiece takes the longest token that starts the word, and goes on from there.
type wordPiece struct {
	ids          map[string]int32
	continuation string // marks a token that does not start a word
	unknown      int
	maxWord      int // in characters
}

func newWordPiece(d *description) (model, vocabulary, error) {
	w := &wordPiece{continuation: d.Model.Continuation, maxWord: cmp.Or(d.Model.MaxWord, 100)}
	if err := json.Unmarshal(d.Model.Vocab, &w.ids); err != nil {
		return nil, vocabulary{}, fmt.Errorf("its vocabulary is damaged: %w", err)
	}
	size := 0
	for token, id := range w.ids {
		if id < 0 || id >= maxTokens {
			return nil, vocabulary{}, fmt.Errorf("its token %q has the number %d, outside 0 to %d", token, id, maxTokens-1)
		}
		size = max(size, int(id)+1)
	}
	unknown, ok := w.ids[d.Model.Unknown]
	if !ok {
		return nil, vocabulary{}, fmt.Errorf("its vocabulary lacks %q, its token for unknown words", d.Model.Unknown)
	}
	w.unknown = int(unknown)
	return w, vocabulary{ids: w.ids, shares: w.zipfShares(size)}, nil
}

// zipfShares goes by Zipf's law, since a WordPiece vocabulary lists its words from the commonest on. Its single
// characters stand apart from that order. They say little, and all count as common.
func (w *wordPiece) zipfShares(size int) []float32 {
	const characterRank = 10
	tokens := make([]string, size)
	for token, id := range w.ids {
		tokens[id] = token
	}
	harmonic := float32(math.Log(float64(size)) + 0.58)
	shares := make([]float32, size)
	rank := 0
	for id, token := range tokens {
		switch {
		case token == "", id == w.unknown, strings.HasPrefix(token, "[unused"):
		case utf8.RuneCountInString(strings.TrimPrefix(token, w.continuation)) <= 1:
			shares[id] = 1 / (characterRank * harmonic)
		default:
			rank++
			shares[id] = 1 / (float32(rank) * harmonic)
		}
	}
	return shares
}

func (w *wordPiece) appendTokens(dst []int, word string) []int {
	if utf8.RuneCountInString(word) > w.maxWord {
		return append(dst, w.unknown)
	}
	tokens := dst
	for prefix := ""; word != ""; prefix = w.continuation {
		token, length := w.longest(prefix, word)
		if length == 0 {
			return append(dst, w.unknown)
		}
		tokens = append(tokens, token)
		word = word[length:]
	}
	return tokens
}

// longest returns the longest token that is the prefix and then the start of rest, and how much of rest it takes.
func (w *wordPiece) longest(prefix, rest string) (token, length int) {
	text := prefix + rest
	for end := len(text); end > len(prefix); end-- {
		if id, ok := w.ids[text[:end]]; ok {
			return int(id), end - len(prefix)
		}
	}
	return 0, 0
}
