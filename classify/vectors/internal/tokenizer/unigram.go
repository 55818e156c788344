package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"
)

// unknownPenalty puts an unknown character this far below the rarest token, in log probability, as SentencePiece does.
const unknownPenalty = 10

// unigram takes the likeliest of all the ways to cut a word, by Viterbi's algorithm.
type unigram struct {
	ids          map[string]int32
	scores       []float64 // log probabilities
	unknown      int
	unknownScore float64
	longest      int // token, in bytes
}

func newUnigram(d *description) (model, vocabulary, error) {
	var entries [][2]any // JSON pairs of a token and its score
	if err := json.Unmarshal(d.Model.Vocab, &entries); err != nil {
		return nil, vocabulary{}, fmt.Errorf("its vocabulary is damaged: %w", err)
	}
	if d.Model.UnknownID < 0 || d.Model.UnknownID >= len(entries) {
		return nil, vocabulary{}, errors.New("its vocabulary lacks its token for unknown words")
	}
	u := &unigram{ids: make(map[string]int32, len(entries)), scores: make([]float64, len(entries)), unknown: d.Model.UnknownID}
	shares := make([]float32, len(entries))
	for id, entry := range entries {
		token, isText := entry[0].(string)
		score, isNumber := entry[1].(float64)
		if !isText || !isNumber {
			return nil, vocabulary{}, fmt.Errorf("entry %d of its vocabulary is not a token and a score", id)
		}
		u.ids[token] = int32(id)
		u.scores[id] = score
		u.longest = max(u.longest, len(token))
		shares[id] = float32(max(math.Exp(score), 1e-12))
	}
	u.unknownScore = slices.Min(u.scores) - unknownPenalty
	shares[u.unknown] = 0
	return u, vocabulary{ids: u.ids, shares: shares}, nil
}

// cut is the best way found to cut a word up to some byte.
type cut struct {
	score   float64
	start   int // of its last token
	token   int
	reached bool
}

func (c *cut) offer(score float64, start, token int) {
	if !c.reached || score > c.score {
		*c = cut{score: score, start: start, token: token, reached: true}
	}
}

func (u *unigram) appendTokens(dst []int, word string) []int {
	best := make([]cut, len(word)+1)
	for start := range word {
		_, size := utf8.DecodeRuneInString(word[start:])
		if _, ok := u.ids[word[start:start+size]]; !ok {
			best[start+size].offer(best[start].score+u.unknownScore, start, u.unknown)
		}
		for end := start + size; end <= min(len(word), start+u.longest); end++ {
			if id, ok := u.ids[word[start:end]]; ok {
				best[end].offer(best[start].score+u.scores[id], start, int(id))
			}
		}
	}
	first := len(dst)
	for end := len(word); end > 0; end = best[end].start {
		// Unknown characters in a row are one token.
		if token := best[end].token; token != u.unknown || len(dst) == first || dst[len(dst)-1] != u.unknown {
			dst = append(dst, token)
		}
	}
	slices.Reverse(dst[first:])
	return dst
}
