package extract

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Uses is a set of the uses of a page that its site can reserve.
type Uses uint8

// The uses, as Content Signals defines them.
const (
	AITrain Uses = 1 << iota // to train or fine-tune a model
	AIInput                  // to give to a model when it answers, as in retrieval
	Search                   // to index, and show as links with excerpts

	// Mining is what a reservation of text and data mining covers. TDMRep leaves search engines to robots.txt.
	Mining = AITrain | AIInput
)

// useNames lists the uses, in the order of their bits.
func useNames() []string { return []string{"ai-train", "ai-input", "search"} }

// ParseUses reads names with commas between.
func ParseUses(list string) (uses Uses, err error) {
	for name := range strings.FieldsFuncSeq(strings.ToLower(list), func(c rune) bool { return c == ',' || c == ' ' }) {
		i := slices.Index(useNames(), name)
		if i < 0 {
			return 0, fmt.Errorf("there is no use %.40q; choose ai-train, ai-input or search", name)
		}
		uses |= 1 << i
	}
	return uses, nil
}

// Names lists the uses in the set.
func (u Uses) Names() (names []string) {
	for i, name := range useNames() {
		if u&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

func (u Uses) String() string { return strings.Join(u.Names(), ",") }

// MarshalText writes what ParseUses reads.
func (u Uses) MarshalText() ([]byte, error) { return []byte(u.String()), nil }

// UnmarshalText is ParseUses.
func (u *Uses) UnmarshalText(text []byte) (err error) {
	*u, err = ParseUses(string(text))
	return err
}

// categories are the labels of Content Signals and of the IETF's drafts of AI preferences, the broad ones first.
var categories = []struct {
	labels []string
	uses   Uses
}{
	{[]string{"all", "bots", "tdm"}, AITrain | AIInput | Search},
	{[]string{"ai-train", "train-ai", "train-genai"}, AITrain},
	{[]string{"ai-input", "ai-use", "ai-output"}, AIInput},
	{[]string{"search"}, Search},
}

// ReservedBy reads a Content-Signal such as "search=yes, ai-train=no", or a Content-Usage such as "train-ai=n".
// Of a label that repeats, the last counts. A narrow label overrules a broad one.
func ReservedBy(statement string) (reserved Uses) {
	answers := map[string]string{}
	for member := range strings.SplitSeq(strings.ToLower(statement), ",") {
		member, _, _ = strings.Cut(member, ";") // Parameters mean nothing yet.
		label, answer, _ := strings.Cut(member, "=")
		answers[strings.TrimSpace(label)] = strings.TrimSpace(answer)
	}
	for _, c := range categories {
		var allowed, refused Uses
		for _, label := range c.labels {
			switch answers[label] {
			case "y", "yes":
				allowed = c.uses
			case "n", "no":
				refused = c.uses
			}
		}
		reserved = reserved&^allowed | refused
	}
	return reserved
}

// Rights is what a page reserves in its own headers and tags.
type Rights struct {
	stated Uses
	mining string // its tdm-reservation: "1", "0", or empty
}

// Reserved gives the uses that the page reserves. Its site's tdmrep.json speaks for it unless it says otherwise.
func (r Rights) Reserved(siteReservesMining bool) Uses {
	if r.mining == "1" || r.mining == "" && siteReservesMining {
		return r.stated | Mining
	}
	return r.stated
}

func (r *Rights) readHeader(header http.Header) {
	for _, name := range []string{"Content-Signal", "Content-Usage"} {
		if lines := header[name]; lines != nil {
			r.stated |= ReservedBy(strings.Join(lines, ","))
		}
	}
	r.setMining(header.Get("Tdm-Reservation"))
}

// setMining lets a later word overrule an earlier one, as a meta tag does the header. Other values count as none.
func (r *Rights) setMining(value string) {
	if value = strings.TrimSpace(value); value == "0" || value == "1" {
		r.mining = value
	}
}
