package content

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestChunksFollowHeadings(t *testing.T) {
	source := "<p>Lead text<h1>Bees</h1><h2>Hives</h2><p>One two. Three four five.<p>Six<h3>Skeps</h3><pre class=lang-c>a = 1;\nb = 2;\nc = 3;</pre><h2>Wax</h2><p>Seventeen"
	var got []string
	for _, c := range whole(source, Markdown).Chunks(30, 0) {
		got = append(got, fmt.Sprint(c.Headings, c.Text))
	}
	want := []string{
		"[]Lead text", "[Bees Hives]# Bees\n\n## Hives\n\nOne two.", "[Bees Hives]Three four five.\n\nSix",
		"[Bees Hives Skeps]### Skeps\n\n```c\na = 1;\n```", "[Bees Hives Skeps]```c\nb = 2;\nc = 3;\n```", "[Bees Wax]## Wax\n\nSeventeen",
	}
	if !slices.Equal(got, want) {
		t.Errorf(" got %q\nwant %q", got, want)
	}
}

func TestChunksKeepToTheLimitAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := whole(someBlocks(t, 2), rapid.SampledFrom([]Form{Plain, Markdown}).Draw(t, "form"))
		limit := rapid.IntRange(1, 120).Draw(t, "limit")
		rest := strings.Join(strings.Fields(strings.ReplaceAll(text.String(), ">", "")), "") // The blank line of a quotation may go.
		for _, c := range text.Chunks(limit, rapid.IntRange(0, limit).Draw(t, "overlap")) {
			if utf8.RuneCountInString(c.Text) > limit || !utf8.ValidString(c.Text) {
				t.Fatalf("the chunk %q", c.Text)
			}
			for _, char := range c.Text {
				rest = strings.TrimPrefix(rest, string(char))
			}
		}
		if rest != "" {
			t.Fatalf("%q lost %q", text, rest)
		}
	})
}

func TestChunksOfProseAreNoScrapsAndKeepTheirLinks(t *testing.T) {
	piece := rapid.SampledFrom([]string{"<h2>Hives</h2>", "<h3>Wax</h3>", "<p>", "Bees hum. ", "They fly far and wide ", `<a href="/a">See p. 2. It tells</a> `})
	rapid.Check(t, func(t *rapid.T) {
		text := whole(strings.Join(rapid.SliceOfN(piece, 0, 150).Draw(t, "pieces"), ""), Markdown)
		chunks := text.Chunks(rapid.IntRange(400, 700).Draw(t, "limit"), rapid.IntRange(0, 100).Draw(t, "overlap"))
		for _, c := range chunks {
			if len(c.Text) < leastChunk*9/10 && len(chunks) > 1 {
				t.Fatalf("the scrap %q", c.Text)
			}
			if strings.Count(c.Text, "[") != strings.Count(c.Text, ")") {
				t.Fatalf("a link is cut in %q", c.Text)
			}
		}
	})
}

func TestChunksEndAndOverlapAtSentences(t *testing.T) {
	for _, c := range []struct {
		source  string
		overlap int
		want    []string
	}{
		{"<p>मधुमक्खियाँ रस लाती हैं। वे छत्ते में लौट आती हैं।", 0, []string{"मधुमक्खियाँ रस लाती हैं।", "वे छत्ते में लौट आती हैं।"}},
		{"<p>Bees fly far and wide. They hum. Wax is made by the young.", 12, []string{"Bees fly far and wide. They hum.", "They hum. Wax is made by the young."}},
		{"<p>Bees fly far and wide.<h2>Wax</h2><p>The young make it.", 12, []string{"Bees fly far and wide.", "## Wax\n\nThe young make it."}},
	} {
		var got []string
		for _, chunk := range whole(c.source, Markdown).Chunks(40, c.overlap) {
			got = append(got, chunk.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf(" got %q\nwant %q", got, c.want)
		}
	}
}

func TestSectionsKnowTheirAnchors(t *testing.T) {
	source := `<h1 id=own>A</h1><p>One<section id=around><div><h2>B</h2></div><p>Two<h3>C</h3><p>Three</section>` +
		`<h2><a id=inside></a>D</h2><p>Four</p><a id=before></a><h2>E</h2><p>Five`
	for _, form := range []Form{Plain, Markdown} {
		var sections, chunks []string
		for _, s := range whole(source, form).Sections() {
			sections = append(sections, fmt.Sprint(s.Title, "#", s.Anchor, " ", strings.Fields(strings.ReplaceAll(s.Text, "#", ""))))
		}
		want := []string{"A#own [A One B Two C Three D Four E Five]", "B#around [B Two C Three]", "C# [C Three]", "D#inside [D Four]", "E#before [E Five]"}
		if !slices.Equal(sections, want) {
			t.Errorf(" got %q\nwant %q", sections, want)
		}
		for _, c := range whole(source, form).Chunks(14, 0) {
			chunks = append(chunks, c.Anchor)
		}
		if want := []string{"own", "around", "around", "inside", "before"}; !slices.Equal(chunks, want) {
			t.Errorf("the chunks have the anchors %q, want %q", chunks, want)
		}
	}
}
