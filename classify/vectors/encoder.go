package vectors

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/forage/forage/classify/vectors/internal/tokenizer"
)

// maxTokenBytes bounds how much of a text without spaces is read for each token wanted.
const maxTokenBytes = 32

// Encoder runs a model's transformer on a whole text. Its vectors compare with each other, and not with the Table's.
// It is safe for concurrent use, and a call runs on the calling goroutine alone, given AVX2 or NEON.
type Encoder struct {
	words       *tokenizer.Tokenizer
	file        *tensorFile
	settings    settings
	network     func() *transformer
	dim         int
	maxTokens   int
	fingerprint string
}

// openEncoder checks that the model can be run, and reads hardly any of its weights. It gives nil for a model that is
// only a table.
func openEncoder(t *Table, file *tensorFile) (*Encoder, error) {
	if t.tokens.static || !hasLayers(file) {
		return nil, nil
	}
	for _, mark := range slices.Concat(t.words.Marks()) {
		if mark < 0 || mark >= t.words.Size() {
			return nil, fmt.Errorf("it has no vector for the special token %d of %s", mark, TokenizerFile)
		}
	}
	s, err := readSettings(t.dir, t.Dim())
	if err != nil {
		return nil, err
	}
	network, err := findTransformer(file, t.tokens, s)
	if err != nil {
		return nil, err
	}
	return &Encoder{
		words:       t.words,
		file:        file,
		settings:    s,
		network:     sync.OnceValue(network.load),
		dim:         t.Dim(),
		maxTokens:   network.positions.rows - network.firstPosition,
		fingerprint: network.fingerprint(t.fingerprint),
	}, nil
}

// Dim returns the length of the encoder's vectors.
func (e *Encoder) Dim() int { return e.dim }

// Fingerprint is the same for encoders whose vectors compare. Store it with any vector that is kept.
func (e *Encoder) Fingerprint() string { return e.fingerprint }

// Query returns the unit vector of something that is looked for, such as a topic or a question, or nil for a text with
// no tokens. Only its start is read: at most maxTokens tokens, the model's own marks and prefix among them. The time
// grows with the number of tokens, in steps of 16. The vector is the caller's.
func (e *Encoder) Query(text string, maxTokens int) Vector {
	return e.encode(e.settings.queryPrefix, text, maxTokens)
}

// Passage is Query for a text that may be found, such as a page. Most models treat the two alike.
func (e *Encoder) Passage(text string, maxTokens int) Vector {
	return e.encode(e.settings.passagePrefix, text, maxTokens)
}

func (e *Encoder) encode(prefix, text string, maxTokens int) Vector {
	tokens := e.tokens(prefix, text, min(maxTokens, e.maxTokens))
	if tokens == nil {
		return nil
	}
	defer runtime.KeepAlive(e.file)
	return e.network().run(tokens).Normalize()
}

// tokens cuts up no more of a text than it needs. It gives nil if none of the text fits.
func (e *Encoder) tokens(prefix, text string, limit int) []int {
	opening, closing := e.words.Marks()
	tokens := slices.Concat(opening, e.words.Tokens(strings.TrimSpace(prefix)))
	start, end := len(tokens), limit-len(closing)
	for word := range strings.FieldsSeq(text) {
		if len(tokens) >= end {
			break
		}
		word = strings.ToValidUTF8(word[:min(len(word), limit*maxTokenBytes)], "")
		tokens = append(tokens, e.words.Tokens(word)...)
		tokens = tokens[:min(len(tokens), end)]
	}
	if len(tokens) == start {
		return nil
	}
	return append(tokens, closing...)
}
