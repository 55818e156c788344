package markup

import "testing"

func TestMetadata(t *testing.T) {
	for source, want := range map[string]Metadata{
		`<p>By Kim, 1 May 2024 <time datetime=2024-05-01>`: {},
		`<meta name=Author content="Kim &amp; Lee"><meta property=article:published_time content="2024-05-01 08:00:00+0200"><meta property=og:description content=" A  visit">`: {"2024-05-01T08:00:00+02:00", "Kim & Lee", "A visit"},
		`<meta name=citation_author content="Kim, A"><meta name=citation_author content="Lee, B"><meta name=citation_date content=2024/5>`:                                      {"2024-05", "Kim, A; Lee, B", ""},
		`<meta name=date content=01/05/2024><meta property=article:author content=https://a.test/kim>`:                                                                          {},
		`<time itemprop=datePublished datetime="May 1, 2024">`:                                                                                                                  {Published: "2024-05-01"},
		linked(`{"@graph": [{"@type": "WebPage", "datePublished": "2020-01-01"}, {"@type": "Person", "@id": "#kim", "name": "Kim"},
			{"@type": ["NewsArticle"], "datePublished": "2024-05-01T08:00:00.5Z", "author": [{"@id": "#kim"}, "Lee"]}]}`): {"2024-05-01T08:00:00Z", "Kim; Lee", ""},
		linked("//<![CDATA[\n[{\"@type\": \"Product\", \"description\": \"A\nhive\", \"review\": {\"author\": \"Lee\"}}]\n//]]>"):             {Description: "A hive"},
		`<article><h1>A</h1><p>By Kim, <time datetime=2024-05-01></time></article><article><time pubdate datetime=2020-01-01>`:                {Published: "2024-05-01"},
		`<article><time class=published datetime=2024-05-01></time></article><article><time pubdate datetime=2020-01-01>`:                     {},
		`<article><h1>A</h1><p>The swarm that left the orchard on <time datetime=2024-05-01></time> came back.`:                               {},
		`<ol class=comment-list><li><time pubdate datetime=2025-02-02></time></ol>`:                                                           {},
		`<p itemscope itemtype=https://schema.org/Comment><meta itemprop=datePublished content=2025-02-02><meta itemprop=author content=Lee>`: {},
		linked(`{"author": `) + `<meta name=author content=Kim>`:                                                                              {Author: "Kim"},
	} {
		if got := pageOf(source).Metadata(); got != want {
			t.Errorf("%s\ngave %q, want %q", source, got, want)
		}
	}
}
