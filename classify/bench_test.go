package classify

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/forage/forage/extract"
)

// longPages have 3,500 words each, as an encyclopedia's do.
func longPages(n int) []Example {
	analyzer, random := extract.NewAnalyzer(extract.Rules{}), rand.New(rand.NewPCG(1, 0))
	examples := make([]Example, n)
	for i := range examples {
		doc := extract.FromText("", text(random, i%2, 4, 0.05), text(random, i%2, 3500, 0.05))
		examples[i] = Example{Terms: analyzer.Terms(doc), Label: fmt.Sprint(i % 2)}
	}
	return examples
}

func BenchmarkQuickTraining(b *testing.B) {
	for _, n := range []int{20, 200, 2000} {
		examples := longPages(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				train(b, examples, Options{Quick: true})
			}
		})
	}
}

func BenchmarkPredict(b *testing.B) {
	examples := longPages(1200)
	m := train(b, examples[:1000], Options{Quick: true})
	for i := 0; b.Loop(); i++ {
		m.Predict(examples[1000+i%200].Terms)
	}
}
