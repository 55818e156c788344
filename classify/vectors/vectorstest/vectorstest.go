// Package vectorstest writes small models, so that tests need no download.
package vectorstest

import (
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/forage/forage/classify/vectors"
)

const dimensions = 64

// Write saves a model that is only a table in a new folder, and returns the folder. Each group is a list of lower-case
// words, parted by spaces, that mean nearly the same. The model knows no other words, and weighs all of its own alike.
func Write(tb testing.TB, groups ...string) string {
	tb.Helper()
	m := newModel(groups)
	m.add("embeddings", m.table, len(m.table)/dimensions, dimensions)
	return m.save(tb)
}

// WriteEncoder is Write for a model that has an encoder. That is a BERT of one layer which passes its input on, so
// texts are alike if they have words of the same groups, and one with none of those words has no vector.
func WriteEncoder(tb testing.TB, groups ...string) string {
	tb.Helper()
	const positions, layer = 512, "encoder.layer.0."
	m := newModel(groups)
	m.add("embeddings.word_embeddings.weight", m.table, len(m.table)/dimensions, dimensions)
	m.add("embeddings.position_embeddings.weight", make([]float32, positions*dimensions), positions, dimensions)
	for _, name := range []string{"embeddings.LayerNorm", layer + "attention.output.LayerNorm", layer + "output.LayerNorm"} {
		m.add(name+".weight", slices.Repeat([]float32{1}, dimensions), dimensions)
		m.add(name+".bias", make([]float32, dimensions), dimensions)
	}
	for name := range strings.FieldsSeq(`attention.self.query attention.self.key attention.self.value attention.output.dense
		intermediate.dense output.dense`) {
		m.add(layer+name+".weight", make([]float32, dimensions*dimensions), dimensions, dimensions)
		m.add(layer+name+".bias", make([]float32, dimensions), dimensions)
	}
	return m.save(tb)
}

// Open returns the model that Write would save.
func Open(tb testing.TB, groups ...string) *vectors.Table {
	tb.Helper()
	return open(tb, Write(tb, groups...))
}

// OpenEncoder returns the model that WriteEncoder would save.
func OpenEncoder(tb testing.TB, groups ...string) *vectors.Table {
	tb.Helper()
	return open(tb, WriteEncoder(tb, groups...))
}

func open(tb testing.TB, dir string) *vectors.Table {
	tb.Helper()
	table, err := vectors.Open(dir)
	if err != nil {
		tb.Fatal(err)
	}
	return table
}

type object map[string]any

type model struct {
	random     *rand.Rand
	vocabulary map[string]int
	table      []float32
	header     object
	numbers    []float32
}

func newModel(groups []string) *model {
	m := &model{
		random:     rand.New(rand.NewPCG(1, uint64(len(groups)))),
		vocabulary: map[string]int{"[UNK]": 0},
		table:      make([]float32, dimensions), // the row of [UNK]
		header:     object{},
	}
	for _, group := range groups {
		meaning := m.direction()
		for word := range strings.FieldsSeq(group) {
			vector := m.direction()
			vector.Add(meaning, 2)
			m.vocabulary[word] = len(m.table) / dimensions
			m.table = append(m.table, vector.Normalize()...)
		}
	}
	return m
}

func (m *model) direction() vectors.Vector {
	v := make(vectors.Vector, dimensions)
	for i := range v {
		v[i] = float32(m.random.NormFloat64())
	}
	return v.Normalize()
}

func (m *model) add(name string, numbers []float32, shape ...int) {
	start := 4 * len(m.numbers)
	m.numbers = append(m.numbers, numbers...)
	m.header[name] = object{"dtype": "F32", "shape": shape, "data_offsets": []int{start, 4 * len(m.numbers)}}
}

func (m *model) save(tb testing.TB) string {
	tb.Helper()
	tokenizer := encode(tb, object{
		"normalizer":    object{"type": "BertNormalizer", "lowercase": true},
		"pre_tokenizer": object{"type": "BertPreTokenizer"},
		"model":         object{"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": m.vocabulary},
	})
	header := encode(tb, m.header)
	weights := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	weights, err := binary.Append(weights, binary.LittleEndian, m.numbers)
	if err != nil {
		tb.Fatal(err)
	}
	dir := tb.TempDir()
	for name, data := range map[string][]byte{vectors.TokenizerFile: tokenizer, vectors.WeightsFile: weights} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func encode(tb testing.TB, o object) []byte {
	data, err := json.Marshal(o)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}
