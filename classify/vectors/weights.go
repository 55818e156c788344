package vectors

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"runtime"
	"strings"

	"github.com/forage/forage/classify/vectors/internal/kernel"
)

// positionAfterPadding is where RoBERTa and MPNet start counting positions.
const positionAfterPadding = 2

// layerNames are what a family of models calls a layer and its parts.
type layerNames struct {
	layer                                   string
	query, key, value, merge, attentionNorm string
	expand, contract, outputNorm            string
}

var families = []layerNames{
	{ // BERT and XLM-RoBERTa
		"encoder.layer.%d.",
		"attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense", "attention.output.LayerNorm",
		"intermediate.dense", "output.dense", "output.LayerNorm",
	},
	{ // MPNet
		"encoder.layer.%d.",
		"attention.attn.q", "attention.attn.k", "attention.attn.v", "attention.attn.o", "attention.LayerNorm",
		"intermediate.dense", "output.dense", "output.LayerNorm",
	},
	{ // DistilBERT
		"transformer.layer.%d.",
		"attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin", "sa_layer_norm",
		"ffn.lin1", "ffn.lin2", "output_layer_norm",
	},
}

// hasLayers tells a transformer from a table that was taken out of one.
func hasLayers(f *tensorFile) bool {
	for name := range f.tensors {
		if strings.Contains(name, "encoder.") || strings.Contains(name, "layer") {
			return true
		}
	}
	return false
}

// affine is a part of a layer: a linear map, or the gain of a normalization, and its bias.
type affine struct {
	storedWeight, storedBias *matrix

	// These are set by load.
	weight kernel.Matrix
	bias   []float32
}

// finder looks up a transformer's tensors, and keeps the first error.
type finder struct {
	file   *tensorFile
	prefix string // such as "bert."
	parts  []*affine
	err    error
}

func (f *finder) has(name string) bool {
	_, ok := f.file.tensors[f.prefix+name]
	return ok
}

// tensor finds a tensor of a shape, in which 0 is any size. After an error it gives an empty one.
func (f *finder) tensor(name string, shape ...int) *matrix {
	if f.err == nil && !f.has(name) {
		f.err = fmt.Errorf("it has no tensor %s, so it is not BERT or one of its kin", f.prefix+name)
	}
	if f.err != nil {
		return &matrix{}
	}
	m, err := f.file.matrix(f.prefix+name, len(shape))
	if err != nil {
		f.err = err
		return &matrix{}
	}
	if kind := f.file.tensors[f.prefix+name].Type; strings.HasPrefix(kind, "I") {
		f.err = fmt.Errorf("%s is quantized to %s", name, kind)
	}
	for i, size := range []int{m.rows, m.cols}[:len(shape)] {
		if shape[i] != 0 && shape[i] != size {
			f.err = fmt.Errorf("%s has a side of %d, where %d is needed", name, size, shape[i])
		}
	}
	return m
}

func (f *finder) affine(name string, shape ...int) *affine {
	weight, bias := name+".weight", name+".bias"
	if f.has(name + ".gamma") { // as the first BERT models have it
		weight, bias = name+".gamma", name+".beta"
	}
	part := &affine{storedWeight: f.tensor(weight, shape...)}
	part.storedBias = f.tensor(bias, part.storedWeight.rows)
	f.parts = append(f.parts, part)
	return part
}

func (f *finder) layer(names layerNames, index, dim int) layer {
	at := fmt.Sprintf(names.layer, index)
	l := layer{
		query:         f.affine(at+names.query, dim, dim),
		key:           f.affine(at+names.key, dim, dim),
		value:         f.affine(at+names.value, dim, dim),
		merge:         f.affine(at+names.merge, dim, dim),
		attentionNorm: f.affine(at+names.attentionNorm, dim),
		expand:        f.affine(at+names.expand, 0, dim),
		outputNorm:    f.affine(at+names.outputNorm, dim),
	}
	l.contract = f.affine(at+names.contract, dim, l.expand.storedWeight.rows)
	return l
}

func (f *finder) hasLayer(names layerNames, index int) bool {
	return f.has(fmt.Sprintf(names.layer, index) + names.query + ".weight")
}

// findTransformer checks that every tensor is there, in the right shape.
func findTransformer(file *tensorFile, tokens *tokenVectors, s settings) (*transformer, error) {
	const segments, distances = "embeddings.token_type_embeddings.weight", "encoder.relative_attention_bias.weight"
	dim := tokens.table.cols
	f := &finder{file: file, prefix: strings.TrimSuffix(tokens.name, wordEmbeddings)}
	t := &transformer{
		settings:  s,
		tokens:    tokens,
		positions: f.tensor("embeddings.position_embeddings.weight", 0, dim),
		inputNorm: f.affine("embeddings.LayerNorm", dim),
	}
	if f.has(segments) {
		t.segments = f.tensor(segments, 0, dim)
	}
	if f.has(distances) {
		t.distances = f.tensor(distances, distanceBuckets, s.heads)
	}
	// With no config.json, RoBERTa and MPNet are known by their 512 positions and those before the first.
	if t.positions.rows == 512+positionAfterPadding {
		t.firstPosition = positionAfterPadding
	}
	names := families[0]
	for _, family := range families {
		if f.hasLayer(family, 0) {
			names = family
		}
	}
	for i := 0; i == 0 || f.hasLayer(names, i); i++ {
		t.layers = append(t.layers, f.layer(names, i, dim))
	}
	t.parts = f.parts
	return t, f.err
}

// load makes the weights ready for the kernel, and returns t.
func (t *transformer) load() *transformer {
	for _, part := range t.parts {
		stored := part.storedWeight
		part.weight = kernel.Matrix{Data: stored.floats(), Rows: stored.rows, Cols: stored.cols, Stride: stored.cols}
		part.bias = part.storedBias.floats()
	}
	return t
}

// fingerprint hashes the table's fingerprint, the settings, and the last bias, which any further training changes.
func (t *transformer) fingerprint(table string) string {
	last := t.layers[len(t.layers)-1].contract.storedBias
	defer runtime.KeepAlive(last)
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %t %q %q %x", table, t.heads, t.firstToken, t.queryPrefix, t.passagePrefix, last.data))
	return hex.EncodeToString(sum[:8])
}
