package vectors

// recipe says how a word is made of its tokens. The values ranked page titles best for a subject; docs/vectors.md has
// the method.
type recipe struct {
	// common is the share of running text at which a token's weight is one half: the a of the weight a / (a + p) in
	// Arora, Liang and Ma's smooth inverse frequency.
	common  float32
	average bool // the tokens, in place of summing them
	lower   bool // the word's case first
}

var (
	// A word that WordPiece must spell out of fragments is one that the model hardly knows, and must not outweigh one
	// that it has whole.
	wordPieceRecipe = recipe{common: 3e-4, average: true}

	// Unigram models are mostly multilingual. Their usual words are several tokens, each language's common words are
	// rare in the whole, and few words are there with a capital.
	unigramRecipe = recipe{common: 3e-5, lower: true}

	// A static model is summed as its makers do.
	staticRecipe = recipe{}
)

func recipeFor(static, unigram bool) recipe {
	switch {
	case static:
		return staticRecipe
	case unigram:
		return unigramRecipe
	}
	return wordPieceRecipe
}

func (r recipe) weight(share float32) float32 { return r.common / (r.common + share) }
