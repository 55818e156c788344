package extract

// Weight is the squared length that the recipe gives a block: its share in the similarity of two pages.
// Models do not store these, so a change here needs a new rulesVersion.
func (r Rules) Weight(b Block) float64 {
	if r.Paper {
		return 1
	}
	return [NumBlocks]float64{
		BlockText: 2, BlockLead: 1.3, BlockTitle: 0.5, BlockName: 0.7, BlockAnchors: 0.5,
		BlockPath: 0.7, BlockShape: 0.8,
		BlockTagPairs: 0.25, BlockClasses: 0.3, BlockTypes: 0.25, BlockLayout: 0.5,
		BlockOutLinks: 0.5, BlockOutPlaces: 0.25,
		BlockInLinks: 0.4, BlockInAnchors: 1, BlockInTitles: 1, BlockInPlaces: 0.5, BlockInContexts: 0.5,
	}[b]
}

// IsProse reports whether the block holds words that the page itself shows.
func (b Block) IsProse() bool { return b <= BlockAnchors }
