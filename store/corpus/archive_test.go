package corpus

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/forage/forage/extract/content"
	"github.com/forage/forage/extract/pdftest"
)

// withFields adds lines to a record's header.
func withFields(record string, lines ...string) string {
	return strings.Replace(record, "\r\n", "\r\n"+strings.Join(lines, "\r\n")+"\r\n", 1)
}

func texts(pages []*Page) (lines []string) {
	for _, p := range pages {
		lines = append(lines, strings.TrimPrefix(p.Doc.URL, "http://a.test")+" "+p.Doc.Text)
	}
	return lines
}

func TestArchivesAsPeopleHaveThem(t *testing.T) {
	one, two := served("http://a.test/1", "<p>one"), served("http://a.test/2", "<p>two")
	text := func(url, text string) string {
		return withFields(record("conversion", url, text), "Content-Type: text/plain", "WARC-Refers-To: <urn:uuid:elsewhere>")
	}
	zstandard := func(content string, options ...zstd.EOption) string {
		return string(must(zstd.NewWriter(nil, options...)).EncodeAll([]byte(content), nil))
	}
	var samples [][]byte
	for i := range 50 {
		samples = append(samples, []byte(served(fmt.Sprint("http://a.test/", i*i), strings.Repeat(fmt.Sprint("<p>bee ", i*7919), 20))))
	}
	dictionary := must(zstd.BuildDict(zstd.BuildDictOptions{ID: 40000, Contents: samples, History: []byte(one), Offsets: [3]int{1, 4, 8}}))
	frame := zstandard(string(dictionary))

	var wacz bytes.Buffer
	z := zip.NewWriter(&wacz)
	for _, member := range [][2]string{{"datapackage.json", "{}"}, {"archive/a.warc.gz", gzipped(one)}, {"archive/b.warc", two}} {
		must(must(z.Create(member[0])).Write([]byte(member[1])))
	}
	must(0, z.Close())

	for name, content := range map[string]string{
		"WET":  gzipped(text("http://a.test/1", "one") + text("http://a.test/2", "two")),
		"WACZ": wacz.String(),
		"zstd": zstandard(one) + zstandard(two),
		"zstd with a dictionary": string(binary.LittleEndian.AppendUint32([]byte(dictionaryMagic), uint32(len(frame)))) + frame +
			zstandard(one+two, zstd.WithEncoderDict(dictionary)),
	} {
		equal(t, name, texts(mustRead(t, Options{}, file(t, content))), []string{"/1 one", "/2 two"})
	}
	_, _, err := readAll(t, Options{}, file(t, wacz.String()[:wacz.Len()/2]))
	mentions(t, err, "cut off")
	_, _, err = readAll(t, Options{}, file(t, gzipped("filedesc://a.arc 0.0.0.0 20010101000000 text/plain 76\n")))
	mentions(t, err, "an ARC file")
}

func TestARevisitFindsItsBodyInAnyArchive(t *testing.T) {
	const head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n"
	later := file(t, withFields(record("revisit", "http://a.test/digest", head), "WARC-Payload-Digest: sha1:A")+
		withFields(record("revisit", "http://a.test/id", ""), "WARC-Refers-To: <urn:1>")+
		withFields(record("revisit", "http://a.test/url", "HTTP/1.1 304 Not Modified\r\n\r\n"),
			"WARC-Refers-To-Target-URI: http://a.test/1", "WARC-Refers-To-Date: 2024-05-01T10:00:00Z")+
		withFields(record("revisit", "http://a.test/lost", head), "WARC-Payload-Digest: sha1:B"))
	first := file(t, withFields(record("response", "http://a.test/1", head+gzipped("<p>one")), "WARC-Record-ID: <urn:1>", "WARC-Payload-Digest: sha1:A"))

	pages, in, err := readAll(t, Options{}, later, first)
	equal(t, "error", err, nil)
	equal(t, "pages", texts(pages), []string{"/1 one", "/id one", "/digest one", "/url one"})
	equal(t, "notices", in.Notices(), []string{"Could not read 1: http://a.test/lost (" + errNoOriginal.Error() + ")"})

	var replayed []string
	for c := range ReadWARC(later, first) {
		replayed = append(replayed, string(c.Response.Body))
	}
	equal(t, "captures", replayed, []string{"<p>one", "<p>one", "<p>one", "<p>one", ""})
}

func TestATruncatedRecordIsReadAndNamed(t *testing.T) {
	pages, in, _ := readAll(t, Options{}, file(t, withFields(served("http://a.test/1", "<p>on"), "WARC-Truncated: length")))
	equal(t, "pages", texts(pages), []string{"/1 on"})
	equal(t, "notices", in.Notices(), []string{"The archive holds only the start of 1: http://a.test/1"})
}

func TestPDFsAreInputs(t *testing.T) {
	good := string(pdftest.Saying("Bees make honey."))
	dir := tree(t, "a.pdf", good, "cut.pdf", good[:300], "paper", good, "page", "<p>Wax", "README.md", "<p align=center>")
	pages, in, _ := readAll(t, Options{}, dir, file(t, served("http://a.test/a.pdf", good)))
	var got []string
	for _, p := range pages {
		got = append(got, filepath.Base(p.Doc.URL)+" "+p.Main(content.Markdown).String())
	}
	equal(t, "pages", got, []string{"a.pdf Bees make honey.", "page Wax", "paper Bees make honey.", "a.pdf Bees make honey."})
	mentions(t, fmt.Errorf("%v", in.Notices()), "cut.pdf (the PDF is cut off)")

	equal(t, "from a pipe", texts(mustRead(t, Options{Stdin: strings.NewReader(good)}, "-")), []string{" Bees make honey."})
	_, _, err := readAll(t, Options{}, filepath.Join(dir, "cut.pdf"), filepath.Join(dir, "a.pdf"))
	mentions(t, err, "cut.pdf: the PDF is cut off")

	labels := must(ReadLabels(file(t, "url,label\n"+filepath.Base(dir)+"/page,wax\na.pdf,honey\n")))
	equal(t, "labelled by their paths", len(mustRead(t, Options{Labels: labels, LabelledOnly: true}, dir)), 2)
}
