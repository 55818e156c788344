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

// Write saves a model in a new folder, and returns the folder. Each group is a list of lower-case words, parted by
// spaces, that mean nearly the same. The model knows no other words, and weighs all of its own alike.
func Write(tb testing.TB, groups ...string) string {
	tb.Helper()
	random := rand.New(rand.NewPCG(1, uint64(len(groups))))
	vocabulary := map[string]int{"[UNK]": 0}
	table := slices.Repeat([]float32{0}, dimensions) // the row of [UNK]
	for _, group := range groups {
		meaning := direction(random)
		for word := range strings.FieldsSeq(group) {
			vector := direction(random)
			vector.Add(meaning, 2)
			vocabulary[word] = len(table) / dimensions
			table = append(table, vector.Normalize()...)
		}
	}
	tokenizer := encode(tb, object{
		"normalizer":    object{"type": "BertNormalizer", "lowercase": true},
		"pre_tokenizer": object{"type": "BertPreTokenizer"},
		"model":         object{"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": vocabulary},
	})
	header := encode(tb, object{"embeddings": object{
		"dtype": "F32", "shape": []int{len(table) / dimensions, dimensions}, "data_offsets": []int{0, 4 * len(table)},
	}})
	weights := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
	weights, err := binary.Append(weights, binary.LittleEndian, table)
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

// Open returns the model that Write would save.
func Open(tb testing.TB, groups ...string) *vectors.Table {
	tb.Helper()
	table, err := vectors.Open(Write(tb, groups...))
	if err != nil {
		tb.Fatal(err)
	}
	return table
}

type object map[string]any

func encode(tb testing.TB, o object) []byte {
	data, err := json.Marshal(o)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func direction(random *rand.Rand) vectors.Vector {
	v := make(vectors.Vector, dimensions)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	return v.Normalize()
}
