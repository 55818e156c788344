package pdf

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/forage/forage/extract/pdftest"
)

var (
	spring = []string{"The colony was inspected on a warm day", "in May, and the keeper wrote down what", "each frame held, and which of the combs", "were heavy with nectar."}
	autumn = []string{"Later in the year the weather turned cold,", "so the entrance was narrowed and a guard", "was fitted against the mice that look for", "a warm place."}
)

// column draws lines from a point down.
func column(x, y int, lines ...string) string {
	var drawn strings.Builder
	for i, text := range lines {
		drawn.WriteString(pdftest.Line("Roman", 10, x, y-12*i, text))
	}
	return drawn.String()
}

// table draws rows whose cells are parted by bars.
func table(y int, rows ...string) string {
	var drawn strings.Builder
	for i, row := range rows {
		for j, cell := range strings.Split(row, "|") {
			drawn.WriteString(column(76+100*j, y-18*i, cell))
		}
	}
	return drawn.String()
}

func boxes(y, rows, columns int) string {
	var drawn strings.Builder
	for i := range rows * columns {
		fmt.Fprintf(&drawn, "%d %d 100 18 re S\n", 72+100*(i%columns), y-5-18*(i/columns))
	}
	return drawn.String()
}

func paragraph(lines ...[]string) string {
	return "<p>" + strings.Join(slices.Concat(lines...), " ") + "</p>"
}

func mainOf(t *testing.T, file pdftest.File) string {
	t.Helper()
	got, _, err := HTML(t.Context(), file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	_, main, _ := strings.Cut(string(got), `<main class="forage-converted">`)
	return strings.ReplaceAll(strings.TrimSuffix(main, "</main>\n"), "\n", "")
}

func TestStructureComesFromWhereTheGlyphsLie(t *testing.T) {
	const hives = "<table><tr><th>Hive</th><th>Spring</th><th>Autumn</th></tr><tr><td>North</td><td></td><td>7</td></tr><tr><td>South</td><td>21</td><td></td></tr></table>"
	cells := table(620, "Hive|Spring|Autumn", "North||7", "South|21|")
	var byRows, numbered string
	for i := range spring {
		byRows += column(72, 600-12*i, spring[i]) + column(270, 600-12*i, autumn[i])
		numbered += column(72, 600-12*i, spring[i]) + column(40, 600-12*i, fmt.Sprint(i+1))
	}
	for name, c := range map[string]struct {
		pages []string
		want  string
	}{
		"columns drawn by rows": {[]string{byRows}, paragraph(spring) + paragraph(autumn)},
		"a heading drawn last, by its weight": {
			[]string{column(72, 600, spring...) + pdftest.Line("Bold", 10, 72, 620, "In spring")}, "<h1>In spring</h1>" + paragraph(spring),
		},
		"a page on its side": {[]string{"0 1 -1 0 700 0 cm " + byRows}, paragraph(spring) + paragraph(autumn)},
		"a ruled table":      {[]string{boxes(620, 3, 3) + cells}, hives},
		"a table with no rules, in text": {
			[]string{column(72, 700, spring...) + cells + column(72, 550, autumn...)}, paragraph(spring) + hives + paragraph(autumn),
		},
		"a head that is turned": {
			[]string{boxes(620, 2, 2) + table(620, "Hive", "North|7") + "BT /Roman 10 Tf 0 1 -1 0 190 617 Tm (kg) Tj ET"},
			"<table><tr><th>Hive</th><th>kg</th></tr><tr><td>North</td><td>7</td></tr></table>",
		},
		"cells that wrap": {
			[]string{table(620, "Tool|Use", "Smoker|Calms the bees before", "", "Brush|Clears a comb") + column(176, 590, "the lid is lifted")},
			"<table><tr><th>Tool</th><th>Use</th></tr><tr><td>Smoker</td><td>Calms the bees before the lid is lifted</td></tr><tr><td>Brush</td><td>Clears a comb</td></tr></table>",
		},
		"a list in a list": {
			[]string{column(72, 600, "1.", "", "2.") + column(90, 600, "Light the smoker", "", "Lift the lid") + column(108, 588, "Use dry grass") + "96 589 4 4 re f"},
			`<ol start="1"><li value="1">Light the smoker<ul><li>Use dry grass</ul><li value="2">Lift the lid</ol>`,
		},
		"scripts": {
			[]string{"BT /Roman 10 Tf 72 600 Td (About 10) Tj /Roman 7 Tf 4 Ts (4) Tj /Roman 10 Tf 0 Ts ( bees and x) Tj /Roman 7 Tf -2 Ts (i) Tj ET"},
			"<p>About 10⁴ bees and x<sub>i</sub></p>",
		},
		"accents":         {[]string{`BT /Roman 10 Tf 72 600 Td [(tr) -55 (\301) 388 (es na) 27 (\310) 305 (\365f)] TJ ET`}, "<p>très naïf</p>"},
		"overprinting":    {[]string{column(72, 600, "Honey") + "BT /Roman 10 Tf 72.3 600 Td (Hon) Tj (ey) Tj ET"}, "<p>Honey</p>"},
		"a real hyphen":   {[]string{column(72, 600, "It was weighed from 2019-", "2021, and then again.")}, "<p>It was weighed from 2019-2021, and then again.</p>"},
		"numbered lines":  {[]string{numbered}, paragraph(spring) + "<nav>1</nav><nav>2</nav><nav>3</nav><nav>4</nav>"},
		"a level stamp":   {[]string{"0.8 g " + pdftest.Line("Bold", 60, 72, 570, "DRAFT") + "0 g " + column(72, 600, spring...)}, paragraph(spring) + "<nav>DRAFT</nav>"},
		"a slanted stamp": {[]string{"BT /Bold 60 Tf .7 .7 -.7 .7 72 500 Tm (DRAFT) Tj ET " + column(72, 600, spring...)}, paragraph(spring) + "<nav>DRAFT</nav>"},
		"a sentence runs past a footnote and a footer": {
			[]string{
				column(72, 200, spring[:2]...) + pdftest.Line("Roman", 8, 72, 160, "See the diary.") + column(280, 40, "Page 1 of 2"),
				column(72, 700, spring[2:]...) + column(280, 40, "Page 2 of 2"),
			},
			paragraph(spring) + "<p>See the diary.</p><nav>Page 1 of 2</nav><nav>Page 2 of 2</nav>",
		},
	} {
		if got := mainOf(t, pdftest.File{Pages: c.pages}); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestTagsOverruleTheLayout(t *testing.T) {
	var page strings.Builder
	for i, drawn := range []string{
		column(72, 500, "Notes"), column(72, 600, spring...), column(72, 400, "Hive"), column(100, 400, "Yield"), column(72, 388, "North"),
	} {
		fmt.Fprintf(&page, "/P << /MCID %d >> BDC %s EMC\n", i, drawn)
	}
	tags := []pdftest.Tag{
		{Type: "H2", Mark: 0}, {Type: "P", Mark: 1},
		{Type: "Table", Kids: []pdftest.Tag{
			{Type: "TR", Kids: []pdftest.Tag{{Type: "TH", Mark: 2}, {Type: "TH", Mark: 3}}},
			{Type: "TR", Kids: []pdftest.Tag{{Type: "TD", Mark: 4, Entries: "/A << /O /Table /ColSpan 2 >>"}}},
		}},
	}
	got := mainOf(t, pdftest.File{Pages: []string{page.String() + "/Artifact BMC " + column(72, 40, "The bee club") + "EMC"}, Tags: tags})
	want := "<h2>Notes</h2>" + paragraph(spring) + `<table><tr><th>Hive</th><th>Yield</th></tr><tr><td colspan="2">North</td></tr></table><nav>The bee club</nav>`
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestWhatIsFilledInIsText(t *testing.T) {
	got := mainOf(t, pdftest.File{
		Pages:       []string{column(72, 600, "Keeper:")},
		Annotations: "<< /Subtype /Widget /FT /Tx /F 4 /Rect [110 598 210 612] /AP << /N 4 0 R >> >>",
		Objects:     []string{pdftest.Stream("/Subtype /Form /BBox [0 0 100 14] /Resources << /Font << "+pdftest.Fonts+" >> >>", column(0, 2, "Kim"))},
	})
	if !strings.Contains(got, "Keeper: Kim") {
		t.Error(got)
	}
}
