package tabular

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// tableOf takes pages of HTML through a table. The nth is at http://a.test/n.
func tableOf(table Table, sources ...string) (string, Tally) {
	var out bytes.Buffer
	w := must(table.NewWriter(&out))
	for i, source := range sources {
		response := store.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/html"}}, Body: []byte(source)}
		page := &corpus.Page{Response: response, Doc: response.Doc("http://a.test/" + string(rune('0'+i)))}
		must(0, w.Write(table.Row(page, nil, corpus.Verdict{})))
	}
	must(0, w.Close())
	return out.String(), w.Tally
}

func product(properties string) string {
	return `<title>Shop</title><script type=application/ld+json>{"@type": "Product", ` + properties + `}</script>`
}

func products() []string {
	return []string{
		product(`"sku": 7, "name": "=Hive", "offers": {"price": "24.50"}, "reserved": "nothing", "isFamilyFriendly": true, "commentCount": 3`),
		product(`"name": "Smoker", "offers": [{"price": 5}, {"sku": "b"}], "commentCount": "many"`) + "<meta name=robots content=noai>",
		`<p itemscope itemtype=https://schema.org/Event><b itemprop=name>Show</b><script type=application/ld+json>{"name": </script>`,
	}
}

func TestRecordsAsText(t *testing.T) {
	got, tally := tableOf(Table{Format: CSV, Fields: RecordFields("Product")}, products()...)
	equal(t, "CSV", got, `url,type,name,commentCount,offers.price,offers.sku,isFamilyFriendly,sku,reserved
http://a.test/0,Product,'=Hive,3,[24.5],,true,7,
http://a.test/1,Product,Smoker,many,"[5,null]","["""",""b""]",,,"[""ai-train""]"
`)
	equal(t, "counts", []any{tally.Pages, tally.Records, tally.NoRecords, tally.BrokenItems, tally.OtherTypes["Event"], tally.Reserved["ai-train"]}, []any{2, 2, 1, 1, 1, 1})

	chosen := Fields{Records: "Product", Names: []string{"title", "OFFERS", "offers.price", "color"}}
	got, _ = tableOf(Table{Format: JSONL, Fields: chosen}, products()[0])
	equal(t, "chosen fields", got, `{"title":"Shop","offers.price":24.5}`+"\n")
	got, _ = tableOf(Table{Format: CSV, Fields: chosen})
	equal(t, "no rows", got, "title,offers,color\n")
}

func TestRecordsAsParquet(t *testing.T) {
	type typed struct {
		Name     string     `parquet:"name,optional"`
		Prices   []*float64 `parquet:"offers.price,list"`
		Friendly *bool      `parquet:"isFamilyFriendly"`
		Comments string     `parquet:"commentCount,optional"`
	}
	data, _ := tableOf(Table{Format: Parquet, Fields: RecordFields("Product")}, products()...)
	rows := must(parquet.Read[typed](strings.NewReader(data), int64(len(data))))
	equal(t, "rows", rows, []typed{{"=Hive", []*float64{new(24.5)}, new(true), "3"}, {"Smoker", []*float64{new(5.0), nil}, nil, "many"}})
}

func TestColumns(t *testing.T) {
	fields := Fields{Names: []string{"title", "url"}, Columns: []Column{must(ParseColumn("tag = li")), must(ParseColumn("title=h1@data-name"))}}
	got, _ := tableOf(Table{Format: JSONL, Fields: fields}, "<title>No</title><h1 data-name=A></h1><li>x<li>y", "<li>z")
	equal(t, "rows", got, `{"title":"A","url":"http://a.test/0","tag":["x","y"]}`+"\n"+`{"url":"http://a.test/1","tag":"z"}`+"\n")
	for typed, cause := range map[string]string{".price": "plain name", "a[href=x]": "plain name", "=1+1=p": "plain name", "url=a": "own", "a=": "empty"} {
		_, err := ParseColumn(typed)
		mentions(t, err, cause)
	}
}

func TestFiltersOfACorpus(t *testing.T) {
	pages := []string{"<p>One two three.<nav>Home and more</nav>", "<meta name=tdm-reservation content=1><p>One.", "<p>One two three four five."}
	for want, filter := range map[string]Filter{
		"02":  {Purpose: extract.AIInput},
		"012": {Purpose: extract.Search},
		"0":   {MinWords: 2, MaxWords: 3},
		"1":   {Allow: []*regexp.Regexp{regexp.MustCompile("/[12]")}, Deny: []*regexp.Regexp{regexp.MustCompile("2$")}},
	} {
		got, tally := tableOf(Table{Format: CSV, Fields: Fields{Names: []string{"url"}}, Filter: filter}, pages...)
		equal(t, "pages", strings.NewReplacer("url", "", "\n", "", "http://a.test/", "").Replace(got), want)
		equal(t, "all are counted", tally.Pages+tally.Filtered+tally.Withheld, len(pages))
	}
}

func TestAReservationSurvivesAnExport(t *testing.T) {
	for _, format := range []Format{JSONL, WARC} {
		row := beeRow()
		row.Reserved = extract.Mining
		path := filepath.Join(t.TempDir(), "pages."+string(format))
		must(0, os.WriteFile(path, []byte(written(format, ExportFields(), row)), 0o600))
		in := must(corpus.Open(t.Context(), []string{path}, corpus.Options{}))
		var got extract.Uses
		for reserved, err := range corpus.Each(t.Context(), in, func(p *corpus.Page) (extract.Uses, error) { return reservedOf(p), nil }) {
			got = must(reserved, err)
		}
		must(0, in.Close())
		equal(t, string(format), got, extract.Mining)
	}
}
