package scope

import (
	"fmt"
	"slices"
	"strings"

	"github.com/forage/forage/store"
)

// The limits past which a URL alone shows that it is a trap. Each is well above what honest sites use.
const (
	maxPathParts   = 24
	maxPathRepeats = 3 // of the same parts, back to back
	maxParameters  = 20
	maxSameName    = 4 // values for one query parameter
)

func growing(a address) (store.Reason, bool) {
	if detail := growingPath(a.path); detail != "" {
		return store.Reason{Kind: "growing path", Detail: detail}, true
	}
	if detail := growingQuery(a.query); detail != "" {
		return store.Reason{Kind: "growing query", Detail: detail}, true
	}
	return store.Reason{}, false
}

func growingPath(path string) string {
	if strings.Count(path, "/") <= maxPathRepeats {
		return ""
	}
	parts := strings.Split(path[1:], "/")
	if len(parts) > maxPathParts {
		return fmt.Sprintf("its path has over %d parts", maxPathParts)
	}
	for period := 1; period*(maxPathRepeats+1) <= len(parts); period++ {
		run := 0 // parts in a row that equal the one a period before
		for i := period; i < len(parts); i++ {
			if run++; parts[i] != parts[i-period] {
				run = 0
			}
			// Numbers repeat honestly, as in /1/1/1/1 for the first verse of the first book.
			if repeated := parts[i+1-period : i+1]; run >= period*maxPathRepeats && !allNumbers(repeated) {
				return fmt.Sprintf("its path repeats %q over %d times", strings.Join(repeated, "/"), maxPathRepeats)
			}
		}
	}
	return ""
}

func allNumbers(parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !isNumber(part) })
}

func isNumber(part string) bool { return part != "" && strings.Trim(part, "0123456789") == "" }

func growingQuery(query string) string {
	if strings.Contains(query, "%252525") {
		return "its query holds URLs nested inside one another"
	}
	if strings.Count(query, "&") < maxSameName {
		return ""
	}
	names := parameterNames(query)
	if len(names) > maxParameters {
		return fmt.Sprintf("its query has over %d parameters", maxParameters)
	}
	for i := maxSameName; i < len(names); i++ {
		if names[i] == names[i-maxSameName] {
			return fmt.Sprintf("its query sets %q over %d times", names[i], maxSameName)
		}
	}
	return ""
}

// parameterNames gives a query's names, sorted, with repeats.
func parameterNames(query string) []string {
	var names []string
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, _, _ := strings.Cut(parameter, "=")
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}
