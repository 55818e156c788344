package card

import (
	"bytes"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
)

func TestTextStaysText(t *testing.T) {
	pieces := []string{"`", "|", `\`, "\n", "\n---\n", "<img src=x>", "[a](http://a.test)", "# ", "'", ": ", "\x1b", "a"}
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "text"), "")
		counts := map[string]int{text: 1}
		c := &Card{view: &inspect.View{View: &control.View{Goal: learn.Goal{Topic: text}}}, licenses: counts, labels: counts, languages: map[string]int{"no": 1}}
		c.spec.Goal.Topic = text
		written, err := c.Markdown([]string{"--words=" + text})
		if err != nil {
			t.Fatal(err)
		}
		front, body, _ := strings.Cut(strings.TrimPrefix(written, "---\n"), "\n---\n")
		var h header
		if err := yaml.Unmarshal([]byte(front), &h); err != nil || h.License != "other" || !strings.Contains(front, `"no"`) {
			t.Fatalf("%v in\n%s", err, front)
		}
		var page bytes.Buffer
		if err := markdown.Convert([]byte(body), &page); err != nil {
			t.Fatal(err)
		}
		shown := page.String()
		if strings.Contains(shown, "<img") || strings.Contains(shown, "<a ") || strings.Count(shown, "<h1") != 1 || strings.Count(shown, `right">1</td>`) != 3 {
			t.Fatalf("%q became markup:\n%s", text, shown)
		}
	})
}

func TestHubLicense(t *testing.T) {
	const deed = "https://creativecommons.org/licenses/by-sa/4.0/"
	for want, licenses := range map[string]map[string]int{
		"cc-by-sa-4.0": {deed: 1, deed + "deed.en": 2},
		"other":        {deed: 100, "": 1},
		"unknown":      {"": 3},
	} {
		if got := hubLicense(licenses); got != want {
			t.Errorf("%v gave %s", licenses, got)
		}
	}
}
