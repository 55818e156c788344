package corpus

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

func labelsOf(content string) ([]string, error) {
	f, err := openText(strings.NewReader(content), "labels.csv")
	if err != nil {
		return nil, err
	}
	rows, err := readRows(f, false)
	var lines []string
	for _, row := range rows {
		lines = append(lines, row.URL+" "+row.Label)
	}
	return lines, err
}

func TestLabelFilesAsUsersSaveThem(t *testing.T) {
	const clean = "url,label\nhttps://a.test/1,café\nhttps://a.test/2,café\nhttps://b.test/,other\n"
	with := func(old, replacement string) string { return strings.ReplaceAll(clean, old, replacement) }
	for name, content := range map[string]string{
		"clean":           clean,
		"gzipped":         gzipped(clean),
		"byte-order mark": "\ufeff" + clean,
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))),
		"CRLF":            with("\n", "\r\n"),
		"CR":              with("\n", "\r"),
		"no last newline": strings.TrimSpace(clean),
		"semicolons":      "sep=;\n" + with(",", ";"),
		"spaces":          with(",", " , "),
		"header case":     with("url,label", `"URL","Label"`),
		"label case":      strings.Replace(with("other", "Other"), "café", "CAFÉ", 1),
		"full stop":       strings.Replace(clean, "café", "café.", 1),
		"Unicode form":    strings.Replace(with("other", "ｏther"), "café", "cafe\u0301", 1),
		"blank rows":      with("\n", "\n,\n\n"),
		"comments":        with("\n", "\n# a \"note\", and more\n"),
		"title":           "Pages I like, 2024\n\n" + clean,
		"empty columns":   with("\n", ",,\n"),
		"no scheme":       with("https://", ""),
		"joined":          clean + "\ufeff" + clean,
		"other columns":   "note,label,url\nna\xefve,café,a.test/1\n,café,a.test/2\n\"x\ny\",other,b.test\n",
		"JSON Lines":      `{"url":"a.test/1","label":"café"}` + "\n" + `{"URL":"a.test/2","label":"café"}` + "\n" + `{"url":"b.test","label":"other"}`,
	} {
		got, err := labelsOf(content)
		equal(t, name+": error", err, nil)
		equal(t, name, got, []string{"https://a.test/1 café", "https://a.test/2 café", "https://b.test/ other"})
	}
}

func TestOneRunNamesEveryBadLabel(t *testing.T) {
	_, err := labelsOf("My labels\nurl,label\na.test/1,bee\nftp://a.test,bee\na.test/2,\na.test/%31,wasp\na.test/3,caf\xe9\na.test/4,5,bee\n,bee\nbee,a.test\na.test/5,\"bee\n")
	mentions(t, err, "labels.csv, line 4:", "line 5: https://a.test/2 has no label", `"wasp" here and "bee" on line 3`,
		"line 7: the text is not UTF-8", "line 8: 3 cells", "line 9: the url is missing", `line 10: "bee" is not a URL`, "line 11: a quote")
	equal(t, "lines", strings.Count(err.Error(), "\n")+1, 8)
}

func TestLabelFilesThatAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		"":                     "is empty",
		"url,label\n":          "holds no labels",
		"a.test,bee\n":         "no header that names url and label",
		"url,label,label\n":    "two columns are named label",
		"PK\x03\x04":           "workbook",
		`[{"url":"a.test"}]`:   "JSON array",
		"url,label\na.b,\x1b[": "control character",
		"url,label\n" + strings.Repeat("a.test,\n", maxFaults+7): "7 more lines are bad",
	} {
		_, err := labelsOf(content)
		mentions(t, err, want)
	}
}

func TestMatchLabel(t *testing.T) {
	equal(t, "label", must(MatchLabel("course", []string{"Course", "other"})), "Course")
	_, err := MatchLabel("curse", []string{"Course", "other"})
	mentions(t, err, `"curse"`, "Course, other")
}

func TestSeedFiles(t *testing.T) {
	want := []string{"https://a.test/x,y", "https://me:secret@b.test"}
	for name, content := range map[string]string{
		"list":     "\ufeff# mine\r\nhttps://a.test/x,y  # the best\r\n\r\nhttps://me:secret@b.test\r\nhttps://A.test/x,y",
		"header":   "My sites\nURL\nhttps://a.test/x,y\nhttps://me:secret@b.test\n",
		"quoted":   "\"https://a.test/x,y\",\n,,\nhttps://me:secret@b.test;\n",
		"a column": "name;url\nA;https://a.test/x,y\nB;https://me:secret@b.test\n",
	} {
		got, err := ReadSeeds(strings.NewReader(content), "seeds.txt")
		equal(t, name+": error", err, nil)
		equal(t, name, got, want)
	}
	_, err := ReadSeeds(strings.NewReader("My sites\na.test\nbees\nhttp://a.test/ http://b.test/\n"), "seeds.txt")
	mentions(t, err, "seeds.txt, line 1:", "line 3:", "line 4:")
	_, err = ReadSeeds(strings.NewReader("# nothing\n"), "seeds.txt")
	mentions(t, err, "holds no URLs")
}

func TestAdditions(t *testing.T) {
	got := must(ReadAdditions(strings.NewReader("URL;label;score;relevance\na.test;bee;0,75;50%\nb.test;;;\n"), "rows.csv"))
	equal(t, "additions", got, []Addition{
		{"a.test", Verdict{Verdict: store.Verdict{Label: "bee", Score: 0.75, Relevance: 0.5}, Rated: true}},
		{URL: "b.test"},
	})
	_, err := ReadAdditions(strings.NewReader(`{"url":"a.test","relevance":7}`+"\n"+`{"url":"a.test"`), "rows.jsonl")
	mentions(t, err, `line 1: the relevance "7"`, "line 2: not a whole JSON object")
}

func FuzzUserFiles(f *testing.F) {
	for _, seed := range []string{"url,label\na.test,bee\n", "title\nURL;Label\r\n\"a.test\";'=b\r\n", `{"url":"a.test","label":1}`, "\xff\xfeu\x00", "a.test # b\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if lines, err := labelsOf(content); (err == nil) == (len(lines) == 0) {
			t.Fatalf("labels %q with error %v", lines, err)
		}
		seeds, _ := ReadSeeds(strings.NewReader(content), "seeds")
		for _, seed := range seeds {
			if _, err := extract.ParseSeed(seed); err != nil {
				t.Fatalf("seed %q: %v", seed, err)
			}
		}
	})
}
