package vectors

func (t *Table) Tokens(text string) []int { return t.words.Tokens(text) }

func (t *Table) Row(token int) Vector {
	row := make(Vector, t.Dim())
	t.tokens.read(row, token)
	return row
}

func (t *Table) Compute(word string) Vector { return t.compute(word) }
