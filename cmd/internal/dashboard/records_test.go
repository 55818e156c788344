package dashboard

import (
	"net/http"
	"strings"
	"testing"
)

func TestRecordsCanBeDownloaded(t *testing.T) {
	crawl := smallCrawl()
	for path, want := range map[string]string{
		"markup":                           `"types":{}`,
		"export?format=csv&records=recipe": "url,type,reserved\n",
		"export?records=Recipie":           "the nearest is Recipe",
	} {
		if got := call(crawl, http.MethodGet, "/"+token+"/api/"+path, "").Body.String(); !strings.Contains(got, want) {
			t.Errorf("%s gave %q", path, got)
		}
	}
}
