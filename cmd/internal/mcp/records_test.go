package mcp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestRecordsComeAPieceAtATime(t *testing.T) {
	const products = 5
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<title>Hive</title><p>The hive at %s<script type=application/ld+json>{"@type": "Product", "name": %[1]q, "offers": {"price": 5}, "description": %q}</script>`,
			r.URL.Path, strings.Repeat("Cedar. ", defaultPiece/10))
	}))
	defer web.Close()
	var seeds []string
	for i := range products {
		seeds = append(seeds, fmt.Sprint(web.URL, "/", i))
	}
	a := connect(t, t.TempDir(), true)
	call[started](a, "start_crawl", args{"crawl": "shop", "seeds": seeds})
	a.finish("shop")

	prices, calls := map[any]any{}, 0
	for cursor := 0; calls == 0 || cursor != 0; calls++ {
		got := call[records](a, "list_records", args{"crawl": "shop", "type": "product", "cursor": cursor})
		for _, record := range got.Records {
			prices[record["name"]] = record["offers.price"]
		}
		cursor = got.NextCursor
	}
	if len(prices) != products || prices["/0"] != 5.0 || calls != 3 {
		t.Errorf("%d calls gave %v", calls, prices)
	}
	if got := call[records](a, "list_records", args{"crawl": "shop", "type": "Event"}); len(got.Records) > 0 || got.OtherTypes["Product"] != products {
		t.Errorf("events: %+v", got)
	}
	a.refused("list_records", args{"crawl": "shop", "type": "Prodcut"}, "Product")
	a.refused("list_records", args{"crawl": "shop", "type": "Product", "fields": []string{"components"}}, "components")
}
