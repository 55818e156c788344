package hydrate

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const script = `<script>$RC("B:0","S:0")</script>`

func TestPartsGoToTheirPlaces(t *testing.T) {
	waiting := func(id string) string { return `<!--$?--><template id="` + id + `"></template>Loading<!--/$-->` }
	for source, want := range map[string]string{
		`<main>` + waiting("B:0") + `</main><div hidden id="S:0"><div>a</div>b</div>c`:                               `<main><div>a</div>b</main>c`,
		waiting("B:0") + `.<div hidden id="S:0">a` + waiting("xB:1f") + `</div><div hidden id="xS:1f">b</div>`:       `ab.`,
		waiting("B:0") + `<div hidden id="S:0">a<template id="P:1"></template></div><div hidden id="S:1">b</div>`:    `ab<template id="P:1"></template>`,
		`<table>` + waiting("B:0") + `</table><table hidden><tbody id="S:0"><tr><td>a</tr></tbody></table>`:          `<table><tr><td>a</tr></table><table hidden></table>`,
		waiting("B:0") + `<div hidden id="menu">a</div>`:                                                             `<template id="B:0"></template>Loading<!--/$--><div hidden id="menu">a</div>`,
		`npm i <a href="/cdn-cgi/l/email-protection" class="__cf_email__" data-cfemail="013d4133">[protected]</a> x`: `npm i &lt;@2 x`,
	} {
		if got := strings.TrimPrefix(string(HTML([]byte(source+script))), "<!--$?-->"); got != want+script {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestAnyOrderOfPartsEndsAndStaysSmall(t *testing.T) {
	pieces := []string{
		"<!--$?-->", "<!--$-->", "<!--/$-->", `<template id="B:0">`, `<template id="P:1">`, "</template>", `<div id="S:0">`, `<div id="S:1">`,
		`<span id="S:2">`, `<template id="B:2">`, "<div>", "</div>", "</span>", `<span data-cfemail="0060">`, "text",
	}
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "") + script
		if got := HTML([]byte(source)); len(got) > 2*len(source) {
			t.Fatalf("%d bytes of %d", len(got), len(source))
		}
	})
}
