package tokenizer

import "encoding/json"

// postProcessor says which special tokens stand around a text.
type postProcessor struct {
	Processors []postProcessor `json:"processors"` // of a Sequence

	// BertProcessing and RobertaProcessing give each as its text and its number.
	Opening [2]json.RawMessage `json:"cls"`
	Closing [2]json.RawMessage `json:"sep"`

	// TemplateProcessing
	Single []struct {
		SpecialToken *struct{ ID string }
	} `json:"single"`
	Special map[string]struct{ IDs []int } `json:"special_tokens"`
}

func (p *postProcessor) marks() (opening, closing []int) {
	for _, inner := range p.Processors {
		before, after := inner.marks()
		opening, closing = append(before, opening...), append(closing, after...)
	}
	var first, last int
	if json.Unmarshal(p.Opening[1], &first) == nil && json.Unmarshal(p.Closing[1], &last) == nil {
		return []int{first}, []int{last}
	}
	side := &opening
	for _, piece := range p.Single {
		if piece.SpecialToken == nil {
			side = &closing
			continue
		}
		*side = append(*side, p.Special[piece.SpecialToken.ID].IDs...)
	}
	return opening, closing
}

// Marks returns the special tokens that a transformer expects before and after a text. They are shared.
func (t *Tokenizer) Marks() (opening, closing []int) { return t.opening, t.closing }
