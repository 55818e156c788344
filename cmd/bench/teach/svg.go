package main

import (
	"bytes"
	"fmt"
	"math"
)

// drawCurves draws accuracy against answers, in colours that show on a light or a dark page.
func drawCurves(results []result) []byte {
	const width, height, left, right, top, bottom = 640.0, 320.0, 48.0, 150.0, 30.0, 44.0
	last, floor := results[len(results)-1], 90.0
	for _, r := range results {
		floor = min(floor, 10*math.Floor(min(r.taught.accuracy, r.random.accuracy)/10))
	}
	x := func(answers int) float64 { return left + (width-left-right)*float64(answers)/float64(last.answers) }
	y := func(accuracy float64) float64 { return top + (height-top-bottom)*(100-accuracy)/(100-floor) }

	var svg bytes.Buffer
	text := func(x, y float64, attributes, content string) {
		fmt.Fprintf(&svg, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attributes, content)
	}
	fmt.Fprintf(&svg, "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %g %g\" width=\"%[1]g\" font-family=\"sans-serif\" font-size=\"13\" fill=\"#7d857f\">\n", width, height)
	text(left, 14, "", "Accuracy on the other crawled pages")
	text(x(last.answers/2), height-6, `text-anchor="middle"`, "Labels given")
	for accuracy := floor; accuracy <= 100; accuracy += 10 {
		fmt.Fprintf(&svg, "<path d=\"M%g %.1fH%g\" stroke=\"#7d857f\" opacity=\"0.25\"/>\n", left, y(accuracy), width-right)
		text(left-8, y(accuracy)+4, `text-anchor="end"`, fmt.Sprintf("%g%%", accuracy))
	}
	for _, r := range results {
		text(x(r.answers), height-bottom+18, `text-anchor="middle"`, fmt.Sprint(r.answers))
	}
	curve := func(name, colour string, nudge float64, accuracy func(result) float64) {
		svg.WriteString(`<polyline fill="none" stroke-width="2.5" stroke-linejoin="round" stroke="` + colour + `" points="`)
		for _, r := range results {
			fmt.Fprintf(&svg, "%.1f,%.1f ", x(r.answers), y(accuracy(r)))
		}
		svg.WriteString("\"/>\n")
		text(width-right+8, y(accuracy(last))+nudge, `fill="`+colour+`"`, fmt.Sprintf("%s %.1f%%", name, accuracy(last)))
	}
	curve("At random", "#b8801f", 10, func(r result) float64 { return r.random.accuracy })
	curve("Teach", "#2f9560", 0, func(r result) float64 { return r.taught.accuracy })
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
