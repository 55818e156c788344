package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/extract/pdftest"
)

func TestLayout(t *testing.T) {
	page := func(n int, body string) string {
		return pdftest.Line("Roman", 9, 72, 760, fmt.Sprint("The bee book ", n)) + body
	}
	file := pdftest.File{
		Info: "/Title (notes.dvi) /Author (Kim) /CreationDate (D:20240501080000Z)",
		Pages: []string{
			page(1, pdftest.Line("Roman", 20, 72, 700, "Keeping bees")+
				pdftest.Line("Roman", 10, 72, 670, "A well-kept colony that outgrows its hive sends out a swarm, and the well-")+
				pdftest.Line("Roman", 10, 72, 658, "kept one is no exception to that rule. Scouts look for a hollow tree and re-")+
				pdftest.Line("Roman", 10, 72, 646, "turn to dance <here>.")+
				pdftest.Line("Roman", 10, 72, 634, "See the guide, or http://b.test/more for all that the scouts can tell and")),
			page(2, pdftest.Line("Roman", 10, 72, 700, "much besides.")+pdftest.Line("Roman", 14, 72, 670, "Counting")+
				pdftest.Line("Mono", 10, 72, 640, "for hive in hives:")+pdftest.Line("Mono", 10, 83, 628, "count(hive)")),
			page(3, pdftest.Line("Roman", 10, 72, 700, "The end.")+pdftest.Line("Roman", 10, 72, 670, "Index")),
		},
		Annotations: "<< /Subtype /Link /Rect [104.5 630 127 644] /A << /S /URI /URI (http://a.test/guide) >> >>",
	}
	got, _, err := HTML(t.Context(), file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"<title>Keeping bees</title>", `<meta name="author" content="Kim">`, `<meta name="date" content="2024-05-01">`,
		"<h1>Keeping bees</h1>", "<h2>Counting</h2>", "<nav>The bee book 2</nav>",
		"and the well-kept one", "and return to dance &lt;here&gt;.</p>", "can tell and much besides.</p>",
		`the <a href="http://a.test/guide">guide</a>,`, `<a href="http://b.test/more">`, "<pre>for hive in hives:\n  count(hive)\n</pre>",
	} {
		if !bytes.Contains(got, []byte(want)) {
			t.Errorf("lacks %q:\n%s", want, got)
		}
	}
}

func TestABadPDFFailsAloneWithItsReason(t *testing.T) {
	good := pdftest.Saying("Bees make honey.")
	locked := "/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (" + strings.Repeat("o", 32) + ") /U (" + strings.Repeat("u", 32) + ") >>"
	for name, c := range map[string]struct {
		body []byte
		want error
	}{
		"cut off":        {good[:len(good)-60], errCutOff},
		"junk":           {[]byte("%PDF-1.4\njunk\n%%EOF"), errDamaged},
		"no PDF":         {[]byte("Not found"), errDamaged},
		"encrypted":      {pdftest.File{Pages: []string{""}, Trailer: locked}.Bytes(), errEncrypted},
		"a scan":         {pdftest.File{Pages: []string{"0 0 100 100 re f"}}.Bytes(), errNoText},
		"too many pages": {pdftest.File{Pages: make([]string, maxPages+1)}.Bytes(), errLimit},
		"too large":      {make([]byte, MaxBytes+1), errLimit},
	} {
		if _, _, err := HTML(t.Context(), c.body); !errors.Is(err, c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
	if got, _, err := HTML(t.Context(), good); !bytes.Contains(got, []byte("Bees make honey.")) {
		t.Errorf("after those, a good one gave %q, %v", got, err)
	}
}

func packed(content string) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(content))
	_ = w.Close()
	return packed.String()
}

func TestADamagedPDFGivesWhatItHasAndNamesTheRest(t *testing.T) {
	text := pdftest.Line("Roman", 10, 72, 700, "Bees make honey.")
	good := string(pdftest.Saying("Bees make honey."))
	withSecond := func(page string) string {
		return string(pdftest.File{Pages: []string{packed(text), page}, Filter: "/Filter /FlateDecode"}.Bytes())
	}
	for name, c := range map[string]struct{ body, loss string }{
		"text after the end":    {good + "<p>One obj too many</p>", ""},
		"text before the start": {strings.Repeat("Warning: no such key\n", 100) + good, ""},
		"no end marker":         {strings.TrimSuffix(good, "%%EOF\n"), ""},
		"a blank page":          {withSecond(packed("")), ""},
		"a count too high":      {strings.Replace(good, "/Count 1", "/Count 2", 1), "page 2 of the PDF cannot be read"},
		"corrupt content":       {withSecond("this was never packed"), "page 2 of the PDF cannot be read"},
	} {
		got, loss, err := HTML(t.Context(), []byte(c.body))
		if loss != c.loss || !bytes.Contains(got, []byte("Bees make honey.")) || !bytes.Contains(got, []byte(loss)) {
			t.Errorf("%s: %q, %v:\n%s", name, loss, err, got)
		}
	}
}

// slow has one page that takes many seconds to parse.
func slow() []byte {
	return pdftest.File{Pages: []string{packed(strings.Repeat("q Q ", 10_000_000))}, Filter: "/Filter /FlateDecode"}.Bytes()
}

func TestAStuckParseEnds(t *testing.T) {
	body := slow()
	for range maxInstances + 1 { // None may keep its place in the pool.
		if _, _, err := convert(t.Context(), body, 20*time.Millisecond); !errors.Is(err, errLimit) {
			t.Fatalf("at the limit: %v", err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, _, err := HTML(ctx, body); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("when no longer wanted: %v", err)
	}
}
