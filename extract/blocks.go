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

var blocks = [NumBlocks]struct {
	name      string
	component Component
}{
	BlockText:       {"text", ComponentText},
	BlockLead:       {"first words", ComponentText},
	BlockTitle:      {"title", ComponentTitle},
	BlockName:       {"title alone", ComponentTitle},
	BlockAnchors:    {"anchors", ComponentAnchor},
	BlockURL:        {"URL", ComponentURL},
	BlockPath:       {"path", ComponentURL},
	BlockShape:      {"path shape", ComponentURL},
	BlockTagPairs:   {"tag pairs", ComponentText},
	BlockClasses:    {"class names", ComponentText},
	BlockTypes:      {"schema types", ComponentText},
	BlockLayout:     {"layout", ComponentText},
	BlockOutLinks:   {"out-link URLs", ComponentOutLinks},
	BlockOutPlaces:  {"out-link places", ComponentOutLinks},
	BlockInLinks:    {"in-link URLs", ComponentInLinks},
	BlockInAnchors:  {"in-link anchors", ComponentInLinks},
	BlockInTitles:   {"in-link titles", ComponentInLinks},
	BlockInPlaces:   {"in-link places", ComponentInLinks},
	BlockInContexts: {"in-link contexts", ComponentInLinks},
}
