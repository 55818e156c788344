package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/forage/forage/extract"
)

// Addition is a URL to queue, with what the file said of it. A plain list leaves the Verdict zero.
type Addition struct {
	URL string // as it was typed: with no scheme, it may mean a page that a crawl met over http
	Verdict
}

// ReadSeeds reads URLs, one a line or in a url column, and gives each once, as it was typed: a seed may hold a
// password, which extract.ParseSeed drops. The error names every bad line; name is what it calls the file.
func ReadSeeds(r io.Reader, name string) ([]string, error) {
	var seeds []string
	seen := map[string]bool{}
	err := readURLs(r, name, func(url string, e entry) error {
		if key := extract.Key(url); !seen[key] {
			seen[key] = true
			seeds = append(seeds, strings.TrimSpace(e["url"]))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(seeds) == 0 {
		return nil, fmt.Errorf("%s holds no URLs; write one a line", name)
	}
	return seeds, nil
}

// ReadAdditions reads a list of URLs, or the JSON Lines or CSV that classify and export write. A URL may repeat.
// The error names every bad line; name is what it calls the file.
func ReadAdditions(r io.Reader, name string) ([]Addition, error) {
	var additions []Addition
	err := readURLs(r, name, func(_ string, e entry) error {
		verdict, err := parseVerdict(e)
		additions = append(additions, Addition{strings.TrimSpace(e["url"]), verdict})
		return err
	})
	if err != nil {
		return nil, err
	}
	return additions, nil
}

func readURLs(r io.Reader, name string, take func(url string, e entry) error) error {
	f, err := openText(r, name)
	if err != nil {
		return err
	}
	entries := f.listEntries
	// Under a lone url header the rest is a list, where a comma belongs to the URL.
	if t, ok := findTable(f.head, []string{"url"}); f.isJSON() || ok && len(t.columns) > 1 {
		if entries, err = f.entries("url"); err != nil {
			return err
		}
	}
	for line, e := range entries {
		url, err := ParseURL(e["url"])
		if err == nil {
			err = take(url, e)
		}
		if err != nil {
			f.fault(line, err)
		}
	}
	return f.err()
}

// listEntries reads one URL a line. A header, and a title above a header, are passed over.
func (f *textFile) listEntries(yield func(int, entry) bool) {
	t, _ := findTable(f.head, []string{"url"})
	for n, line := range f.lines {
		words := strings.Fields(line)
		if i := slices.IndexFunc(words, func(w string) bool { return w[0] == '#' }); i >= 0 {
			words = words[:i]
		}
		url := strings.Trim(strings.TrimRight(strings.Join(words, " "), ",; "), `"'<>`)
		if url == "" || isListHeader(url) || n < t.line && !strings.Contains(url, "://") {
			continue
		}
		for _, url := range extract.SplitSeeds(url) {
			switch {
			case IsBareWord(url) && strings.ContainsAny(line, ",;\t|"):
				f.fault(n, errors.New("if this is the header of a table, call the column of addresses url"))
			case strings.Contains(url, " "):
				f.fault(n, errors.New("this is not one URL; write one a line, with %20 for a space, and start a title with #"))
			case !yield(n, entry{"url": url}):
				return
			}
		}
	}
}

// urlColumns are what other programs call a column of URLs, the plainest first.
var urlColumns = []string{"urls", "uri", "link", "links", "href", "loc", "address", "seed", "seeds", "website", "site", "sites"}

func isListHeader(line string) bool {
	return columnName(line) == "url" || slices.Contains(urlColumns, columnName(line))
}

// IsBareWord tells text that is a stray cell or argument far more often than a host.
func IsBareWord(typed string) bool {
	return !strings.ContainsAny(typed, ".:") && !strings.HasPrefix(typed, "localhost")
}

// ParseURL reads a URL as users type it, and refuses a bare word.
func ParseURL(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return "", errors.New("the url is missing")
	}
	if IsBareWord(typed) {
		return "", fmt.Errorf("%s is not a URL such as https://example.org/page", quote(typed))
	}
	return extract.ParseSeed(typed)
}

func parseVerdict(e entry) (v Verdict, err error) {
	v.Label = strings.TrimSpace(e["label"])
	var scored bool
	if v.Score, scored, err = parseProbability(e, "score"); err != nil {
		return v, err
	}
	if scores := e["scores"]; scores != "" && json.Unmarshal([]byte(scores), &v.Scores) != nil {
		return v, fmt.Errorf(`the scores %s are not a JSON object such as {"course":0.9}`, quote(scores))
	}
	if !scored {
		v.Score = float32(v.Scores[v.Label])
	}
	v.Relevance, v.Rated, err = parseProbability(e, "relevance")
	return v, err
}

// parseProbability reads a cell that may be empty. A comma can only be a decimal one, since no probability has thousands.
func parseProbability(e entry, column string) (probability float32, given bool, err error) {
	typed := strings.TrimSpace(e[column])
	if typed == "" {
		return 0, false, nil
	}
	number, percent := strings.CutSuffix(typed, "%")
	p, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(number), ",", ".", 1), 64)
	if percent {
		p /= 100
	}
	if valid := err == nil && p >= 0 && p <= 1; !valid {
		return 0, false, fmt.Errorf("the %s %s is not a number from 0 to 1", column, quote(typed))
	}
	return float32(p), true, nil
}
