// Package vectors gives words and texts their meaning, from a pretrained model's table of token vectors.
//
// It runs no transformer. A word is the sum of its tokens' vectors, each centred, at unit length and weighted down by
// how common the token is; a text is the sum of its words. The table is mapped, not loaded.
//
// A model is a folder with tokenizer.json (WordPiece or Unigram) and model.safetensors, as BERT's kin, Sentence
// Transformers and Model2Vec save them. This package never uses the network.
package vectors

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/forage/forage/classify/vectors/internal/tokenizer"
)

// The files of a model's folder.
const (
	TokenizerFile = "tokenizer.json"
	WeightsFile   = "model.safetensors"
)

// maxWord is the longest word that has a meaning, in bytes.
const maxWord = 128

// Table is an open model. It is safe for concurrent use, and needs no closing.
type Table struct {
	words       *tokenizer.Tokenizer
	tokens      *tokenVectors
	cache       *wordCache
	fingerprint string
}

// Open maps the model in a folder.
func Open(dir string) (*Table, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	description, err := os.ReadFile(filepath.Join(dir, TokenizerFile))
	if err != nil {
		return nil, fileError(dir, TokenizerFile, err)
	}
	words, err := tokenizer.Parse(description)
	if err != nil {
		return nil, fileError(dir, TokenizerFile, err)
	}
	file, err := mapTensors(filepath.Join(dir, WeightsFile))
	if err != nil {
		return nil, fileError(dir, WeightsFile, err)
	}
	tokens, err := readTokenVectors(file, words.Size())
	if err != nil {
		return nil, fileError(dir, WeightsFile, err)
	}
	sum := sha256.New()
	sum.Write(description)
	if err := tokens.survey(words, sum); err != nil {
		return nil, fileError(dir, WeightsFile, err)
	}
	return &Table{words: words, tokens: tokens, cache: newWordCache(), fingerprint: hex.EncodeToString(sum.Sum(nil)[:8])}, nil
}

func fileError(dir, name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no %s: a model is a folder with %s and %s", dir, name, TokenizerFile, WeightsFile)
	}
	return fmt.Errorf("cannot read %s: %w", filepath.Join(dir, name), err)
}

// Dim returns the length of the table's vectors.
func (t *Table) Dim() int { return t.tokens.table.cols }

// Fingerprint tells one model from another, wherever each is kept. It is a hash of the tokenizer and of some 2,000
// vectors from all through the table, and no proof against damage.
func (t *Table) Fingerprint() string { return t.fingerprint }

// EnglishOnly reports whether the model's vocabulary was made from English alone. Such a model still gives vectors to
// the words of other languages, but they mean little.
func (t *Table) EnglishOnly() bool { return t.words.EnglishOnly() }

// Word returns the vector of a word as it stands in a text, not stemmed, or nil if the model does not know it. The
// vector is short for a common word and near unit length for a rare one. It is shared: do not change it.
func (t *Table) Word(word string) Vector {
	if len(word) > maxWord {
		return nil
	}
	vector, ok := t.cache.get(word)
	if !ok {
		vector = t.compute(word)
		t.cache.put(word, vector)
	}
	return vector
}

func (t *Table) compute(word string) Vector {
	var sum, next Vector
	for _, token := range t.words.Tokens(word) {
		share := t.words.Share(token)
		if share == 0 {
			continue
		}
		if next == nil {
			next = make(Vector, t.Dim())
		}
		t.tokens.weighted(next, token, share)
		if sum == nil {
			sum, next = next, nil
			continue
		}
		sum.Add(next, 1)
	}
	if !isLength(sum.Norm()) {
		return nil
	}
	return sum
}

// Embed returns the sum of a text's words at unit length, or nil if the model knows none. The vector is the caller's.
func (t *Table) Embed(text string) Vector {
	sum := make(Vector, t.Dim())
	for word := range Words(text) {
		sum.Add(t.Word(word), 1)
	}
	return sum.Normalize()
}

// Words yields the words of a text as Embed takes them: runs of letters, digits and marks. A run of letters beyond
// ASCII that is too long for a word, as in scripts that have no spaces, comes in pieces.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsFuncSeq(text, partsWords) {
			for len(word) > maxWord && word[0] >= utf8.RuneSelf {
				end := maxWord
				for !utf8.RuneStart(word[end]) {
					end--
				}
				if !yield(word[:end]) {
					return
				}
				word = word[end:]
			}
			if !yield(word) {
				return
			}
		}
	}
}

func partsWords(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) && (c < utf8.RuneSelf || !unicode.IsMark(c))
}
