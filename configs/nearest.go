package configs

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/forage/forage/extract"
)

// Nearest gives the flag that a mistyped name most likely meant, or "".
func Nearest(typed string, flags *pflag.FlagSet) string {
	nearest, least := "", min(len(typed)/3, 3)+1
	flags.VisitAll(func(flag *pflag.Flag) {
		if len(typed) > 2*len(flag.Name) {
			return
		}
		edits := extract.EditDistance(strings.ToLower(typed), flag.Name)
		if len(typed) > 3 && strings.Contains(flag.Name, typed) {
			edits = min(edits, 1)
		}
		if edits < least {
			nearest, least = flag.Name, edits
		}
	})
	return nearest
}
