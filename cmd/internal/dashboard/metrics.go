package dashboard

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/crawler/control"
)

// metrics serves the crawl's status, and the Go runtime's figures for this process.
func metrics(service *inspect.Service) http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, err := service.Status(r.Context())
		if err != nil {
			refuse(w, r, statusOf(err), err.Error())
			return
		}
		crawl := prometheus.NewRegistry()
		crawl.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collect(status, out) }))
		promhttp.HandlerFor(prometheus.Gatherers{crawl, process}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

func collect(s control.Status, out chan<- prometheus.Metric) {
	one := func(kind prometheus.ValueType, name, help string, value int) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("forage_"+name, help, nil, nil), kind, float64(value))
	}
	gauge := func(name, help string, value int) { one(prometheus.GaugeValue, name, help, value) }
	gauges := func(name, help, by string, values map[string]int) {
		desc := prometheus.NewDesc("forage_"+name, help, []string{by}, nil)
		for key, value := range values {
			if metric, err := prometheus.NewConstMetric(desc, prometheus.GaugeValue, float64(value), key); err == nil {
				out <- metric // a key that is not UTF-8 cannot be written
			}
		}
	}
	paused := 0
	if s.Paused {
		paused = 1
	}
	one(prometheus.CounterValue, "pages_total", "Pages stored.", s.Pages)
	gauge("wanted_pages", "Pages whose label is a target.", s.Wanted)
	gauges("labelled_pages", "Pages by label.", "label", s.Labels)
	gauge("user_labels", "Labels that the user gave.", s.UserLabels)
	gauge("queued_links", "Links that wait to be fetched.", s.Queued)
	gauge("queued_hosts", "Hosts with queued links.", s.Hosts)
	gauge("failing_hosts", "Hosts whose last requests failed.", len(s.FailingHosts))
	gauges("failed_links", "Links whose fetch failed for good.", "reason", s.Failures)
	gauges("withheld_links", "Links and pages that were withheld.", "reason", s.Withheld)
	gauge("workers", "Processes that are crawling.", len(s.Workers))
	gauge("paused", "1 while the crawl is paused.", paused)
	gauge("model_version", "The newest model's version.", s.Model.Version)
	gauges("model_pages", "Training pages before and after reduction.", "set", map[string]int{"total": s.Model.PagesTotal, "kept": s.Model.PagesKept})
	gauges("model_features", "Terms before and after reduction.", "set", map[string]int{"total": s.Model.FeaturesTotal, "kept": s.Model.FeaturesKept})
}
