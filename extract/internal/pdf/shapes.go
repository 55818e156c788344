package pdf

import "github.com/forage/forage/extract/internal/pdf/internal/layout"

// matrix is one of PDF's affine transformations.
type matrix struct{ a, b, c, d, e, f float64 }

func (r *pageReader) matrixOut() matrix {
	return matrix{r.floatAt(0), r.floatAt(1), r.floatAt(2), r.floatAt(3), r.floatAt(4), r.floatAt(5)}
}

func (m matrix) apply(x, y float64) (float64, float64) {
	return m.a*x + m.c*y + m.e, m.b*x + m.d*y + m.f
}

// within is m followed by outer.
func (m matrix) within(outer matrix) matrix {
	e, f := outer.apply(m.e, m.f)
	return matrix{m.a*outer.a + m.b*outer.c, m.a*outer.b + m.b*outer.d, m.c*outer.a + m.d*outer.c, m.c*outer.b + m.d*outer.d, e, f}
}

// shapeReader finds the shapes that bear on a page's text: rules, bullets and plots.
type shapeReader struct {
	*pageReader
	stepsLeft int
}

// In points.
const (
	maxThickness   = 3 // of a rule
	minDot, maxDot = 2, 12
)

func (r *pageReader) readShapes() {
	const maxSteps = 30_000 // objects and segments: more make a map
	shapes := shapeReader{r, maxSteps}
	for i := range r.each(min(maxSteps, r.number("FPDFPage_CountObjects", r.page))) {
		shapes.object(r.call("FPDFPage_GetObject", r.page, i), matrix{a: 1, d: 1})
	}
}

func (r *shapeReader) object(object pointer, outer matrix) {
	const path, form = 2, 5 // FPDF_PAGEOBJ_PATH, FPDF_PAGEOBJ_FORM
	r.stepsLeft--
	if r.stepsLeft < 0 {
		return
	}
	switch r.call("FPDFPageObj_GetType", object) {
	case path:
		r.path(object, outer)
	case form:
		m := r.matrixOf(object).within(outer)
		for i := range r.each(min(r.stepsLeft, r.number("FPDFFormObj_CountObjects", object))) {
			r.object(r.call("FPDFFormObj_GetObject", object, i), m)
		}
	}
}

func (r *shapeReader) matrixOf(object pointer) matrix {
	r.call("FPDFPageObj_GetMatrix", object, r.out)
	return r.matrixOut()
}

func (r *shapeReader) path(object pointer, outer matrix) {
	r.call("FPDFPageObj_GetBounds", object, r.slot(0), r.slot(1), r.slot(2), r.slot(3))
	x1, y1 := outer.apply(r.floatAt(0), r.floatAt(1))
	x2, y2 := outer.apply(r.floatAt(2), r.floatAt(3))
	bounds := between(x1, y1, x2, y2)
	short, long := sidesOf(bounds)
	const minSlants = 8 // A table may have one across a corner.
	switch {
	case short >= minDot && long <= min(maxDot, 1.3*short):
		r.Dots = append(r.Dots, bounds)
	case short <= maxThickness:
		r.addRule(bounds)
	case r.trace(object, r.matrixOf(object).within(outer)) >= minSlants:
		r.Plots = append(r.Plots, bounds)
	}
}

// trace takes a path's straight lines if it is stroked, and else its thin parts. It counts the lines that slant, and
// leaves a path at its first curve.
func (r *shapeReader) trace(object pointer, m matrix) (slants int) {
	const curveTo, moveTo = 1, 2 // FPDF_SEGMENT_BEZIERTO, FPDF_SEGMENT_MOVETO
	r.call("FPDFPath_GetDrawMode", object, r.slot(0), r.slot(1))
	isStroked := r.intAt(1) != 0
	var lastX, lastY float64
	var part layout.Rect
	for i := range r.each(min(r.stepsLeft, r.number("FPDFPath_CountSegments", object))) {
		r.stepsLeft--
		segment := r.call("FPDFPath_GetPathSegment", object, i)
		kind := r.call("FPDFPathSegment_GetType", segment)
		if kind == curveTo {
			return slants
		}
		r.call("FPDFPathSegment_GetPoint", segment, r.slot(0), r.slot(1))
		x, y := m.apply(r.floatAt(0), r.floatAt(1))
		line := between(lastX, lastY, x, y)
		lastX, lastY = x, y
		const maxSlant = 0.5 // points
		switch rise, _ := sidesOf(line); {
		case kind == moveTo:
			r.addRule(part)
			part = between(x, y, x, y)
		case !isStroked:
			part = part.Union(line)
		case rise > maxSlant:
			slants++
		default:
			r.addRule(line)
		}
	}
	r.addRule(part)
	return slants
}

func (r *shapeReader) addRule(shape layout.Rect) {
	if short, long := sidesOf(shape); short <= maxThickness && long > 2*short {
		r.Rules = append(r.Rules, shape)
	}
}

func sidesOf(r layout.Rect) (short, long float64) {
	width, height := r.Right-r.Left, r.Bottom-r.Top
	return min(width, height), max(width, height)
}
