package main

import (
	"fmt"
	"math"

	"github.com/forage/forage/cmd/bench/internal/testbed"
)

// drawCurves draws accuracy against answers.
func drawCurves(results []result) []byte {
	last := results[len(results)-1]
	taught := testbed.Curve{Name: fmt.Sprintf("Teach %.1f%%", last.taught.accuracy), Colour: testbed.Green}
	random := testbed.Curve{Name: fmt.Sprintf("At random %.1f%%", last.random.accuracy), Colour: testbed.Amber}
	chart := testbed.Chart{Title: "Accuracy on the other crawled pages", XTitle: "Labels given", Floor: 90, YStep: 10}
	for _, r := range results {
		at := float64(r.answers)
		chart.Floor = min(chart.Floor, 10*math.Floor(min(r.taught.accuracy, r.random.accuracy)/10))
		chart.XTicks = append(chart.XTicks, testbed.Tick{At: at, Name: fmt.Sprint(r.answers)})
		taught.Points = append(taught.Points, [2]float64{at, r.taught.accuracy})
		random.Points = append(random.Points, [2]float64{at, r.random.accuracy})
	}
	chart.Curves = []testbed.Curve{taught, random}
	return chart.SVG()
}
