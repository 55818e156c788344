// Package tokenizer cuts words into a model's tokens, as the tokenizer.json of Hugging Face's tokenizers describes.
//
// It knows WordPiece and Unigram, and the normalizers and pre-tokenizers that models use with them. It reads no special
// tokens in the text.
package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// maxTokens bounds a vocabulary. The largest in use have about 500,000.
const maxTokens = 1 << 23

// Tokenizer is safe for concurrent use.
type Tokenizer struct {
	normalize normalizer
	split     splitter
	model     model
	vocabulary

	opening, closing []int
}

// model cuts one normalized word into tokens.
type model interface {
	appendTokens(dst []int, word string) []int
}

// vocabulary is what a model tells of its tokens.
type vocabulary struct {
	ids    map[string]int32
	shares []float32 // by token
}

// description is tokenizer.json.
type description struct {
	Added []struct {
		ID      int  `json:"id"`
		Special bool `json:"special"`
	} `json:"added_tokens"`
	Normalizer    *step         `json:"normalizer"`
	PreTokenizer  *step         `json:"pre_tokenizer"`
	PostProcessor postProcessor `json:"post_processor"`
	Model         struct {
		Type         string          `json:"type"`
		Vocab        json.RawMessage `json:"vocab"`
		Merges       json.RawMessage `json:"merges"`
		Unknown      string          `json:"unk_token"`
		UnknownID    int             `json:"unk_id"`
		Continuation string          `json:"continuing_subword_prefix"`
		MaxWord      int             `json:"max_input_chars_per_word"`
	} `json:"model"`
}

// Parse reads the contents of tokenizer.json.
func Parse(data []byte) (*Tokenizer, error) {
	var d description
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &d); err != nil {
		return nil, fmt.Errorf("it is cut off or is no tokenizer: %w", err)
	}
	t := &Tokenizer{}
	var err error
	switch kind := d.modelType(); kind {
	case "WordPiece":
		t.model, t.vocabulary, err = newWordPiece(&d)
	case "Unigram":
		t.model, t.vocabulary, err = newUnigram(&d)
	case "":
		err = errors.New("it has no vocabulary")
	default:
		err = fmt.Errorf("its tokens are of the kind %q, and only WordPiece and Unigram can be read", kind)
	}
	if err != nil {
		return nil, err
	}
	if t.normalize, err = newNormalizer(d.Normalizer); err != nil {
		return nil, err
	}
	if t.split, err = newSplitter(d.PreTokenizer); err != nil {
		return nil, err
	}
	for _, added := range d.Added {
		if added.Special && added.ID >= 0 && added.ID < len(t.shares) {
			t.shares[added.ID] = 0
		}
	}
	t.opening, t.closing = d.PostProcessor.marks()
	return t, nil
}

// modelType goes by the fields in files from before the type was written.
func (d *description) modelType() string {
	switch m := d.Model; {
	case m.Type != "" || len(m.Vocab) == 0:
		return m.Type
	case len(m.Merges) > 0:
		return "BPE"
	case m.Vocab[0] == '[':
		return "Unigram"
	default:
		return "WordPiece"
	}
}

// Tokens returns the tokens of a text.
func (t *Tokenizer) Tokens(text string) []int {
	var tokens []int
	for _, word := range t.split(t.normalize(text)) {
		tokens = t.model.appendTokens(tokens, word)
	}
	return tokens
}

// IsUnigram tells a Unigram tokenizer from a WordPiece one.
func (t *Tokenizer) IsUnigram() bool {
	_, ok := t.model.(*unigram)
	return ok
}

// Size returns the number of tokens in the vocabulary.
func (t *Tokenizer) Size() int { return len(t.shares) }

// Share estimates what share of running text a token is. It is 0 for one that stands for no text, or for unknown text.
func (t *Tokenizer) Share(token int) float32 { return t.shares[token] }

// EnglishOnly reports whether the vocabulary has the commonest English words, and hardly a word beyond ASCII.
func (t *Tokenizer) EnglishOnly() bool {
	for _, word := range [...]string{"the", "which", "would"} {
		if tokens := t.Tokens(word); len(tokens) != 1 || t.Share(tokens[0]) == 0 {
			return false
		}
	}
	foreign := 0
	for token := range t.ids {
		if isForeignWord(token) {
			foreign++
		}
	}
	return foreign*100 < len(t.ids)
}

// isForeignWord leaves out single letters and pairs, which a vocabulary of any language has so that it can spell.
func isForeignWord(token string) bool {
	letters, foreign := 0, false
	for _, c := range token {
		if unicode.IsLetter(c) {
			letters++
			foreign = foreign || c >= utf8.RuneSelf
		}
	}
	return foreign && letters > 2
}
