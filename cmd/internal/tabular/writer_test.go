package tabular

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/nlnwa/gowarc/v3"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

func written(format Format, fields Fields, rows ...*Row) string {
	var out bytes.Buffer
	w := must(Table{Format: format, Fields: fields}.NewWriter(&out))
	for _, row := range rows {
		must(0, w.Write(row))
	}
	must(0, w.Close())
	return out.String()
}

func beeRow() *Row {
	return &Row{
		URL: "http://a.test/?a&b", Title: "=Bees", Text: "hum", Language: "en", Depth: new(0),
		FetchedAt: time.Date(2024, 5, 1, 12, 0, 0, 0, time.FixedZone("", 7200)),
		Verdict:   corpus.NewVerdict([]string{"bee", "other"}, []float64{float64(float32(0.9)), 0.1}, []string{"bee"}),
		OutLinks:  []string{"http://b.test/"}, Components: extract.Components{Text: map[string]int{"hum": 1}},
		Response: store.Response{Status: 203, Body: []byte("<p>hum"), Header: http.Header{
			"Content-Type": {"text/html"}, "Etag": {`"1"`}, "Set-Cookie": {"id=hush"}, "X-Auth-Token": {"hush"}, "Content-Encoding": {"gzip"},
		}},
	}
}

func TestTextFormats(t *testing.T) {
	equal(t, "JSON Lines", written(JSONL, ExportFields(), beeRow()),
		`{"url":"http://a.test/?a&b","title":"=Bees","text":"hum","label":"bee","score":0.9,"scores":{"bee":0.9,"other":0.1},`+
			`"relevance":0.9,"label_source":"model","depth":0,"fetched_at":"2024-05-01T10:00:00Z","language":"en"}`+"\n")
	equal(t, "CSV", written(CSV, Fields{Names: []string{"title", "scores", "duplicate_of", "depth"}}, beeRow()),
		"title,scores,duplicate_of,depth\n"+`'=Bees,"{""bee"":0.9,""other"":0.1}",,0`+"\n")
	for _, format := range []Format{JSONL, CSV} {
		additions := must(corpus.ReadAdditions(strings.NewReader(written(format, ExportFields(), beeRow())), "rows"))
		equal(t, "read back", additions, []corpus.Addition{{URL: "http://a.test/?a&b", Verdict: corpus.Verdict{
			Verdict: store.Verdict{Label: "bee", Score: 0.9, Relevance: 0.9}, Scores: map[string]float64{"bee": 0.9, "other": 0.1}, Rated: true,
		}}})
	}
}

func TestTextStaysText(outer *testing.T) {
	awkward := rapid.StringOf(rapid.SampledFrom([]rune("=+-@'\" \t\r\n,;#a＝é\x00\x1b\x7f\u009b")))
	obeyed := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	rapid.Check(outer, func(t *rapid.T) {
		row := &Row{URL: "http://a.test/", Text: awkward.Draw(t, "text")}
		fields := Fields{Names: []string{"text", "url"}}
		asJSON, asCSV := written(JSONL, fields, row), written(CSV, fields, row)
		if strings.ContainsFunc(asJSON+asCSV, obeyed) {
			t.Fatalf("a control character in %q or %q", asJSON, asCSV)
		}
		var back struct{ Text string }
		if err := json.Unmarshal([]byte(asJSON), &back); err != nil || back.Text != row.Text {
			t.Fatalf("%q read back as %q, %v", asJSON, back.Text, err)
		}
		cell := must(csv.NewReader(strings.NewReader(asCSV)).ReadAll())[1][0]
		if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝") == 0 {
			t.Fatalf("the cell %q is a formula", cell)
		}
		labelled := beeRow()
		labelled.Title = row.Text
		var texts []string
		for _, label := range must(corpus.ReadLabels(file(outer, written(CSV, Fields{Names: []string{"url", "label", "title"}}, labelled)))) {
			texts = append(texts, label.Columns["title"])
		}
		if len(texts) != 1 || texts[0] != strings.TrimSpace(withoutControls(row.Text)) {
			t.Fatalf("%q read back as %q", asCSV, texts)
		}
	})
}

func TestParquetHasTypedColumns(t *testing.T) {
	type typed struct {
		Title      string          `parquet:"title,optional"`
		Scores     []pair[float64] `parquet:"scores,list"`
		Relevance  *float64        `parquet:"relevance"`
		Depth      *int64          `parquet:"depth"`
		FetchedAt  *int64          `parquet:"fetched_at,timestamp(millisecond)"`
		OutLinks   []string        `parquet:"out_links,list"`
		Components componentPairs  `parquet:"components"`
	}
	fields := ExportFields()
	fields.Components = true
	data := written(Parquet, fields, beeRow(), &Row{Title: "bad \xff"})
	rows := must(parquet.Read[typed](strings.NewReader(data), int64(len(data))))
	bee, bare := rows[0], rows[1]
	equal(t, "values", []any{bee.Title, bee.Scores[1].Value, *bee.Relevance, *bee.Depth, *bee.FetchedAt, bee.OutLinks, bee.Components.Text[0].Value},
		[]any{"=Bees", 0.1, 0.9, int64(0), beeRow().FetchedAt.UnixMilli(), []string{"http://b.test/"}, 1})
	equal(t, "unknown values", []any{bare.Title, bare.Relevance == nil, bare.Depth == nil, bare.FetchedAt == nil}, []any{"bad \uFFFD", true, true, true})
}

func TestWARCExport(t *testing.T) {
	rendered := beeRow()
	rendered.URL, rendered.Label, rendered.Response.Rendered = "http://a.test/app", "other", []byte("<p>drawn")
	data := written(WARC, ExportFields(), beeRow(), rendered)

	// Each gzip member is one record that another library finds valid, digests included.
	var kinds []string
	for rest := strings.NewReader(data); rest.Len() > 0; {
		member := must(gzip.NewReader(rest))
		member.Multistream(false)
		text := must(io.ReadAll(member))
		if bytes.Contains(text, []byte("hush")) {
			t.Errorf("a secret in %q", text)
		}
		reader := must(gowarc.NewWarcFileReaderFromStream(bytes.NewReader(text), 0, gowarc.WithStrictValidation()))
		rec := must(reader.Next())
		equal(t, "faults", append(rec.Validation, must(rec.WarcRecord.ValidateDigest())...), nil)
		kinds = append(kinds, rec.WarcRecord.Type().String())
		if _, err := reader.Next(); !errors.Is(err, io.EOF) {
			t.Errorf("after the member's record: %v", err)
		}
	}
	equal(t, "records", kinds, []string{"warcinfo", "response", "metadata", "response", "conversion", "metadata"})

	pages := mustRead(t, corpus.Options{LabelledOnly: true}, file(t, data))
	equal(t, "pages", summary(pages), []string{"http://a.test/?a&b bee", "http://a.test/app other"})
	equal(t, "texts", []string{pages[0].Doc.Text, pages[1].Doc.Text}, []string{"hum", "drawn"})
	equal(t, "response", []any{pages[0].Response.Status, pages[0].Response.Header.Get("Etag"), pages[0].FetchedAt.Hour()}, []any{203, `"1"`, 10})
}

func TestChooseFormat(t *testing.T) {
	for path, want := range map[string]Format{"": JSONL, "a.json": JSONL, "A.CSV": CSV, "a.warc.gz": WARC, "a.parquet": Parquet} {
		equal(t, path, must(ChooseFormat("", path, JSONL)), want)
	}
	equal(t, "a folder", must(ChooseFormat("", "corpus/", JSONL)), Files)
	for path, cause := range map[string]string{"a.warc": "says warc", "a.md": "Markdown", "a.csv.zst": "zst"} {
		_, err := ChooseFormat("csv", path, JSONL)
		mentions(t, err, cause)
	}
	equal(t, "the usual one", must(ChooseFormat("", "a.txt", CSV)), CSV)
	equal(t, "JSON where CSV is usual", must(ChooseFormat("", "a.json.gz", CSV)), JSONL)
	_, err := ChooseFormat("", "a.xlsx", JSONL)
	mentions(t, err, "xlsx", "jsonl, csv, parquet, warc and files")
}

func TestMinScoreMeansTheLabelOrElseRelevance(t *testing.T) {
	v := corpus.NewVerdict([]string{"bee", "other", "wasp"}, []float64{0.1, float64(float32(0.7)), 0.2}, []string{"bee", "wasp"})
	noon := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		filter Filter
		keep   bool
	}{
		{Filter{}, true},
		{Filter{MinScore: 0.3}, true},
		{Filter{MinScore: 0.5}, false},
		{Filter{Labels: []string{"other"}, MinScore: 0.7}, true},
		{Filter{Labels: []string{"other"}, MinScore: 0.8}, false},
		{Filter{Labels: []string{"wasp"}}, false},
		{Filter{Since: noon}, true},
		{Filter{Since: noon.Add(time.Second)}, false},
	} {
		if kept := c.filter.Admits("en", noon) && c.filter.Keep(v); kept != c.keep {
			t.Errorf("%+v: want keep %v", c.filter, c.keep)
		}
	}
}

func TestAWARCExportKeepsTheWayToAPage(t *testing.T) {
	archive := served("http://a.test/", "<a href=old>on</a>") + moved("http://a.test/old", "/new") + served("http://a.test/new", "bees")
	var rows []*Row
	for _, page := range mustRead(t, corpus.Options{InLinks: true}, file(t, archive)) {
		rows = append(rows, Table{Format: WARC}.Row(page, nil, corpus.Verdict{}))
	}
	pages := mustRead(t, corpus.Options{InLinks: true}, file(t, written(WARC, Fields{}, rows...)))
	equal(t, "pages, and in-links through the redirect", []int{len(pages), len(pages[1].InLinks)}, []int{2, 1})
}

func TestOnlyARowForAnArchiveHoldsItsBody(t *testing.T) {
	page := mustRead(t, corpus.Options{}, file(t, served("http://a.test/", "bees")))[0]
	equal(t, "body", Table{Format: JSONL}.Row(page, nil, corpus.Verdict{}).Response.Body, nil)
}
