// Package vectors gives words and texts their meaning, from a pretrained model. The model's file is mapped, not loaded.
//
// A Table is quick enough for every link. It makes a word of its tokens' vectors, each centred, at unit length and
// weighted down by how common the token is; a text is the sum of its words. The Table's Encoder runs the model's
// transformer, which understands a text far better and takes milliseconds.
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
	"slices"
	"strings"
	"sync"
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
	encoder     *Encoder
	recipe      recipe
	cache       *wordCache
	scratch     sync.Pool // of *Vector
	dir         string
	fingerprint string
	englishOnly func() bool
}

// Open maps the model in a folder.
func Open(dir string) (*Table, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	words, description, err := readTokenizer(dir)
	if err != nil {
		return nil, err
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
	t := &Table{
		words: words, tokens: tokens, recipe: recipeFor(tokens.static, words.IsUnigram()), cache: newWordCache(),
		dir: dir, fingerprint: hex.EncodeToString(sum.Sum(nil)[:8]), englishOnly: sync.OnceValue(words.EnglishOnly),
	}
	t.scratch.New = func() any { return new(make(Vector, t.Dim())) }
	if t.encoder, err = openEncoder(t, file); err != nil {
		return nil, fmt.Errorf("cannot run the model in %s: %w", dir, err)
	}
	return t, nil
}

// CheckTokenizer gives the error that Open would for a folder's tokenizer, so that a download can stop early.
func CheckTokenizer(dir string) error {
	_, _, err := readTokenizer(dir)
	return err
}

func readTokenizer(dir string) (words *tokenizer.Tokenizer, description []byte, err error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, nil, err
	}
	if !info.IsDir() {
		return nil, nil, fmt.Errorf("%s is a file: a model is a folder with %s and %s", dir, TokenizerFile, WeightsFile)
	}
	if description, err = os.ReadFile(filepath.Join(dir, TokenizerFile)); err == nil {
		words, err = tokenizer.Parse(description)
	}
	if err != nil {
		return nil, nil, fileError(dir, TokenizerFile, err)
	}
	return words, description, nil
}

func fileError(dir, name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no %s: a model is a folder with %s and %s", dir, name, TokenizerFile, WeightsFile)
	}
	return fmt.Errorf("cannot read %s: %w", filepath.Join(dir, name), err)
}

// Dir returns the absolute path of the model's folder.
func (t *Table) Dir() string { return t.dir }

// Dim returns the length of the table's vectors.
func (t *Table) Dim() int { return t.tokens.table.cols }

// Fingerprint tells one model from another, wherever each is kept. It is a hash of the tokenizer and of some 2,000
// vectors from all through the table, and no proof against damage.
func (t *Table) Fingerprint() string { return t.fingerprint }

// EnglishOnly reports whether the model's vocabulary was made from English alone. Such a model still gives vectors to
// the words of other languages, but they mean little.
func (t *Table) EnglishOnly() bool { return t.englishOnly() }

// Knows reports whether the model's vectors mean anything in a language, given by its ISO 639-1 code. An unknown
// language, "", is taken to be one that it knows.
func (t *Table) Knows(language string) bool {
	return language == "" || language == "en" || !t.EnglishOnly()
}

// Encoder returns the model's transformer. It is nil for a model that is only a table, such as Model2Vec's, and for a
// nil Table.
func (t *Table) Encoder() *Encoder {
	if t == nil {
		return nil
	}
	return t.encoder
}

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
	if t.recipe.lower {
		word = strings.ToLower(word)
	}
	tokens := slices.DeleteFunc(t.words.Tokens(word), func(token int) bool { return t.words.Share(token) == 0 })
	if len(tokens) == 0 {
		return nil
	}
	part := float32(1)
	if t.recipe.average {
		part /= float32(len(tokens))
	}
	sum, next := make(Vector, t.Dim()), t.scratch.Get().(*Vector)
	defer t.scratch.Put(next)
	for _, token := range tokens {
		t.tokens.weighted(*next, token, t.recipe.weight(t.words.Share(token)))
		sum.Add(*next, part)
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
