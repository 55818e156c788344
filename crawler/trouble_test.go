package crawler_test

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/store"
)

func TestBadPagesFailAndTheCrawlGoesOn(t *testing.T) {
	onWeb(t, routes{
		"a.test/":       page("/broken", "/flaky", "/missing", "/cut", "/fine"),
		"a.test/broken": status(http.StatusInternalServerError),
		"a.test/flaky":  inTurn(status(http.StatusBadGateway), status(http.StatusBadGateway), page()),
		"a.test/cut":    inTurn(func(http.ResponseWriter, *http.Request) error { return errors.New("connection reset") }, page()),
		"a.test/fine":   page(),
	}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Breadth: true}, "a.test/"), crawler.StopExhausted, 4)
		w.expect("a.test/broken", store.Failed, "HTTP 500")
		w.expect("a.test/missing", store.Failed, "HTTP 404")
		w.expectAsked("a.test/broken", 3, 6)
		w.expectAsked("a.test/missing", 1, 1)
	})
}

func TestAFailingHostKeepsItsLinksAndHoldsUpNoOther(t *testing.T) {
	for name, failure := range map[string]reply{"500": status(500), "503": status(503), "refused": refused} {
		t.Run(name, func(t *testing.T) {
			onWeb(t, routes{
				"a.test/": page("/1", "/2", "/3", "/4"), "a.test/*": during(0, time.Hour, failure, page()),
				"b.test/": page("/1", "/2", "/3", "/4"), "b.test/*": page(),
			}, func(w *web) {
				began, options := time.Now(), crawler.Options{MaxPages: 100}
				result := w.crawl(options, "a.test/", "b.test/")
				w.expectStop(result, crawler.StopHostsFailing, 6)
				last := w.asked("b.test")[5].end.Sub(began)
				if result.Totals.Queued != 4 {
					w.Errorf("%d links are queued", result.Totals.Queued)
				}
				if took := time.Since(began); took < 30*time.Second || took > 80*time.Second {
					w.Errorf("it gave up after %s", took)
				}
				if last > 15*time.Second {
					w.Errorf("the sound host took %s", last)
				}
				time.Sleep(time.Hour)
				w.expectStop(w.crawl(options, "a.test/", "b.test/"), crawler.StopExhausted, 10)
			})
		})
	}
}

func TestRobotsThatFailCloseTheSite(t *testing.T) {
	onWeb(t, routes{"a.test/robots.txt": status(503), "a.test/": page()}, func(w *web) {
		result := w.crawl(hurried, "a.test/")
		w.expectStop(result, crawler.StopHostsFailing, 0)
		if len(w.asked("a.test/robots.txt")) != len(w.hits) || !strings.Contains(result.Reason, "503") {
			w.Errorf("%s; requests: %v", result.Reason, w.hits)
		}
	})
}

func TestAnOutageIsWaitedOut(t *testing.T) {
	flaky := during(10*time.Second, 5*time.Minute, noSuchHost, endless)
	onWeb(t, routes{"a.test/*": flaky, "b.test/*": flaky}, func(w *web) {
		waited := false
		options := crawler.Options{MaxPages: 40, Breadth: true}
		options.OnProgress = func(p crawler.Progress) { waited = waited || strings.Contains(p.Waiting, "network") }
		w.expectStop(w.crawl(options, "a.test/", "b.test/"), crawler.StopMaxPages, 40)
		if counts, _ := w.store.Counts(w.Context()); counts.States[store.Failed] > 0 || !waited {
			w.Errorf("%d links failed; said that it waits: %v", counts.States[store.Failed], waited)
		}
	})
}

func TestResumingOfflineUsesUpNothing(t *testing.T) {
	offline := during(time.Hour, 2*time.Hour, noSuchHost, endless)
	onWeb(t, routes{"a.test/robots.txt": offline, "a.test/*": offline}, func(w *web) {
		before := w.crawl(crawler.Options{MaxPages: 5}, "a.test/")
		time.Sleep(time.Hour)
		after := w.crawl(crawler.Options{MaxPages: 10}, "a.test/")
		if w.expectStop(after, crawler.StopHostsFailing, 5); after.Totals.Queued != before.Totals.Queued {
			w.Errorf("the queue went from %d to %d", before.Totals.Queued, after.Totals.Queued)
		}
	})
}

func TestDeadHostsAreGivenUpWhileTheNetworkIsUp(t *testing.T) {
	onWeb(t, routes{"a.test/": page("http://dead.test/1", "http://dead.test/2", "/2"), "a.test/*": endless, "dead.test/robots.txt": noSuchHost}, func(w *web) {
		w.crawl(crawler.Options{MaxPages: 20, Breadth: true}, "a.test/")
		w.expect("dead.test/1", store.Failed, "no such host")
		w.expect("dead.test/2", store.Failed, "no such host")
	})
}

func TestAFailureNamesItsRealCause(t *testing.T) {
	deadProxy := func(http.ResponseWriter, *http.Request) error {
		return &net.OpError{Op: "proxyconnect", Err: errors.New("connection refused")}
	}
	for cause, failure := range map[string]reply{"proxy": deadProxy, "cannot connect": refused, "no such host": noSuchHost} {
		onWeb(t, routes{"a.test/robots.txt": failure}, func(w *web) {
			began := time.Now()
			said := w.crawl(hurried, "a.test/").Reason + w.link("a.test/").Reason.Detail
			if !strings.Contains(said, cause) || strings.Contains(said, "robots") {
				w.Errorf("it said %q, want %q", said, cause)
			}
			if took := time.Since(began); took > 10*time.Second {
				w.Errorf("%s: it took %s to say so", cause, took)
			}
		})
	}
}

// numbered gives n links, from prefix+"0" on.
func numbered(prefix string, n int) []string {
	links := make([]string, n)
	for i := range links {
		links[i] = prefix + strconv.Itoa(i)
	}
	return links
}

func TestABrokenSectionDoesNotHideTheRestOfItsHost(t *testing.T) {
	broken := func(w http.ResponseWriter, r *http.Request) error {
		if strings.HasPrefix(r.URL.Path, "/cgi/") {
			return status(http.StatusInternalServerError)(w, r)
		}
		return page()(w, r)
	}
	onWeb(t, routes{"a.test/": page(append(numbered("/cgi/", 40), numbered("/fine/", 10)...)...), "a.test/*": broken}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{Breadth: true}, "a.test/"), crawler.StopHostsFailing, 11)
	})
}

func badCertificate(http.ResponseWriter, *http.Request) error {
	return &tls.CertificateVerificationError{Err: errors.New("it has expired")}
}

func TestAHostWithoutHTTPSIsStillCrawledOverHTTP(t *testing.T) {
	for kind, failure := range map[string]reply{"cannot connect": refused, "certificate": badCertificate} {
		plainOnly := func(w http.ResponseWriter, r *http.Request) error {
			if r.URL.Scheme == "https" {
				return failure(w, r)
			}
			return status(http.StatusNotFound)(w, r)
		}
		home := page(append(numbered("https://a.test/", 20), numbered("/", 5)...)...)
		onWeb(t, routes{"a.test/robots.txt": plainOnly, "a.test/": home, "a.test/*": page()}, func(w *web) {
			w.expectStop(w.crawl(crawler.Options{Breadth: true}, "a.test/"), crawler.StopExhausted, 6)
			if counts, _ := w.store.Counts(w.Context()); counts.Reasons[store.Failed][kind] != 20 {
				w.Errorf("failures: %v, want 20 of %q", counts.Reasons[store.Failed], kind)
			}
		})
	}
}

// A hotel's network answers for every host, with a certificate of its own.
func TestACertificateThatGoesBadUsesUpNothing(t *testing.T) {
	portal := during(5*time.Second, time.Hour, badCertificate, endless)
	onWeb(t, routes{"a.test/robots.txt": portal, "a.test/*": portal}, func(w *web) {
		for range 2 {
			result := w.crawl(crawler.Options{MaxPages: 20, Breadth: true}, "a.test/")
			counts, _ := w.store.Counts(w.Context())
			if counts.States[store.Failed] > 0 || !strings.Contains(result.Reason, "certificate") {
				w.Errorf("%d links failed, and then %s", counts.States[store.Failed], result.Reason)
			}
		}
	})
}

func TestHostsThatDiedWhileOthersAnsweredAreNoOutage(t *testing.T) {
	dying := during(5*time.Second, 100*time.Hour, refused, endless)
	onWeb(t, routes{"a.test/*": dying, "b.test/*": dying, "c.test/": page(numbered("/", 20)...), "c.test/*": page()}, func(w *web) {
		result := w.crawl(crawler.Options{Breadth: true, MaxTime: 5 * time.Minute}, "a.test/", "b.test/", "c.test/")
		if result.Stop != crawler.StopHostsFailing {
			w.Errorf("stopped because %s", result.Reason)
		}
	})
}

func TestARunTriesAHostBeforeItBlamesIt(t *testing.T) {
	onWeb(t, routes{"a.test/robots.txt": refused, "a.test/": page()}, func(w *web) {
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopHostsFailing, 0)
		delete(w.routes, "a.test/robots.txt")
		w.expectStop(w.crawl(hurried, "a.test/"), crawler.StopExhausted, 1)
	})
}

func TestAnInterruptDoesNotWaitForAHungServer(t *testing.T) {
	hung := func(_ http.ResponseWriter, r *http.Request) error {
		<-r.Context().Done()
		return r.Context().Err()
	}
	onWeb(t, routes{"a.test/": page("/hung"), "a.test/hung": hung}, func(w *web) {
		ctx, cancel := context.WithTimeout(w.Context(), 5*time.Second)
		defer cancel()
		began := time.Now()
		w.expectStop(w.crawlUntil(ctx, hurried, "a.test/"), crawler.StopInterrupted, 1)
		if took := time.Since(began); took > 7*time.Second {
			w.Errorf("it took %s", took)
		}
		if link := w.link("a.test/hung"); link.State != store.Queued || link.Tries != 0 {
			w.Errorf("the link is not as it was: %+v", link)
		}
	})
}

// filling is a store whose disk is full after some commits.
type filling struct {
	store.Store
	room int
}

func (f *filling) Commit(ctx context.Context, batch store.Batch, rank store.Ranker) (store.Receipt, error) {
	if f.room--; f.room < 0 {
		return store.Receipt{}, store.ErrDiskFull
	}
	return f.Store.Commit(ctx, batch, rank)
}

func TestAFullDiskStopsCleanly(t *testing.T) {
	onWeb(t, routes{"a.test/*": endless}, func(w *web) {
		disk, options := &filling{w.store, 4}, crawler.Options{MaxPages: 10}
		w.store = disk
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopDiskFull, 3)
		disk.room = 1000
		w.expectStop(w.crawl(options, "a.test/"), crawler.StopMaxPages, 10)
	})
}

// shortFirst steers as a model would, which keeps a link in its place after it has failed.
func shortFirst(link *store.Link) float32 {
	return 1 / (float32(len(link.URL)) + float32(link.ID%1000)/1000)
}

func TestARateLimitCostsNoPage(t *testing.T) {
	for name, refusal := range map[string]reply{
		"with Retry-After": status(429, "Retry-After", "40"),
		"without":          status(503),
		"with status 200":  text("<html><title>Too Many Requests</title>"),
	} {
		var next time.Time
		limited := func(w http.ResponseWriter, r *http.Request) error {
			if time.Now().Before(next) {
				return refusal(w, r)
			}
			next = time.Now().Add(10 * time.Second)
			return page()(w, r)
		}
		t.Run(name, func(t *testing.T) {
			onWeb(t, routes{"a.test/": page(numbered("/page", 13)...), "a.test/*": limited}, func(w *web) {
				w.expectStop(w.crawl(crawler.Options{Steer: shortFirst}, "a.test/"), crawler.StopExhausted, 14)
			})
		})
	}
}

func TestPagesThatAreAlwaysBusyDoNotSlowTheirHostForGood(t *testing.T) {
	links := append(numbered("/", 3), numbered("/page", 30)...)
	onWeb(t, routes{"a.test/": page(links...), "a.test/*": page(), "a.test/0": status(503), "a.test/1": status(503), "a.test/2": status(429, "Retry-After", "40")}, func(w *web) {
		began := time.Now()
		w.expectStop(w.crawl(crawler.Options{Steer: shortFirst}, "a.test/"), crawler.StopExhausted, 31)
		if w.expect("a.test/2", store.Failed, "HTTP 429"); time.Since(began) > 7*time.Minute {
			w.Errorf("it took %s", time.Since(began))
		}
	})
}

func TestNoOneWaitsForADeadHost(t *testing.T) {
	steer := func(link *store.Link) float32 {
		if strings.Contains(link.URL, "dead") {
			return 0.9
		}
		return 0.1
	}
	home := page(append(numbered("http://dead.test/", 200), "/2")...)
	onWeb(t, routes{"a.test/": home, "a.test/*": endless, "dead.test/robots.txt": noSuchHost}, func(w *web) {
		w.expectStop(w.crawl(crawler.Options{MaxPages: 20, MaxTime: time.Minute, Steer: steer}, "a.test/"), crawler.StopMaxPages, 20)
	})
}
