package markup

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/forage/forage/extract"
)

const pageURL = "https://a.test/shop/page"

func pageOf(source string) *Page { return &Page{URL: pageURL, Source: []byte(source)} }

func linked(text string) string { return `<script type="application/ld+json">` + text + "</script>" }

// describe writes records as "Type name=text number:1 list=[a|b]", with "; " between them.
func describe(records []Record) string {
	var rows []string
	for _, r := range records {
		row := []string{r.Type}
		for _, f := range r.Fields {
			value := strings.Join(f.Values, "|")
			if f.IsList {
				value = "[" + value + "]"
			}
			row = append(row, f.Name+map[Kind]string{Text: "=", Number: ":", Boolean: "?"}[f.Kind]+value)
		}
		rows = append(rows, strings.Join(row, " "))
	}
	return strings.Join(rows, "; ")
}

func TestRecords(t *testing.T) {
	for name, c := range map[string]struct {
		kind, source, want string
		broken             int
	}{
		"a subtype, and references in three spellings": {"Product", linked(`{"@graph": [
			{"@id": "https://a.test/shop/page#o", "@type": "Offer", "price": "1.299,50 €", "availability": "http://schema.org/InStock", "seller": "#s"},
			{"@type": "schema:Car", "name": "Van &amp;amp; <b>trailer</b>", "offers": {"@id": "#o"}, "url": "/van?a=1&copy=2"}]}`) +
			linked(`{"@id": "#s", "@type": "Store", "name": "Kim's"}`),
			"Car name=Van & trailer offers.price:1299.5 offers.availability=InStock offers.seller.name=Kim's item_url=https://a.test/van?a=1&copy=2", 0},
		"parts under one id": {"Product", linked(`[{"@id": "#p", "@type": "Product", "name": "Hive"}, {"@id": "#p", "sku": "007"},
			{"@id": "#p", "@type": "Product", "name": "Smoker"}]`), "Product name=Hive sku=007; Product name=Smoker", 0},
		"lists of items run in step": {"Product", linked(`{"@type": "Product", "offers": [{"price": 5, "sku": "a"}, {"sku": "b"}, {"price": 7}]}`),
			"Product offers.price:[5||7] offers.sku=[a|b|]", 0},
		"steps in sections": {"HowTo", linked(`{"@type": "Recipe", "ingredients": ["salt", "salt"], "keywords": "a, b", "image": {"url": "/i.jpg"}, "author": "Kim",
			"recipeInstructions": [{"@type": "HowToSection", "name": "Dough", "itemListElement": [{"text": "Mix."}, {"name": "Rest."}]}, "Bake."]}`),
			"Recipe recipeIngredient=[salt|salt] keywords=[a|b] image=[https://a.test/i.jpg] author=Kim author.name=Kim recipeInstructions=[Mix.|Rest.|Bake.]", 0},
		"steps in one text": {"HowTo", linked(`{"@type": "HowTo", "step": "&lt;ol&gt;&lt;li&gt;Keep a &lt; b.&lt;/li&gt;", "supply": "<p>Wax<p>List<T>", "isFamilyFriendly": "True"}`),
			"HowTo step=[Keep a < b.] supply=[Wax|List<T>] isFamilyFriendly?true", 0},
		"nested items": {"Event", linked(`{"@type": "ItemList", "itemListElement": [{"item": {"@type": "MusicEvent", "name": {"@value": "A"}, "startDate": "May 1, 2027"}},
			{"item": {"@type": "Event", "name": "A", "startDate": "2027-05-02"}}]}`),
			"MusicEvent name=A startDate=2027-05-01; Event name=A startDate=2027-05-02", 0},
		"a circle": {"Person", linked(`[{"@id": "#a", "@type": "Person", "name": "A", "knows": {"@id": "#b"}}, {"@id": "#b", "name": "B", "knows": {"@id": "#a"}}]`),
			"Person name=A knows.name=B", 0},
		"slips that can be mended": {"Product", linked("<!-- {'@type': 'product', // a comment\n name: \"A 9\" pan, \"red\" lid\", \"color\": \"a\nb\\d\" \"sku\": , \"mpn\": [1,,],}; -->"),
			"Product name=A 9\" pan, \"red\" lid color=a\nb\\d mpn=1", 0},
		"escaped as a whole": {"Product", linked(`{&quot;@type&quot;:&quot;Product&quot;,&quot;name&quot;:&quot;A&quot;}`), "Product name=A", 0},
		"a broken item among whole ones": {"Product", linked(`{"@graph": [{"@type": "Product", "name": "A"}, {"@type": "Product", "name": oops no},
			{"@type": "Product", "name": "C"}, {"@type": "Product", "name": "cut o`) + linked("undefined"), "Product name=A; Product name=C", 3},
		"names that are no plain words": {"Product", linked(`{"@type": "Product", "=cmd()": "x", "a b": "x", "NAME": "A", "shelf_no": "4"}`), "Product name=A shelf_no=4", 0},
		"microdata": {"Event", `<div itemscope itemtype="http://schema.org/Event" itemref="when self" id=self><a itemprop=name href=/x>Honey
			show</a><a itemprop=url href=show>more</a><div itemprop=location itemscope><meta itemprop=name content=Hall></div>
			<b itemprop=organizer itemscope itemtype=http://schema.org/Person>Kim</b></div><time id=when itemprop=startDate datetime=2027-09-04>soon</time>`,
			"Event name=Honey show item_url=https://a.test/shop/show location.name=Hall organizer=Kim organizer.name=Kim startDate=2027-09-04", 0},
		"microdata that ends too soon": {"Recipe", `<div itemscope itemtype=http://schema.org/Recipe><h1 itemprop=name>Mead</h1></div>
			<ul itemprop=recipeIngredient><li>honey<li>water</ul><a itemprop=url href=/>home</a>`, "Recipe name=Mead recipeIngredient=[honey|water]", 0},
		"RDFa": {"Book", `<body prefix="s: https://schema.org/"><div vocab="https://schema.org/" typeof="Book"><meta property=og:title content=No><i property=s:name>Bees</i>
			<p property=author typeof=Person><b property=name>Kim</b></p><b property=numberOfPages>1,200</b></div><p typeof=bibo:Book><b property=name>No</b>`,
			"Book name=Bees author.name=Kim numberOfPages:1200", 0},
		"one item in two syntaxes": {"Product", linked(`{"@type": "Product", "name": "Hive", "color": "red"}`) +
			`<p itemscope itemtype=https://schema.org/Product><b itemprop=name>hive</b><b itemprop=color>Red!</b><b itemprop=sku>7</b>`, "Product name=Hive color=red sku=7", 0},
	} {
		records, broken := pageOf(c.source).Records(c.kind)
		if got := describe(records); got != c.want || broken != c.broken {
			t.Errorf("%s:\n got %s (%d broken)\nwant %s (%d broken)", name, got, broken, c.want, c.broken)
		}
	}
}

func TestHugeGraphsAreBounded(t *testing.T) {
	var known, web []string
	for i := range 100 {
		known = append(known, fmt.Sprintf(`{"@id": "#%d"}`, i))
	}
	for i := range known {
		web = append(web, fmt.Sprintf(`{"@id": "#%d", "@type": "Person", "name": "P%d", "knows": [%s]}`, i, i, strings.Join(known, ",")))
	}
	for name, source := range map[string]string{
		"everyone knows everyone": linked("[" + strings.Join(web, ",") + "]"),
		"deep":                    linked(strings.Repeat(`{"@type": "Person", "knows": `, 100_000)),
		"many":                    linked(strings.Repeat(`{"@type": "Person", "name": "A"}`, maxItems+1)),
		"nested texts":            "<div itemtype=Person>" + strings.Repeat("<div itemprop=award>", 400) + strings.Repeat("word ", 100_000),
	} {
		records, broken := pageOf(source).Records("Person")
		size := len(describe(records))
		if broken == 0 || size > int(pageBudget) {
			t.Errorf("%s gave %d bytes, and counted %d items as lost", name, size, broken)
		}
	}
}

func TestValidJSONIsReadAsTheStandardHasIt(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab \"'\\/:,{}[]<&é😀\n")))
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(text, rapid.SliceOfN(text, 1, 3)).Draw(t, "object")
		source, _ := json.MarshalIndent(want, "", " ")
		if rapid.Bool().Draw(t, "compact") {
			source, _ = json.Marshal(want)
		}
		values := readJSON([]byte(strings.ReplaceAll(string(source), "😀", `\ud83d\ude00`)))
		got := map[string][]string{}
		for _, m := range values[0].members {
			for _, element := range m.members {
				got[m.name] = append(got[m.name], element.text)
			}
		}
		if len(values) != 1 || values[0].isBroken || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s gave %q", source, got)
		}
	})
}

func TestAnyMarkupGivesWellFormedRecords(t *testing.T) {
	pieces := []string{"{", "}", "[", "]", ",", ":", `"`, `\`, `"@type":"Product",`, `"@id":"#a"`, `"offers":`, `"price":"1,5"`, `"step":`, `"image":`, `"x"`, "7",
		`<script type=application/ld+json>`, "</script>", "<p itemscope itemtype=Product itemref=a>", "<b id=a itemprop=offers itemscope itemref=a>", "<i itemprop=price>", "</b>"}
	rapid.Check(t, func(t *rapid.T) {
		p := pageOf(`<script type=application/ld+json>{"@type":"Product",` + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), ""))
		records, _ := p.Records("Thing")
		for _, r := range records {
			for _, f := range r.Fields {
				if len(f.Values) == 0 || !f.IsList && (len(f.Values) > 1 || f.Values[0] == "") || r.Field(f.Name).Values[0] != f.Values[0] {
					t.Fatalf("field %+v of %s", f, describe(records))
				}
			}
		}
		p.Metadata()
		p.Passages()
	})
}

func TestParseType(t *testing.T) {
	for typed, want := range map[string]string{"recipe": "Recipe", "https://schema.org/JobPosting": "JobPosting", "local business": "LocalBusiness"} {
		if got, err := ParseType(typed); got != want {
			t.Errorf("%s gave %q, %v", typed, got, err)
		}
	}
	for typed, nearest := range map[string]string{"Recipie": "Recipe", "products": "Product", "job": "JobPosting"} {
		if _, err := ParseType(typed); err == nil || !strings.HasSuffix(err.Error(), " "+nearest) {
			t.Errorf("%s gave %v", typed, err)
		}
	}
}

func TestTypesAreThoseOfTheSubject(t *testing.T) {
	const frame = `{"@type": "WebSite", "name": "A"}, {"@type": "Organization", "name": "B"}`
	got := pageOf(linked(`[` + frame + `, {"@type": "WebPage", "mainEntity": {"@type": "Recipe", "nutrition": {"@type": "NutritionInformation", "calories": 1}}}]`)).Types()
	if !slices.Equal(got, []string{"Recipe"}) {
		t.Errorf("got %v", got)
	}
}

func TestLicense(t *testing.T) {
	const deed = "https://creativecommons.org/licenses/by/4.0/"
	for source, want := range map[string]string{
		`<link rel="License" href="../terms">`:                             "https://a.test/terms",
		linked(`{"@type": "Dataset", "license": {"url": "` + deed + `"}}`): deed,
		`<meta name=DCTERMS.license content=MIT>`:                          "MIT",
		`<footer><a href="` + deed + `">CC</a>`:                            deed,
		`<p>Photo by Kim, <a href="` + deed + `">CC</a>`:                   "",
		linked(`{"@type": "ImageObject", "license": "`+deed+`"}`) + `<p>A`: "",
	} {
		if got := pageOf(source).License(extract.Parse(pageURL, nil, []byte(source))); got != want {
			t.Errorf("%s gave %q", source, got)
		}
	}
}

func TestSelectors(t *testing.T) {
	p := pageOf(`<meta name=sku content=7><p data-size=L> a <b>b</b><script>no</script><p><p>c<img src=i.jpg><a href="mailto:k@a.test">k</a>`)
	p.Whole = true
	for written, want := range map[string]string{
		"p": "a b|ck", "p@data-size": "L", "img @ SRC": "https://a.test/shop/i.jpg", "meta[name=sku]@content": "7", `a[href$="@a.test"]`: "k", "table": "",
	} {
		s, err := ParseValueSelector(written)
		if got := strings.Join(p.Values(s), "|"); got != want || err != nil {
			t.Errorf("%s gave %q, %v", written, got, err)
		}
	}
	for _, written := range []string{"", "p[", "//div", "p::text", "@src"} {
		if _, err := ParseValueSelector(written); err == nil {
			t.Errorf("%q was accepted", written)
		}
	}
}
