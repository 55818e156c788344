package layout

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

var letterPaper = Rect{0, 0, 612, 792}

// drawn sets text from left to right, each glyph half an em wide.
func drawn(run Run, text string) []Glyph {
	var glyphs []Glyph
	x, joint := run.X, Unknown
	for _, c := range text {
		if c == ' ' {
			x, joint = x+run.Size/4, Spaced
			continue
		}
		glyphs = append(glyphs, Glyph{Run: &run, Rect: Rect{x, run.Y - run.Size, x + run.Size/2, run.Y}, Text: string(c), Joint: joint})
		x, joint = x+run.Size/2, Joined
	}
	return glyphs
}

func textOf(pages ...Page) string {
	var d Document
	for _, p := range pages {
		d.Add(p)
	}
	var text strings.Builder
	for _, b := range d.Blocks() {
		for _, c := range slices.Concat(b.Rows...) {
			b.Text = append(b.Text, c.Text...)
		}
		for _, span := range b.Text {
			text.WriteString(span.Text)
		}
		text.WriteByte('\n')
	}
	return strings.TrimSpace(text.String())
}

func TestLinesAreReadInLogicalOrder(t *testing.T) {
	for seen, want := range map[string]string{
		"תורווכ 12.5 הנק אוה":                "הוא קנה 12.5 כוורות",
		"םויה (Bee Book) תא יתארק בוש":       "שוב קראתי את (Bee Book) היום",
		"םויה )Bee Book( תא יתארק בוש":       "שוב קראתי את (Bee Book) היום",
		"םינשב 2021 2019 ויה":                "היו 2019 2021 בשנים",
		"The words שבד תרווכ mean a beehive": "The words כוורת דבש mean a beehive",
	} {
		if got := textOf(Page{Bounds: letterPaper, Glyphs: drawn(Run{X: 72, Y: 300, Size: 10}, seen)}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestVerticalWritingIsReadDownAndFromTheRight(t *testing.T) {
	const want, perColumn = "蜜蜂は花から蜜を集めて巣に運びます。", 9
	page := Page{Bounds: letterPaper}
	for i, c := range []rune(want) {
		x, y := float64(300-15*(i/perColumn)), float64(300+10*(i%perColumn))
		page.Glyphs = append(page.Glyphs, Glyph{Run: &Run{X: x, Y: y + 10, Size: 10}, Rect: Rect{x, y, x + 10, y + 10}, Text: string(c)})
	}
	if got := textOf(page); got != want {
		t.Error(got)
	}
}

// Whatever lies where, each letter comes out once.
func TestNoLetterIsLostOrRepeated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		on := func(step, steps int) float64 { return float64(step * rapid.IntRange(0, steps).Draw(t, "place")) }
		pages := make([]Page, rapid.IntRange(1, 3).Draw(t, "pages"))
		var want []rune
		for i := range pages {
			p := &pages[i]
			p.Bounds = letterPaper
			for range rapid.IntRange(0, 60).Draw(t, "runs") {
				run := Run{X: on(60, 6), Y: on(6, 40), Size: 6 + on(2, 4), Mark: int(on(1, 3)), Bold: rapid.Bool().Draw(t, "bold"), Fixed: on(1, 5) == 5}
				run.Turn = Turn(max(0, on(1, 20)-16))
				text := []rune(rapid.SampledFrom([]string{"x", "xxx xx", "xxxx xxx xxxxx xxxx xxxxx xx.", "• x", "12", "1.", "xx-", "•"}).Draw(t, "text"))
				for j := range text {
					if text[j] == 'x' { // No two are alike, since overprinting counts once.
						text[j] = '一' + rune(len(want))
						want = append(want, text[j])
					}
				}
				p.Glyphs = append(p.Glyphs, drawn(run, string(text))...)
			}
			for range rapid.IntRange(0, 6).Draw(t, "crosses") {
				x, y, length := on(60, 6), on(6, 40), on(60, 4)
				p.Rules = append(p.Rules, Rect{x - length, y, x + length, y}, Rect{x, y - length, x, y + length})
				p.Dots = append(p.Dots, Rect{x - 8, y - 5, x - 4, y - 1})
			}
			if rapid.Bool().Draw(t, "tagged") {
				row := &Tag{Type: "TR", Kids: []*Tag{{Type: "TD", Kids: []*Tag{{Mark: 2}}}, nil, {Mark: 0}}}
				p.Tags = &Tag{Type: "Document", Kids: []*Tag{{Type: "LI", Kids: []*Tag{{Mark: 0}}}, {Mark: 1}, {Type: "Table", Kids: []*Tag{row}}, {Mark: 3}}}
			}
		}
		got := slices.DeleteFunc([]rune(textOf(pages...)), func(c rune) bool { return !unicode.IsLetter(c) })
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("got %d letters of %d", len(got), len(want))
		}
	})
}
