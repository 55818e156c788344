package classify_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/extract"
)

// Classify a page with a model that forage train or forage export --what model has saved.
func ExampleLoad() {
	path, remove := savedModel()
	defer remove()

	model, err := classify.Load(path)
	if err != nil {
		log.Print(err)
		return
	}
	page := extract.Parse("https://example.org/spring", nil, []byte("<title>Spring</title><p>The queen and her bees leave the hive."))
	probabilities := model.Predict(model.Analyzer().Terms(page))
	fmt.Println(model.Labels()[slices.Index(probabilities, slices.Max(probabilities))])
	// Output: bees
}

// savedModel trains a tiny model and saves it.
func savedModel() (path string, remove func()) {
	analyzer := extract.NewAnalyzer(extract.Rules{})
	example := func(label, text string) classify.Example {
		return classify.Example{Label: label, Terms: analyzer.Terms(extract.FromText("", "", text))}
	}
	model, err := classify.Train(context.Background(), []classify.Example{
		example("bees", "Bees store honey in the hive."),
		example("bees", "A hive has one queen and many bees."),
		example("trains", "Trains stop at the station."),
		example("trains", "The station has two platforms for trains."),
	}, classify.Options{})
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "forage-example")
	if err != nil {
		log.Fatal(err)
	}
	path = filepath.Join(dir, "model")
	if err := model.Save(path); err != nil {
		log.Fatal(err)
	}
	return path, func() { _ = os.RemoveAll(dir) }
}
