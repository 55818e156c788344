// Package params holds every weight that learning starts from. The program in ../fit writes them to fitted.json.
package params

import (
	_ "embed"
	"encoding/json"
)

// Set is the weights of some regressions: by the regression's name, and then by the feature's.
type Set map[string]map[string]float32

//go:embed fitted.json
var fitted []byte

// Level starts the keys of the features that may weigh for or against a page. All others weigh for its being wanted.
const Level = "level."

// Fitted are the weights in use. The fitter changes them as it goes; no other program does.
var Fitted = func() (s Set) {
	if err := json.Unmarshal(fitted, &s); err != nil {
		panic(err) // the file is built in
	}
	return s
}()

// Regression is one set of features that has fitted weights.
type Regression struct {
	Name     string
	Features []string
}

// Weights are in the order of Features. A feature that has never been fitted weighs nothing.
func (r Regression) Weights() []float32 {
	weights, byName := make([]float32, len(r.Features)), Fitted[r.Name]
	for i, feature := range r.Features {
		weights[i] = byName[feature]
	}
	return weights
}

// Lesson is the features that a regression was given for some pages, kept for the fitter.
type Lesson struct {
	Regression
	Rows [][]float32
}
