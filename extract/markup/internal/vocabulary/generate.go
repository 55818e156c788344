//go:build ignore

// This program writes vocabulary.txt from dist/schema.d.ts of the npm package schema-dts:
//
//	go run generate.go < schema.d.ts > vocabulary.txt
package main

import (
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	union    = regexp.MustCompile(`(?m)^export type ([A-Z_]\w*) = (.*Leaf.*);$`)
	property = regexp.MustCompile(`(?m)^    "([a-z]\w*)"\?: SchemaValue<(.*), "\w+">;$`)
)

func main() {
	source, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	subtypes := map[string][]string{}
	for _, match := range union.FindAllStringSubmatch(string(source), -1) {
		subtypes[match[1]] = strings.Split(match[2], " | ")
	}
	parents := map[string][]string{"Thing": nil}
	for queue := []string{"Thing"}; len(queue) > 0; queue = queue[1:] {
		for _, subtype := range subtypes[queue[0]] {
			if subtypes[subtype] != nil && !slices.Contains(parents[subtype], queue[0]) {
				parents[subtype] = append(parents[subtype], queue[0])
				queue = append(queue, subtype)
			}
		}
	}
	// Old blogs mark their comments with these retired types, and nobody who asks for events means them.
	parents["UserInteraction"] = []string{"Thing"}
	ranges := map[string]string{}
	for _, match := range property.FindAllStringSubmatch(string(source), -1) {
		ranges[match[1]] = rangeOf(strings.Split(match[2], " | "))
	}

	fmt.Println("# The types of schema.org with their parents, and its properties with what they hold. Made by generate.go.")
	fmt.Println("# The vocabulary is the work of the Schema.org Community Group, under CC BY-SA 3.0: https://schema.org/docs/terms.html")
	for _, name := range slices.Sorted(maps.Keys(parents)) {
		line := strings.Join(append([]string{name}, parents[name]...), " ")
		fmt.Println(strings.ReplaceAll(line, "_", "")) // TypeScript spells 3DModel as _3DModel.
	}
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		fmt.Println(name, ranges[name])
	}
}

func rangeOf(types []string) string {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(types, name) })
	}
	switch {
	case has("Text"):
		return "text"
	case has("Number", "Integer", "Float"):
		return "number"
	case has("Boolean"):
		return "boolean"
	case has("Date", "DateTime"):
		return "date"
	case has("URL", "ImageObject"):
		return "url"
	case has("Person", "Organization", "Place", "Brand"):
		return "named"
	}
	return "text"
}
