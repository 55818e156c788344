package classify

import (
	"reflect"
	"slices"
	"testing"

	"github.com/forage/forage/extract"
)

func unlabel(examples []Example) (pages []extract.Terms, labels []string) {
	for _, e := range examples {
		pages, labels = append(pages, e.Terms), append(labels, e.Label)
	}
	return pages, labels
}

func TestKMeansFindsTheTopics(t *testing.T) {
	for _, o := range []Options{{}, {Space: SpaceFlat}, {Features: FeaturesPaper, Weight: WeightAuthority}} {
		pages, labels := unlabel(generate(t, o, 1, 90, 3, 0.6))
		clusters, err := KMeans(t.Context(), pages, 3, o)
		if err != nil {
			t.Fatal(err)
		}
		r := MeasureClusters(clusters, labels)
		if r.Pages != len(pages) || r.MicroF1 < 0.95 {
			t.Errorf("%+v: %+v", o, r)
		}
		analyzer, _ := o.Analyzer()
		commonest := analyzer.Words(nil, word(int(r.Labels[0][0]-'a'), 0), "")[0]
		if !slices.ContainsFunc(clusters[0].Terms, func(c Contribution) bool { return c.Term == commonest }) {
			t.Errorf("%+v: the top terms lack the topic's commonest word", o)
		}
		if again, _ := KMeans(t.Context(), pages, 3, o); !reflect.DeepEqual(again, clusters) {
			t.Errorf("%+v: a second run differs", o)
		}
	}
}

func TestKMeansWithFewPages(t *testing.T) {
	pages, _ := unlabel(textExamples(t, Options{}, "", "bees", "", "bees", "", "trains"))
	if clusters, err := KMeans(t.Context(), pages, 3, Options{}); err != nil || len(clusters) != 2 {
		t.Errorf("two distinct pages made %v, %v", clusters, err)
	}
	if _, err := KMeans(t.Context(), pages, 4, Options{}); err == nil {
		t.Error("three pages made four clusters")
	}
}

func TestKMeansCarriesASamplesClustersToAllPages(t *testing.T) {
	pages, labels := unlabel(generate(t, Options{}, 1, 300, 3, 0.6))
	w, vectors, err := weighAll(t.Context(), pages, Options{}.WithDefaults())
	if err != nil {
		t.Fatal(err)
	}
	best, err := bestClustering(t.Context(), w, vectors, 3, 60)
	if err != nil {
		t.Fatal(err)
	}
	if r := MeasureClusters(best.clusters(), labels); r.Pages != len(pages) || r.MicroF1 < 0.95 {
		t.Errorf("got %+v", r)
	}
}
