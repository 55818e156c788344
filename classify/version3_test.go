package classify

import (
	"math"
	"testing"

	"github.com/forage/forage/extract"
)

// Forage 0.1.0, which did not stem German, trained this model on four sentences, and gave the score.
func TestOlderModelReadsPagesAsItWasTrainedTo(t *testing.T) {
	const score = 0.735028
	loaded, err := Load("testdata/version3.model")
	if err != nil {
		t.Fatal(err)
	}
	saved, err := Unmarshal(marshal(t, loaded))
	if err != nil {
		t.Fatal(err)
	}
	page := extract.FromText("", "", "Die Züge und die Lokomotiven stehen mit den Schaffnern in den Bahnhöfen, und die Reisenden dürfen noch nicht mit.")
	for _, m := range []*Model{loaded, saved} {
		if got := m.Predict(m.Analyzer().Terms(page))[1]; math.Abs(got-score) > 0.001 {
			t.Errorf("%s has %.4f, want %v", m.Labels()[1], got, score)
		}
	}
}
