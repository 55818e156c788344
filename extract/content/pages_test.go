package content

import "testing"

func TestWhatTodaysPagesShow(t *testing.T) {
	text := "<div><h1>Hives</h1>" + paragraphs("lids", 3) + "</div>"
	for _, c := range []struct{ source, want, unwanted string }{
		{`<div><p>Wir verwenden Cookies, um diese Seite zu verbessern und zu messen.</p><button>Akzeptieren</button></div>` + text, "lids", "Cookies"},
		{`<section aria-label="Cookies"><p>Usiamo i cookie per capire come viene usato il sito.</p></section>` + text, "lids", "cookie"},
		{text + `<div><p>Our honey cookies are baked on Fridays, and sold at the gate.</p><button>Buy</button></div>`, "honey cookies", "Buy"},
		{`<table><tr><th>Plan<th>Lid<tr><td>A<td><i class="tick"><span class="sr-only">Yes</span></i><tr><td>B<td><svg aria-label="No"></svg></table>`, "| A | Yes |\n| B | No |", "tick"},
		{`<table><tr><th>Plan<th>Lid<tr><td>A<td>12<span class="sr-only">euros</span></table>`, "| A | 12 |", "euros"},
		{`<pre><span class="line">a</span><span class="line"></span><span class="line">b</span>` + "\n" + `<span class="line">c</span></pre>`, "a\n\nb\nc", "ab"},
		{`<main><h1>Hives</h1><template id="P:0"></template></main><div hidden id="S:0">` + paragraphs("lids", 3) + `</div><script>$RC()</script>`, "lids", "$RC"},
		{`<main class="forage-converted"><p>or</p><h1>Hives</h1><p>or</p><nav>Page 1</nav></main>`, "or\n\n# Hives\n\nor", "Page"},
	} {
		checkText(t, alone.Find(pageURL, []byte(c.source), Markdown).String(), []string{c.want}, []string{c.unwanted})
	}
}
