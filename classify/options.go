package classify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/forage/forage/classify/internal/wordnet"
	"github.com/forage/forage/extract"
)

// The values of the fields of Options, as users type them. The first of each group is the default.
const (
	MethodSVM   = "svm"
	MethodKNN   = "knn"
	MethodBayes = "bayes"
	MethodTree  = "tree"

	SpaceTensor = "tensor"
	SpaceFlat   = "flat"

	FeaturesRich  = "rich"
	FeaturesPaper = "paper"

	WeightTFIDF     = "tfidf"
	WeightAuthority = "authority"

	ReduceAuto     = "auto"
	ReducePaper    = "paper"
	ReduceFeatures = "features"
	ReduceNone     = "none"

	SelectHITS     = "hits"
	SelectChi2     = "chi2"
	SelectInfoGain = "infogain"
)

// The defaults of the numeric fields of Options.
const (
	defaultNeighbors          = 15
	defaultHubThreshold       = 1.0
	defaultAuthorityThreshold = 0.5
)

// Options choose a method. The zero value is the default one.
type Options struct {
	Method    string   `json:"method,omitempty"`
	Space     string   `json:"space,omitempty"`
	Features  string   `json:"features,omitempty"`
	Weight    string   `json:"weight,omitempty"`
	Reduce    string   `json:"reduce,omitempty"`
	Select    string   `json:"select,omitempty"`
	Neighbors int      `json:"neighbors,omitempty"`
	Semantic  []string `json:"semantic,omitempty"` // components to extend through WordNet: url, title, anchor

	// Reduction drops the pages whose hub value, and the terms whose authority, is under this multiple of the mean.
	HubThreshold       float64 `json:"hub_threshold,omitempty"`
	AuthorityThreshold float64 `json:"authority_threshold,omitempty"`

	// Keep lists terms that are never dropped, such as a topic's words.
	Keep []extract.Term `json:"keep,omitempty"`
	// BlockWeights replace the squared lengths that the recipe gives to blocks. A block of weight 0 is left out.
	BlockWeights map[extract.Block]float64 `json:"block_weights,omitempty"`
	// Quick skips cross-validation. Training is several times faster, and probabilities are rougher.
	Quick bool `json:"quick,omitempty"`
	// Skim reads only parts of a long text, in training and afterwards. That is faster, and a little less accurate.
	Skim bool `json:"skim,omitempty"`
}

// Validate names the first field that holds no allowed value.
func (o Options) Validate() error {
	o = o.WithDefaults()
	for _, field := range []struct {
		name            string
		values, allowed []string
	}{
		{"method", []string{o.Method}, []string{MethodSVM, MethodKNN, MethodBayes, MethodTree}},
		{"space", []string{o.Space}, []string{SpaceTensor, SpaceFlat}},
		{"set of features", []string{o.Features}, []string{FeaturesRich, FeaturesPaper}},
		{"weight", []string{o.Weight}, []string{WeightTFIDF, WeightAuthority}},
		{"reduction", []string{o.Reduce}, []string{ReduceAuto, ReducePaper, ReduceFeatures, ReduceNone}},
		{"selection", []string{o.Select}, []string{SelectHITS, SelectChi2, SelectInfoGain}},
		{"semantic component", o.Semantic, []string{"url", "title", "anchor"}},
	} {
		for _, value := range field.values {
			if !slices.Contains(field.allowed, value) {
				return fmt.Errorf("the %s %q is unknown: choose from %s", field.name, value, strings.Join(field.allowed, ", "))
			}
		}
	}
	switch {
	case o.Neighbors < 1:
		return fmt.Errorf("the number of neighbors is %d: give 1 or more", o.Neighbors)
	case !isWeight(o.HubThreshold):
		return fmt.Errorf("the hub threshold is %v: give a positive multiple of the mean, such as 1", o.HubThreshold)
	case !isWeight(o.AuthorityThreshold):
		return fmt.Errorf("the authority threshold is %v: give a positive multiple of the mean, such as 0.5", o.AuthorityThreshold)
	}
	for block, weight := range o.BlockWeights {
		if int(block) >= extract.NumBlocks || !isWeight(weight) {
			return fmt.Errorf("block %d cannot have weight %v", block, weight)
		}
	}
	return nil
}

func isWeight(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }

// WithDefaults returns the options with every unset field filled in.
func (o Options) WithDefaults() Options {
	o.Method = cmp.Or(o.Method, MethodSVM)
	o.Space = cmp.Or(o.Space, SpaceTensor)
	o.Features = cmp.Or(o.Features, FeaturesRich)
	o.Weight = cmp.Or(o.Weight, WeightTFIDF)
	o.Reduce = cmp.Or(o.Reduce, ReduceAuto)
	o.Select = cmp.Or(o.Select, SelectHITS)
	o.Neighbors = cmp.Or(o.Neighbors, defaultNeighbors)
	o.HubThreshold = cmp.Or(o.HubThreshold, defaultHubThreshold)
	o.AuthorityThreshold = cmp.Or(o.AuthorityThreshold, defaultAuthorityThreshold)
	return o
}

// Analyzer makes the terms that a model with these options is trained on. With Semantic it reads WordNet.
func (o Options) Analyzer() (*extract.Analyzer, error) {
	rules := o.rules()
	if len(o.Semantic) > 0 {
		lexicon, err := wordnet.Installed()
		if err != nil {
			return nil, err
		}
		rules.Thesaurus = lexicon
	}
	return extract.NewAnalyzer(rules), nil
}

// rules lack their thesaurus.
func (o Options) rules() extract.Rules {
	rules := extract.Rules{Paper: o.Features == FeaturesPaper, Skim: o.Skim}
	for component := range extract.Component(extract.NumComponents) {
		rules.Semantic[component] = slices.Contains(o.Semantic, component.String())
	}
	return rules
}

// blockWeights are the squared lengths of the blocks.
func (o Options) blockWeights() (weights [extract.NumBlocks]float64) {
	for b := range weights {
		weight, given := o.BlockWeights[extract.Block(b)]
		switch {
		case o.Space == SpaceFlat:
			weights[b] = 1
		case given:
			weights[b] = weight
		default:
			weights[b] = o.rules().Weight(extract.Block(b))
		}
	}
	return weights
}

// cost is the SVM's C. The paper's blocks have unit length, and the rich recipe's are longer.
func (o Options) cost() float64 {
	if o.Features == FeaturesPaper || o.Space == SpaceFlat {
		return 1
	}
	return 0.2
}

// isDefaultLearner tells Forage's own classifier from the papers' methods and the baselines.
func (o Options) isDefaultLearner() bool {
	return o.Method == MethodSVM && o.Features == FeaturesRich && o.Space == SpaceTensor && o.Weight == WeightTFIDF
}
