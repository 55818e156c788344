package pdf

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/forage/forage/extract/internal/pdf/internal/layout"
)

// lineEndHyphen is what PDFium puts in the place of a hyphen at the end of a line.
const lineEndHyphen = 2

// readGlyphs takes from PDFium which letters the page shows and where, but not their order.
func (r *pageReader) readGlyphs() {
	r.text = r.call("FPDFText_LoadPage", r.page)
	defer r.call("FPDFText_ClosePage", r.text)
	r.fonts = map[pointer]font{}
	runs := map[pointer]*layout.Run{}
	characters := r.characters()
	r.Glyphs = make([]layout.Glyph, 0, len(characters))
	joint := layout.Unknown
	for i, c := range characters {
		switch {
		case c == '\r' || c == '\n':
			joint = layout.Unknown
			continue
		case c == lineEndHyphen && r.number("FPDFText_IsHyphen", r.text, pointer(i)) == 1, c == '\u00ad':
			c = '-'
		case c > '\r' && c != ' ' && c <= unicode.MaxLatin1 && (i == 0 || characters[i-1] == '\n') && r.isDingbat(pointer(i)):
			c = '•'
		case unicode.IsSpace(c) || unicode.IsControl(c): // Glyphs that have no Unicode come as control characters.
			joint = layout.Spaced
			continue
		case c < 0 || c >= 0xfffe && c <= 0xffff || c == '\ufeff' || c == '\u200b':
			continue
		}
		object := r.call("FPDFText_GetTextObject", r.text, pointer(i))
		r.call("FPDFText_GetLooseCharBox", r.text, pointer(i), r.out)
		box := r.rectOut()
		run, isKnown := runs[object]
		if !isKnown {
			run = r.runOf(object, pointer(i), box)
			runs[object] = run
		}
		if run != nil {
			r.addGlyph(layout.Glyph{Run: run, Rect: box, Text: spelling(c), Joint: joint})
		}
		joint = layout.Joined
	}
	for i := range r.Glyphs {
		g := &r.Glyphs[i]
		g.Text = inReadingOrder(g.Text)
		r.document.textBytes += len(g.Text)
		r.document.hasText = r.document.hasText || strings.ContainsFunc(g.Text, func(c rune) bool { return unicode.In(c, unicode.L, unicode.N) })
	}
}

// characters has one entry for each of PDFium's indexes. The second half of a surrogate pair is negative.
func (r *pageReader) characters() []rune {
	count := max(0, r.number("FPDFText_CountChars", r.text))
	characters := make([]rune, 0, count)
	for i := range r.each(count) {
		c := rune(r.call("FPDFText_GetUnicode", r.text, i))
		if last := len(characters) - 1; last >= 0 && utf16.IsSurrogate(c) && utf16.IsSurrogate(characters[last]) {
			characters[last], c = utf16.DecodeRune(characters[last], c), -1
		}
		characters = append(characters, c)
	}
	return characters
}

// addGlyph makes one glyph of the letters of a ligature, which all have its box.
func (r *pageReader) addGlyph(g layout.Glyph) {
	const maxBytes = 200
	if n := len(r.Glyphs); n > 0 {
		if last := &r.Glyphs[n-1]; last.Run == g.Run && last.Rect == g.Rect && len(last.Text) < maxBytes {
			if g.Joint == layout.Spaced {
				last.Text += " "
			}
			last.Text += g.Text
			return
		}
	}
	r.Glyphs = append(r.Glyphs, g)
}

// spelling gives the plain letters of a ligature, or of an Arabic letter's shape.
func spelling(c rune) string {
	const firstForm, lastForm = 0xfb00, 0xfefc
	if c >= firstForm && c <= lastForm {
		return norm.NFKC.String(string(c))
	}
	return string(c)
}

// inReadingOrder mends the letters of one right-to-left glyph, which PDFium reverses along with the rest of their word,
// unless it took the glyph apart itself. No glyph starts with an alef and goes on with just a lam.
func inReadingOrder(text string) string {
	if len(text) <= 2 || !strings.ContainsFunc(text, func(c rune) bool { return layout.IsRightToLeft(string(c)) }) {
		return text
	}
	letters := []rune(text)
	if letters[0] != 'ل' || !strings.ContainsRune("اأإآ", letters[len(letters)-1]) {
		slices.Reverse(letters)
	}
	return string(letters)
}

// runOf describes the text object that has a character. It returns nil for one that is not on the page.
func (r *pageReader) runOf(object, index pointer, first layout.Rect) *layout.Run {
	isOutside := first.Right < r.Bounds.Left || first.Left > r.Bounds.Right || first.Bottom < r.Bounds.Top || first.Top > r.Bounds.Bottom
	if object == 0 || isOutside {
		return nil
	}
	run := &layout.Run{Mark: r.number("FPDFPageObj_GetMarkedContentID", object)}
	r.call("FPDFTextObj_GetFontSize", object, r.out)
	size := r.floatAt(0)
	r.call("FPDFText_GetMatrix", r.text, index, r.out)
	m := r.matrixOut()
	run.X, run.Y = m.e, -m.f
	// Many files set a size of 1 and scale it. The height is measured at a right angle to the baseline.
	height := math.Abs(size*(m.a*m.d-m.b*m.c)) / max(math.Hypot(m.a, m.b), 1e-9)
	if height < 1 { // A Type 3 font scales its own glyphs.
		height = first.Bottom - first.Top
	}
	run.Size = max(1, math.Round(2*height)/2)

	const maxSkew = 0.1 // of a quarter turn, as a scan may have
	quarters := math.Atan2(-m.b*size, m.a*size) / (math.Pi / 2)
	run.Turn = layout.Turn(int(math.Round(quarters)+4) % 4)
	if math.Abs(quarters-math.Round(quarters)) > maxSkew {
		run.Turn = layout.Slanted
	}

	const filledAndStroked = 2 // how bold is faked
	f := r.fontOf(object)
	run.Face, run.Fixed = f.face, f.fixed
	run.Bold = f.bold || r.call("FPDFTextObj_GetTextRenderMode", object) == filledAndStroked
	const minStampSize = 20
	run.Pale = run.Size >= minStampSize && r.isPale(object)
	run.Artifact = run.Mark < 0 && r.isArtifact(object)
	return run
}

func (r *pageReader) isPale(object pointer) bool {
	const light, white, translucent = 150, 250, 150
	if r.call("FPDFPageObj_GetFillColor", object, r.slot(0), r.slot(1), r.slot(2), r.slot(3)) == 0 {
		return false
	}
	darkest := min(r.intAt(0), r.intAt(1), r.intAt(2))
	return darkest > light && darkest < white || r.intAt(3) < translucent
}

func (r *pageReader) isArtifact(object pointer) bool {
	const length = outBytes/4 - 1 // the last slot
	for i := range r.each(r.number("FPDFPageObj_CountMarks", object)) {
		r.call("FPDFPageObjMark_GetName", r.call("FPDFPageObj_GetMark", object, i), r.out, outBytes/2, r.slot(length))
		if r.utf16Out(r.intAt(length)) == "Artifact" {
			return true
		}
	}
	return false
}

// isDingbat reports whether a character is from a font of symbols, and so is not the letter that its code stands for.
func (r *pageReader) isDingbat(index pointer) bool {
	return r.fontOf(r.call("FPDFText_GetTextObject", r.text, index)).dingbats
}

type font struct {
	face                  string
	bold, fixed, dingbats bool
}

// Fonts go by their names, since few files set the flags or the weight that would tell, and many set them wrongly.
var (
	fixedFont   = regexp.MustCompile(`(?i)mono([^t]|$)|courier|consol|typewriter|menlo|code|cm(sl|i)?tt|sftt|mon[l-]`)
	dingbatFont = regexp.MustCompile(`(?i)dings|dingbat`)
	boldFont    = regexp.MustCompile(`(?i)bold|black|heavy|demi|-medi(ital)?$|[-.,]bd?(it?)?(cn)?$|cm(ss)?bx|cmb\d|sf[bs]x`)
)

func (r *pageReader) fontOf(object pointer) font {
	handle := r.call("FPDFTextObj_GetFont", object)
	f, isKnown := r.fonts[handle]
	if !isKnown {
		name := r.stringOut(r.call("FPDFFont_GetBaseFontName", handle, r.out, outBytes))
		f = font{bold: boldFont.MatchString(name), fixed: fixedFont.MatchString(name) && !strings.Contains(name, "Unicode")}
		f.face = name[strings.IndexByte(name, '+')+1:] // The name of a subset comes first.
		f.dingbats = dingbatFont.MatchString(name)
		r.fonts[handle] = f
	}
	return f
}
