package crawler_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract/pdftest"
	"github.com/forage/forage/extract/readers"
	"github.com/forage/forage/store"
)

const day = 24 * time.Hour

func html(body string) reply { return typedAs("text/html", []byte(body)) }

func paths(n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprint("/", i))
	}
	return all
}

var refresh = crawler.Options{Goal: everything, Refresh: true}

func TestAnOutageDestroysNothing(t *testing.T) {
	personal := func(w http.ResponseWriter, r *http.Request) error {
		return html("<title>Parked</title><p>"+r.URL.Path+" is not here. "+filler("a")+filler("b")+filler("c"))(w, r)
	}
	for name, outage := range map[string]reply{
		"a notice":              html("<title>Maintenance</title><p>We will be back shortly."),
		"a notice with noindex": html(`<meta name=robots content=noindex><title>Page</title><p>We will be back shortly.`),
		"one long page":         personal,
		"an empty page":         html(""),
		"404":                   status(404),
		"410":                   status(410),
		"a soft 404":            softNotFound,
		"a redirect":            moved("http://elsewhere.test/"),
		"a file":                status(200, "Content-Type", "image/png"),
	} {
		for _, homeWorks := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", homeWorks), func(t *testing.T) {
				r := routes{"a.test/": page(paths(12)...), "a.test/*": page()}
				onWeb(t, r, func(w *web) {
					w.crawl(crawler.Options{Goal: everything}, "a.test/")
					stored := w.stored("a.test/3")
					r["a.test/*"] = outage
					if !homeWorks {
						r["a.test/"] = outage
					}
					for range 4 {
						time.Sleep(day)
						result := w.crawl(refresh, "a.test/")
						if len(result.Revisits.Outages) != 1 || result.Totals.Pages != 13 || w.stored("a.test/3") != stored {
							t.Fatalf("the pass gave %+v, and left %+v", result, w.stored("a.test/3"))
						}
						if reached := result.Revisits.Reached > 0; reached != homeWorks {
							t.Errorf("it reached %d pages", result.Revisits.Reached)
						}
					}
					time.Sleep(3 * day)
					w.crawl(refresh, "a.test/")
					if w.stored("a.test/3").ChangedAt.Equal(stored.ChangedAt) {
						t.Error("what has lasted for a week was not accepted")
					}
				})
			})
		}
	}
}

func TestAFailingSiteKeepsItsQueueUntilItIsBackOrAccepted(t *testing.T) {
	for _, accepted := range []bool{false, true} {
		r := routes{"a.test/": page(paths(12)...), "a.test/*": page()}
		onWeb(t, r, func(w *web) {
			w.crawl(crawler.Options{Goal: everything, MaxPages: 8}, "a.test/")
			time.Sleep(day)
			r["a.test/*"] = status(404)
			w.expectStop(w.crawl(refresh, "a.test/"), crawler.StopHostsFailing, 8)

			options, pages, gone := refresh, 13, 0
			if accepted {
				options.Accept, pages, gone = []string{"a.test"}, 8, 7
			} else {
				r["a.test/*"] = page()
			}
			if totals := w.crawl(options, "a.test/").Totals; totals.Pages != pages || totals.Gone != gone {
				t.Errorf("accepted %t: it has %+v", accepted, totals)
			}
		})
	}
}

func TestASiteThatRewritesEveryPageIsNotFailing(t *testing.T) {
	r := routes{"a.test/": page(paths(12)...), "a.test/*": page()}
	onWeb(t, r, func(w *web) {
		w.crawl(crawler.Options{Goal: everything}, "a.test/")
		time.Sleep(day)
		r["a.test/*"] = func(w http.ResponseWriter, r *http.Request) error {
			return html("<title>New</title><p>"+filler("new"+r.URL.Path))(w, r)
		}
		if result := w.crawl(refresh, "a.test/"); len(result.Revisits.Outages) > 0 || w.stored("a.test/3").Title != "New" {
			t.Errorf("the pass gave %+v", result.Revisits)
		}
	})
}

func TestAChangeIsOneThatAReaderWouldSee(t *testing.T) {
	const layout = `<title>Notes</title><nav><a href="/">Home</a></nav><main><h1>Notes</h1><p>Posted 5 minutes ago</p><p>%s, says <a href="http://b.test/one">a keeper</a>.</p>
		<p>Made at 09:14:03</p><table><tr><th>Bee<th>Flight<tr><td>Queen<td>0:31:07</table></main><aside>Read about wax</aside><footer>Visitor 17</footer>`
	before := fmt.Sprintf(layout, filler("notes"))
	for _, c := range []struct {
		old, new string
		changes  bool
	}{
		{"Visitor 17", "Visitor 18", false},
		{"about wax", "about swarms", false},
		{"09:14:03", "17:52:40", false},
		{"5 minutes", "1 day", false},
		{"<title>Notes", "<title>Corrected", true},
		{"a keeper", "the keeper", true},
		{"/one", "/two", true},
		{"0:31:07", "0:32:07", true},
	} {
		r := routes{"a.test/": html(before)}
		onWeb(t, r, func(w *web) {
			options := refresh
			options.Scope.Mode = scope.Host
			w.crawl(options, "a.test/")
			time.Sleep(day)
			r["a.test/"] = html(strings.Replace(before, c.old, c.new, 1))
			w.crawl(options, "a.test/")
			if p := w.stored("a.test/"); p.ChangedAt.Equal(p.FetchedAt) != c.changes {
				t.Errorf("%q for %q: changed at %s", c.new, c.old, p.ChangedAt)
			}
		})
	}
}

func TestARefreshTakesWhatIsNewUnderABudgetOfItsOwn(t *testing.T) {
	r := routes{"a.test/": page("/blog"), "a.test/blog": page(paths(30)...), "a.test/*": page()}
	onWeb(t, r, func(w *web) {
		options := crawler.Options{Goal: everything, MaxPages: 6}
		w.crawl(options, "a.test/")
		options.Refresh = true
		r["a.test/blog"] = page(paths(32)...)
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopUpToDate, 8)
		w.expect("a.test/31", store.Stored, "")

		r["a.test/blog"] = page(paths(50)...)
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopMaxPages, 14)
		w.expectAsked("a.test/31", 1, 1)
	})
}

func TestASitemapsDatesAreUsedUntilTheyAreFoundOut(t *testing.T) {
	for _, honest := range []bool{true, false} {
		edited := time.Date(1999, 1, 1, 9, 0, 0, 0, time.UTC)
		r := routes{"a.test/": page(paths(20)...), "a.test/*": page()}
		r["a.test/sitemap.xml"] = func(w http.ResponseWriter, _ *http.Request) error {
			fmt.Fprint(w, "<urlset>")
			for _, path := range append(paths(20), "/unlinked") {
				date := time.Now()
				if honest {
					date = time.Date(1999, 1, 1, 9, 0, 0, 0, time.UTC)
				}
				if honest && path == "/7" {
					date = edited
				}
				fmt.Fprintf(w, "<url><loc>http://a.test%s</loc><lastmod>%s</lastmod></url>", path, date.Format(time.RFC3339))
			}
			_, err := fmt.Fprint(w, "</urlset>")
			return err
		}
		onWeb(t, r, func(w *web) {
			w.crawl(crawler.Options{Goal: everything}, "a.test/")
			for range 20 {
				time.Sleep(day)
				w.crawl(refresh, "a.test/")
			}
			w.expectAsked("a.test/unlinked", 0, 0)
			if !honest {
				w.expectAsked("a.test/8", 4, 14)
				return
			}
			w.expectAsked("a.test/8", 2, 2)
			edited, r["a.test/7"] = time.Now(), html("<title>Corrected</title><p>"+filler("http://a.test/7"))
			w.crawl(refresh, "a.test/")
			if title := w.stored("a.test/7").Title; title != "Corrected" {
				t.Errorf("the page with a new date has the title %q", title)
			}
		})
	}
}

func TestAFailedLinkIsTriedAgainInDueCourse(t *testing.T) {
	r := routes{"a.test/": page("/late", "/never"), "a.test/late": during(0, 3*day, status(404), page())}
	onWeb(t, r, func(w *web) {
		for range 20 {
			w.crawl(refresh, "a.test/")
			time.Sleep(day)
		}
		w.expect("a.test/late", store.Stored, "")
		w.expectAsked("a.test/never", 3, 7)
	})
}

func TestAPDFIsNotGoneWhenPDFsAreNotRead(t *testing.T) {
	paper := pdftest.Saying("Bees")
	if _, err := readers.For(readers.PDF).Read(t.Context(), "", nil, paper); err != nil { // The sandbox must start outside the simulated time.
		t.Fatal(err)
	}
	onWeb(t, routes{"a.test/": page("/paper", "/paper.pdf"), "a.test/*": typedAs("application/pdf", paper)}, func(w *web) {
		w.crawl(crawler.Options{Goal: everything}, "a.test/")
		time.Sleep(day)
		totals := w.crawl(crawler.Options{Goal: everything, Revisit: crawler.RevisitAll, Scope: scope.Rules{NoPDF: true}}, "a.test/").Totals
		if totals.Pages != 3 || totals.Gone != 0 {
			t.Errorf("it has %+v", totals)
		}
	})
}

func TestAnOutageThatBeginsNearTheEndOfAPassDestroysNothing(t *testing.T) {
	r := routes{"a.test/": page(paths(30)...), "a.test/*": during(day+29*time.Second, 2*day, status(404), page())}
	onWeb(t, r, func(w *web) {
		start := time.Now()
		w.crawl(crawler.Options{Goal: everything}, "a.test/")
		time.Sleep(time.Until(start.Add(day)))
		result := w.crawl(refresh, "a.test/")
		if missed := result.Revisits.Missed; missed == 0 || missed > 6 || result.Totals.Gone > 0 || len(result.Revisits.Outages) != 1 {
			t.Errorf("the pass gave %+v", result)
		}
	})
}
