package vectors

import (
	"math"
	"sync"

	"github.com/forage/forage/classify/vectors/internal/kernel"
)

// transformer is the encoder of Devlin and others' BERT (2019), with the changes that its kin make.
type transformer struct {
	settings
	tokens    *tokenVectors
	positions *matrix
	segments  *matrix // nil in DistilBERT and MPNet
	distances *matrix // MPNet's bias of attention, by distance and head; nil in the others
	inputNorm *affine
	layers    []layer
	parts     []*affine // all of the above
}

type layer struct {
	query, key, value, merge, attentionNorm *affine
	expand, contract, outputNorm            *affine
}

// activations are the memory of one run: 1.8 MB for 128 tokens of MiniLM. Each has a column for each token.
type activations struct {
	state, query, key, value, scores, hidden kernel.Matrix
}

var spareActivations = sync.Pool{New: func() any { return new(activations) }}

// run returns the pooled vector of some tokens, at any length.
func (t *transformer) run(tokens []int) Vector {
	a := spareActivations.Get().(*activations)
	defer spareActivations.Put(a)
	t.embed(&a.state, tokens)
	t.normalize(a.state, t.inputNorm)
	for _, l := range t.layers {
		l.query.apply(&a.query, a.state)
		l.key.apply(&a.key, a.state)
		l.value.apply(&a.value, a.state)
		t.attend(a)
		l.merge.times(a.query).AddTo(a.state)
		t.normalize(a.state, l.attentionNorm)

		l.expand.apply(&a.hidden, a.state)
		kernel.GELU(a.hidden)
		l.contract.times(a.hidden).AddTo(a.state)
		t.normalize(a.state, l.outputNorm)
	}
	return t.pool(a.state)
}

func (p *affine) times(input kernel.Matrix) kernel.Product {
	return kernel.Product{A: p.weight, B: input, Bias: p.bias}
}

func (p *affine) apply(output *kernel.Matrix, input kernel.Matrix) {
	output.Reshape(p.weight.Rows, input.Cols)
	p.times(input).Store(*output)
}

func (t *transformer) normalize(state kernel.Matrix, norm *affine) {
	kernel.LayerNorm(state, norm.weight.Data, norm.bias, t.epsilon)
}

func (t *transformer) embed(state *kernel.Matrix, tokens []int) {
	dim := t.positions.cols
	state.Reshape(dim, len(tokens))
	clear(state.Data) // so that the padding holds no numbers that are slow to multiply
	word, position, segment := make(Vector, dim), make(Vector, dim), make(Vector, dim)
	if t.segments != nil {
		t.segments.row(segment, 0)
	}
	for j, token := range tokens {
		t.tokens.read(word, token)
		t.positions.row(position, t.firstPosition+j)
		for i := range dim {
			state.Data[i*state.Stride+j] = word[i] + segment[i] + position[i]
		}
	}
}

// attend replaces each head's queries with the values that they attend to. Scores have a row for each key.
func (t *transformer) attend(a *activations) {
	width, count := a.state.Rows/t.heads, a.state.Cols
	root := float32(math.Sqrt(float64(width)))
	a.scores.Reshape(count, count)
	for head := range t.heads {
		query := a.query.Slice(head*width, width)
		kernel.Product{A: a.key.Slice(head*width, width), TransposeA: true, B: query}.Store(a.scores)
		if t.distances != nil {
			t.addDistances(a.scores, head, root)
		}
		kernel.Softmax(a.scores, 1/root)
		kernel.Product{A: a.value.Slice(head*width, width), B: a.scores}.Store(query)
	}
}

// addDistances adds MPNet's bias to a head's scores, times the root that they are yet to be divided by.
func (t *transformer) addDistances(scores kernel.Matrix, head int, root float32) {
	last := scores.Rows - 1
	biases, byHead := make(Vector, 2*last+1), make(Vector, t.heads)
	for i := range biases {
		t.distances.row(byHead, distanceBucket(i-last))
		biases[i] = byHead[head]
	}
	for key := range scores.Rows {
		Vector(scores.Row(key)).Add(biases[last-key:][:scores.Cols], root)
	}
}

const distanceBuckets = 32

// distanceBucket is T5's grouping of how far a query lies after its key. Each direction has half of the buckets: eight
// for the nearest tokens, and then two for each doubling of the distance.
func distanceBucket(distance int) int {
	const half, exact = distanceBuckets / 2, distanceBuckets / 4
	if distance < 0 {
		return half + distanceBucket(-distance)
	}
	if distance < exact {
		return distance
	}
	return min(exact+int(math.Log2(float64(distance*distance)/(exact*exact))), half-1)
}

func (t *transformer) pool(state kernel.Matrix) Vector {
	count := state.Cols
	if t.firstToken {
		count = 1
	}
	sum := make(Vector, state.Rows)
	for i := range sum {
		for _, x := range state.Row(i)[:count] {
			sum[i] += x
		}
	}
	return sum
}
