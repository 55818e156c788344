package corpus

import (
	"strings"
	"unicode"
)

// GuardCell puts an apostrophe before what a spreadsheet would run as a formula. A cell that already looks guarded
// gets one more, so that unguardCell can undo it exactly.
func GuardCell(cell string) string {
	if isFormula(cell) {
		return "'" + cell
	}
	return cell
}

func unguardCell(cell string) string {
	if isFormula(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

func isFormula(cell string) bool {
	cell = strings.TrimLeftFunc(cell, func(r rune) bool { return r == '\'' || unicode.IsSpace(r) })
	return strings.IndexAny(cell[:min(len(cell), 3)], "=+-@＝＋－＠") == 0
}
