package extract

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
)

// prose makes up n words, some common and most rare, as in real text.
func prose(seed uint64, n int) string {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.1, 3, 100_000)
	words := make([]string, n)
	for i := range words {
		var word []byte
		for k := zipf.Uint64() + 1; k > 0; k /= 30 {
			word = append(word, "bcfhmp"[k%6], "aeiou"[k%5])
		}
		words[i] = string(word) + []string{"", "s", "ing", "ation"}[len(word)/2%4]
	}
	return strings.Join(words, " ")
}

// generatedPage has 3,500 words and 30 links, like an encyclopedia's article.
func generatedPage(seed uint64) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<html lang=en><title>%s</title><body>", prose(seed, 4))
	for i := range uint64(30) {
		fmt.Fprintf(&b, `<p>%s. <a href="../wiki/%s.html">%[2]s</a></p>`, prose(seed<<8|i, 116), prose(seed+i, 1))
	}
	return b.String()
}

func BenchmarkStages(b *testing.B) {
	const pages = 200
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	bodies, docs := make([][]byte, pages), make([]*Doc, pages)
	for i := range pages {
		bodies[i] = []byte(generatedPage(uint64(i)))
		docs[i] = Parse(pageURL, header, bodies[i])
	}
	rich, paper := NewAnalyzer(Rules{Skim: true}), NewAnalyzer(Rules{Paper: true})
	stage := func(name string, run func(page int)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(bodies[0])))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				run(i % pages)
			}
		})
	}
	stage("parse", func(i int) { Parse(pageURL, header, bodies[i]) })
	// As on a present-day page, most bytes are scripts and attributes.
	filler := `<script>` + strings.Repeat(`if(a<b){c("d")}`, 100) + `</script><div class="row wide" data-track="{&quot;id&quot;:1}"><svg><path d="M0 0h24v24z"/></svg></div>`
	heavy := []byte(strings.Repeat(filler, 200) + string(bodies[0]))
	b.Run("parse-heavy", func(b *testing.B) {
		b.SetBytes(int64(len(heavy)))
		for b.Loop() {
			Parse(pageURL, header, heavy)
		}
	})
	stage("fingerprint", func(i int) { docs[i].Fingerprint() })
	stage("terms", func(i int) { rich.Terms(docs[i]) })
	stage("paper-terms", func(i int) { paper.Terms(docs[i]) })
	stage("components", func(i int) { rich.Components(docs[i], nil) })
}
