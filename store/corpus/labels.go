package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/forage/forage/extract"
	"github.com/forage/forage/extract/readers"
)

// Labelled is one row of a label file.
type Labelled struct {
	URL     string // normalised; or the file: URL of a page in a folder
	Label   string
	Columns map[string]string // every cell of the row, by the lower-case name of its column

	anyScheme bool // the user typed none, so a page that was fetched over http matches too
}

// Typed gives the URL with no scheme if the user typed none.
func (l Labelled) Typed() string {
	if l.anyScheme {
		return strings.TrimPrefix(l.URL, "https://")
	}
	return l.URL
}

// CheckFetchable refuses the labels that name files, for a crawl that would have to fetch them.
func CheckFetchable(labels []Labelled) error {
	files := slices.DeleteFunc(slices.Clone(labels), func(l Labelled) bool { return !strings.HasPrefix(l.URL, "file:") })
	if len(files) == 0 {
		return nil
	}
	return fmt.Errorf("a crawl cannot fetch the labelled %s; write whole URLs, or give forage crawl the files' folder with --examples", someURLs(files))
}

// ReadLabels reads a CSV, TSV or JSON Lines file with url and label columns. Each URL comes once. Labels that differ
// only in letter case are one label, in its commonest spelling. The error names every bad line.
func ReadLabels(path string) ([]Labelled, error) { return readLabelFile(path, false) }

// ReadTopics is ReadLabels for a file in which a URL may come once under each of several labels.
func ReadTopics(path string) ([]Labelled, error) { return readLabelFile(path, true) }

func readLabelFile(path string, several bool) ([]Labelled, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	f, err := openText(file, path)
	if err != nil {
		return nil, err
	}
	return readRows(f, several)
}

func readRows(f *textFile, several bool) ([]Labelled, error) {
	entries, err := f.entries("url", "label")
	if err != nil {
		return nil, err
	}
	type mention struct {
		line  int
		label string
	}
	var rows []Labelled
	seen := map[string]mention{}
	for line, e := range entries {
		row, err := parseLabelled(e)
		if err != nil {
			f.fault(line, err)
			continue
		}
		key := extract.Key(row.URL)
		if several {
			key += " " + labelKey(row.Label)
		}
		if first, repeated := seen[key]; !repeated {
			seen[key] = mention{line, row.Label}
			rows = append(rows, row)
		} else if !SameLabel(first.label, row.Label) {
			f.fault(line, fmt.Errorf("%s is labelled %s here and %s on line %d; keep one", row.URL, quote(row.Label), quote(first.label), first.line))
		}
	}
	if err := f.err(); err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s holds no labels; add a line with a URL and its label", f.name)
	}
	unifySpellings(rows)
	return rows, nil
}

func parseLabelled(e entry) (Labelled, error) {
	for name, value := range e {
		e[name] = strings.TrimSpace(value)
	}
	url, err := parsePageName(e["url"])
	if err != nil {
		return Labelled{}, err
	}
	label, err := CleanLabel(e["label"])
	if err != nil {
		return Labelled{}, err
	}
	if label == "" {
		return Labelled{}, fmt.Errorf("%s has no label; give it one, or remove the line", url)
	}
	delete(e, "text") // an export serves as a label file, and its pages need not stay in memory
	return Labelled{URL: url, Label: label, Columns: e, anyScheme: !strings.Contains(e["url"], "://")}, nil
}

// parsePageName reads a URL, or the name of a file in a folder of documents.
func parsePageName(typed string) (string, error) {
	if strings.HasPrefix(typed, "file:///") {
		return typed, nil
	}
	url, err := ParseURL(typed)
	if isPath := strings.Contains(typed, "/") || readers.ForExtension(extensionOf(typed)) != nil; err != nil && isPath && !strings.Contains(typed, "//") {
		return fileURL(strings.TrimSuffix(typed, ".gz")), nil
	}
	return url, err
}

// CleanLabel gives a label as Forage keeps it: spaces tidied, and its own labels, other and relevant, in lower case.
func CleanLabel(typed string) (string, error) {
	const most = 200
	label := strings.Join(strings.Fields(typed), " ")
	switch key := labelKey(label); {
	case key == "other" || key == "relevant":
		return key, nil
	case len(label) > most:
		return "", fmt.Errorf("the label %s is longer than %d bytes", quote(label), most)
	case strings.ContainsFunc(label, unicode.IsControl):
		return "", fmt.Errorf("the label %s holds a control character", quote(label))
	case strings.HasPrefix(label, "[") && strings.HasSuffix(label, "]"):
		return "", fmt.Errorf("the label %s is a list; a page has one label", quote(label))
	}
	return label, nil
}

// labelKey is the same for spellings that differ only in letter case, Unicode form or a closing full stop.
func labelKey(label string) string {
	key := strings.ToLower(norm.NFKC.String(label))
	return cmp.Or(strings.TrimSuffix(key, "."), key)
}

// SameLabel reports whether two spellings are of one label.
func SameLabel(a, b string) bool { return a == b || labelKey(a) == labelKey(b) }

// unifySpellings gives each label its commonest spelling; a tie goes to the shorter, then to lower case.
func unifySpellings(rows []Labelled) {
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.Label]++
	}
	best := map[string]string{}
	for spelling, n := range counts {
		key := labelKey(spelling)
		if rival := best[key]; cmp.Or(n-counts[rival], len(rival)-len(spelling), cmp.Compare(spelling, rival)) > 0 {
			best[key] = spelling
		}
	}
	for i := range rows {
		rows[i].Label = best[labelKey(rows[i].Label)]
	}
}

// MatchLabel finds the choice that a user means, in any letter case. The error lists the choices.
func MatchLabel(typed string, choices []string) (string, error) {
	typed = strings.TrimSpace(typed)
	if slices.Contains(choices, typed) {
		return typed, nil
	}
	for _, choice := range choices {
		if SameLabel(choice, typed) {
			return choice, nil
		}
	}
	if len(choices) == 0 {
		return "", errors.New("there is no label " + quote(typed) + ", nor any other yet")
	}
	return "", fmt.Errorf("there is no label %s; the labels are %s", quote(typed), strings.Join(choices, ", "))
}

// MatchLabels is MatchLabel for several.
func MatchLabels(typed, choices []string) ([]string, error) {
	var labels []string
	for _, name := range typed {
		label, err := MatchLabel(name, choices)
		if err != nil {
			return nil, err
		}
		labels = append(labels, label)
	}
	return labels, nil
}
