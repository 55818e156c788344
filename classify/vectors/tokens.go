package vectors

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"

	"github.com/forage/forage/classify/vectors/internal/tokenizer"
)

// sampleRuns runs of sampleRun rows stand for the table, so that opening it reads little of it.
const sampleRuns, sampleRun = 64, 32

// wordEmbeddings ends the name of the table in BERT and its kin.
const wordEmbeddings = "embeddings.word_embeddings.weight"

// tokenVectors gives each token its weighted vector.
type tokenVectors struct {
	name    string // of the table's tensor
	table   *matrix
	mapping *matrix // the row of each token, where tokens share rows
	weights *matrix // a factor for each token, where the rows do not hold it

	// A static model, such as Model2Vec's, was made for summing: its rows are centred and weighted already.
	static bool
	scale  float32 // of a static model, to bring a usual token near unit length
	mean   Vector  // of any other
}

func readTokenVectors(f *tensorFile, tokens int) (*tokenVectors, error) {
	name, static, err := tableName(f)
	if err != nil {
		return nil, err
	}
	v := &tokenVectors{name: name, static: static}
	if v.table, err = f.matrix(name, 2); err != nil {
		return nil, err
	}
	if v.mapping, err = perToken(f, "mapping", tokens); err != nil {
		return nil, err
	}
	if v.weights, err = perToken(f, "weights", tokens); err != nil {
		return nil, err
	}
	if v.mapping == nil {
		if v.table.rows < tokens {
			return nil, fmt.Errorf("it has vectors for %d tokens, and %s has %d: they are of two models", v.table.rows, TokenizerFile, tokens)
		}
		return v, nil
	}
	for token := range tokens {
		if row := v.mapping.at(token); !(row >= 0 && int(row) < v.table.rows) {
			return nil, fmt.Errorf("it maps token %d to row %.0f of %d", token, row, v.table.rows)
		}
	}
	return v, nil
}

// tableName finds the table of token vectors among a file's tensors.
func tableName(f *tensorFile) (name string, static bool, err error) {
	for _, name := range slices.Sorted(maps.Keys(f.tensors)) {
		switch {
		case name == "embeddings", name == "embedding.weight": // Model2Vec; Sentence Transformers' StaticEmbedding
			return name, true, nil
		case strings.HasSuffix(name, wordEmbeddings):
			return name, false, nil
		}
	}
	return "", false, errors.New("it has no table of token vectors named embeddings or embeddings.word_embeddings.weight")
}

// perToken returns a tensor that has a number for each token, or nil if the file has none of that name.
func perToken(f *tensorFile, name string, tokens int) (*matrix, error) {
	if _, ok := f.tensors[name]; !ok {
		return nil, nil
	}
	m, err := f.matrix(name, 1)
	if err == nil && m.rows < tokens {
		err = fmt.Errorf("%s covers %d of %d tokens", name, m.rows, tokens)
	}
	return m, err
}

// survey finds the table's mean and usual length in a sample of its tokens, and writes the sample to the fingerprint.
func (v *tokenVectors) survey(words *tokenizer.Tokenizer, fingerprint hash.Hash) error {
	row := make(Vector, v.table.cols)
	v.mean = make(Vector, v.table.cols)
	var count, lengths float32
	stride := max(words.Size()/sampleRuns, sampleRun)
	for start := 0; start < words.Size(); start += stride {
		for token := start; token < min(start+sampleRun, words.Size()); token++ {
			v.read(row, token)
			if err := binary.Write(fingerprint, binary.LittleEndian, []float32(row)); err != nil {
				return err
			}
			norm := row.Norm()
			if words.Share(token) == 0 || !isLength(norm) {
				continue
			}
			v.mean.Add(row, 1)
			lengths += norm
			count++
		}
	}
	if count == 0 {
		return errors.New("its table of token vectors is empty")
	}
	v.mean.Scale(1 / count)
	v.scale = count / lengths
	return nil
}

// read copies a token's vector as the model has it.
func (v *tokenVectors) read(dst Vector, token int) {
	row := token
	if v.mapping != nil {
		row = int(v.mapping.at(token))
	}
	v.table.readRow(dst, row)
	if v.weights != nil {
		dst.Scale(v.weights.at(token))
	}
}

// weighted writes the vector that a token adds to a word. A static model has its own weights.
func (v *tokenVectors) weighted(dst Vector, token int, weight float32) {
	v.read(dst, token)
	if v.static {
		dst.Scale(v.scale)
		return
	}
	dst.Add(v.mean, -1)
	dst.Normalize().Scale(weight)
}
