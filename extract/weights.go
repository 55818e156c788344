package extract

// Weight is the squared length that the recipe gives a block: its share in the similarity of two pages.
func (r Rules) Weight(b Block) float64 {
	if r.Paper {
		return 1
	}
	return [NumBlocks]float64{
		BlockText: 3, BlockLead: 1, BlockTitle: 1, BlockInAnchors: 1, BlockInTitles: 1,
		BlockPath: 0.5, BlockShape: 0.5, BlockAnchors: 0.5, BlockTagPairs: 0.5, BlockClasses: 0.5, BlockTypes: 0.5,
		BlockInLinks: 0.3, BlockOutLinks: 0.3,
	}[b]
}
