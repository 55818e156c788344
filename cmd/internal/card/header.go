package card

import (
	"regexp"
	"slices"

	"github.com/forage/forage/cmd/internal/terminal"
)

// header is the YAML of a card, in the Hugging Face hub's own words.
type header struct {
	Name      string   `yaml:"pretty_name"`
	Languages []string `yaml:"language,omitempty"`
	License   string   `yaml:"license"`
	Size      []string `yaml:"size_categories"`
	Creators  []string `yaml:"language_creators"`
	Sources   []string `yaml:"source_datasets"`
	Tags      []string `yaml:"tags"`
}

func (c *Card) header() header {
	const maxName = 100
	h := header{
		Name: "Web pages", License: hubLicense(c.licenses), Size: []string{sizeCategory(c.rows())},
		Creators: []string{"found"}, Sources: []string{"original"}, Tags: []string{"web-crawl", "forage"},
	}
	if topic := c.view.Goal.Topic; topic != "" {
		h.Name = terminal.Fit("Web pages about "+topic, maxName)
	}
	// A language that under one page in a hundred is in is mostly a mistake of detection.
	h.Languages = slices.DeleteFunc(terminal.ByCount(c.languages), func(code string) bool { return code == "" || 100*c.languages[code] < c.Pages })
	return h
}

func sizeCategory(rows int) string {
	limit := 1000
	for _, name := range []string{"n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M"} {
		if rows < limit {
			return name
		}
		limit *= 10
	}
	return "100M<n<1B"
}

// currentDeed matches the present versions of the Creative Commons licences, all of which the hub has names for.
var currentDeed = regexp.MustCompile(`^https?://(?:www\.)?creativecommons\.org/(?:licenses/(by(?:-nc)?(?:-sa|-nd)?)/4\.0|publicdomain/zero/1\.0)`)

// hubLicense names a licence only if every page is under it.
func hubLicense(licenses map[string]int) string {
	names := map[string]bool{}
	for license := range licenses {
		switch match := currentDeed.FindStringSubmatch(license); {
		case license == "":
			names["unknown"] = true
		case match == nil:
			names["other"] = true
		case match[1] == "":
			names["cc0-1.0"] = true
		default:
			names["cc-"+match[1]+"-4.0"] = true
		}
	}
	if len(names) > 1 {
		return "other"
	}
	for name := range names {
		return name
	}
	return "unknown"
}
