package testbed

import (
	"bytes"
	"fmt"
	"html"
	"slices"
)

// Chart is some curves of a percentage, drawn in colours that show on a light or a dark page.
type Chart struct {
	Title, XTitle string
	XTicks        []Tick // the last is the end of the axis, which starts at 0
	Floor, YStep  float64
	Curves        []Curve
}

// Tick is a named place on an axis.
type Tick struct {
	At   float64
	Name string
}

// Curve is one line of a Chart, named at its end.
type Curve struct {
	Name   string
	Colour string
	Points [][2]float64
}

// The colours of curves.
const (
	Green = "#2f9560"
	Amber = "#b8801f"
	Blue  = "#4b83c4"
	Grey  = "#7d857f"
)

// SVG draws the chart.
func (c *Chart) SVG() []byte {
	const width, height, left, right, top, bottom, line = 640.0, 320.0, 48.0, 160.0, 30.0, 44.0, 15.0
	end := c.XTicks[len(c.XTicks)-1].At
	x := func(at float64) float64 { return left + (width-left-right)*at/end }
	y := func(percent float64) float64 { return top + (height-top-bottom)*(100-percent)/(100-c.Floor) }

	var svg bytes.Buffer
	text := func(x, y float64, attribute, content string) {
		fmt.Fprintf(&svg, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attribute, html.EscapeString(content))
	}
	fmt.Fprintf(&svg, "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %g %g\" width=\"%[1]g\" font-family=\"sans-serif\" font-size=\"13\" fill=\"%[3]s\">\n", width, height, Grey)
	text(left, 14, "", c.Title)
	text(x(end/2), height-6, `text-anchor="middle"`, c.XTitle)
	for percent := c.Floor; percent <= 100; percent += c.YStep {
		fmt.Fprintf(&svg, "<path d=\"M%g %.1fH%g\" stroke=\"%s\" opacity=\"0.25\"/>\n", left, y(percent), width-right, Grey)
		text(left-8, y(percent)+4, `text-anchor="end"`, fmt.Sprintf("%g%%", percent))
	}
	for _, tick := range c.XTicks {
		text(x(tick.At), height-bottom+18, `text-anchor="middle"`, tick.Name)
	}
	last := func(c Curve) float64 { return c.Points[len(c.Points)-1][1] }
	var below float64 // the names go down the margin, and each keeps clear of the one above
	for _, curve := range slices.SortedStableFunc(slices.Values(c.Curves), func(a, b Curve) int { return int(1000 * (last(b) - last(a))) }) {
		fmt.Fprintf(&svg, `<polyline fill="none" stroke-width="2.5" stroke-linejoin="round" stroke="%s" points="`, curve.Colour)
		for _, p := range curve.Points {
			fmt.Fprintf(&svg, "%.1f,%.1f ", x(p[0]), y(p[1]))
		}
		svg.WriteString("\"/>\n")
		below = max(y(last(curve))+4, below+line)
		text(width-right+8, below, `fill="`+curve.Colour+`"`, curve.Name)
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
