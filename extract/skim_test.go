package extract

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// distinct makes n words that all differ, and that no stemmer changes.
func distinct(dice *rand.Rand, n int) []string {
	const letters = "bcfjkpqvwxz"
	words := make([]string, n)
	for i := range words {
		word := []byte(strings.Repeat("h", 1+dice.IntN(6)))
		for rest := i; rest > 0; rest /= len(letters) {
			word = append(word, letters[rest%len(letters)])
		}
		words[i] = string(word) + "x"
	}
	return words
}

func textTerms(rules Rules, text string) Terms {
	c := NewAnalyzer(rules).collector("en")
	rules.text(c.begin(BlockText), text)
	return c.terms()
}

func TestSkimmingReadsWholeWordsFromAllOfAText(t *testing.T) {
	a := NewAnalyzer(Rules{})
	rapid.Check(t, func(t *rapid.T) {
		dice := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		words := distinct(dice, rapid.IntRange(1, 2500).Draw(t, "words"))
		text := strings.Join(words, rapid.SampledFrom([]string{" ", "\n", ", "}).Draw(t, "separator"))
		read := map[Term]bool{}
		for _, term := range textTerms(Rules{Skim: true}, text).IDs {
			if term.IsWord() {
				read[term] = true
			}
		}
		isShort := len(text) <= openingBytes+stretches*stretchBytes
		size, gap := 0, 0
		all := a.Words(nil, text, "en")
		for i, term := range all {
			gap += len(words[i])
			if read[term] {
				size += len(words[i])
				gap = 0
			} else if isShort || i < skimmedPairs || i == len(words)-1 || gap > len(text)/stretches {
				t.Fatalf("word %d of %d was not read, nor the %d bytes before it", i, len(words), gap)
			}
		}
		for _, term := range all { // not in the loop above, since two words may share a hash
			delete(read, term)
		}
		if len(read) > 0 {
			t.Errorf("%d terms are of words that were cut in two", len(read))
		}
		if size > openingBytes+stretches*stretchBytes {
			t.Errorf("%d bytes of %d were read", size, len(text))
		}
	})
}

func TestWordBreakIsNearAndBetweenCharacters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aé蜂🐝")), 1, 60, -1).Draw(t, "word") + rapid.String().Draw(t, "rest")
		at := rapid.IntRange(0, len(text)).Draw(t, "offset")
		if got := wordBreak(text, at); got < at || got > at+maxStemmed || !utf8.ValidString(text[:got]) {
			t.Errorf("the break for %d is at %d", at, got)
		}
	})
}

func TestALongTextIsReadWholeByDefault(t *testing.T) {
	const words, pairs = 5000, 999
	terms := textTerms(Rules{}, strings.Join(distinct(rand.New(rand.NewPCG(1, 1)), words), " "))
	if len(terms.IDs) != words+pairs || slices.Max(terms.Counts) != 1 {
		t.Errorf("got %d terms, want %d words and %d pairs, each once", len(terms.IDs), words, pairs)
	}
}
