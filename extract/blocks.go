package extract

// The blocks. Those made from in-links come last, so that they can be joined to stored terms.
const (
	BlockText    Block = iota
	BlockLead          // the first words of the text
	BlockTitle         // the title and the headings
	BlockName          // the title alone
	BlockAnchors       // of the links on the page
	BlockURL           // the whole URL; the rich recipe has the next two in its place
	BlockPath          // the words of the path and the query
	BlockShape         // the path's depth and last part
	BlockTagPairs
	BlockClasses
	BlockTypes
	BlockLayout // how much text, how many links and the like
	BlockOutLinks
	BlockOutPlaces  // where the links lead, seen from the page's own folder
	BlockInLinks    // the URLs of the pages that link here
	BlockInAnchors  // the anchors of their links
	BlockInTitles   // their titles
	BlockInPlaces   // where they stand, seen from the page's own folder
	BlockInContexts // their titles' words, by where they stand

	NumBlocks = iota
)

// Component is one of the six parts of a page's tensor.
type Component uint8

// The components.
const (
	ComponentURL Component = iota
	ComponentAnchor
	ComponentTitle
	ComponentText
	ComponentInLinks
	ComponentOutLinks

	NumComponents = iota
)

func (c Component) String() string {
	return [NumComponents]string{"url", "anchor", "title", "text", "in_links", "out_links"}[c]
}

// Component is the component that the block belongs to.
func (b Block) Component() Component { return blocks[b].component }

func (b Block) String() string { return blocks[b].name }

// IsProse reports whether the block holds words that the page itself shows.
func (b Block) IsProse() bool { return b <= BlockAnchors }

// Weight is the squared length that the recipe gives a block: its share in the similarity of two pages.
func (r Rules) Weight(b Block) float64 {
	if r.Paper {
		return 1
	}
	return blocks[b].weight
}

var blocks = [NumBlocks]struct {
	name      string
	component Component
	weight    float64 // Models do not store it, so a change needs a new rulesVersion.
}{
	BlockText:       {"text", ComponentText, 2},
	BlockLead:       {"first words", ComponentText, 1.3},
	BlockTitle:      {"title", ComponentTitle, 0.5},
	BlockName:       {"title alone", ComponentTitle, 0.7},
	BlockAnchors:    {"anchors", ComponentAnchor, 0.5},
	BlockURL:        {"URL", ComponentURL, 0},
	BlockPath:       {"path", ComponentURL, 0.7},
	BlockShape:      {"path shape", ComponentURL, 0.8},
	BlockTagPairs:   {"tag pairs", ComponentText, 0.25},
	BlockClasses:    {"class names", ComponentText, 0.3},
	BlockTypes:      {"schema types", ComponentText, 0.25},
	BlockLayout:     {"layout", ComponentText, 0.5},
	BlockOutLinks:   {"out-link URLs", ComponentOutLinks, 0.5},
	BlockOutPlaces:  {"out-link places", ComponentOutLinks, 0.25},
	BlockInLinks:    {"in-link URLs", ComponentInLinks, 0.4},
	BlockInAnchors:  {"in-link anchors", ComponentInLinks, 1},
	BlockInTitles:   {"in-link titles", ComponentInLinks, 1},
	BlockInPlaces:   {"in-link places", ComponentInLinks, 0.5},
	BlockInContexts: {"in-link contexts", ComponentInLinks, 0.5},
}
