package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/forage/forage/cmd/internal/tabular"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/store"
)

// narrator tells how a crawl is going, on standard error: to a person, to a program, or not at all.
type narrator struct {
	*terminal.Progress              // for sentences and live lines, in any of the three
	log                *slog.Logger // nil without -v

	events io.Writer // nil without --progress json
	mu     sync.Mutex
	told   time.Time // of the last progress event
}

func newNarrator(settings *configs.Crawl) *narrator {
	n := &narrator{}
	switch {
	case settings.Progress == "json":
		n.events = os.Stderr
		n.Progress = terminal.NewProgress(lineWriter(func(line string) { n.emit(textEvent{"message", line}) }))
	case settings.Quiet:
		n.Progress = terminal.NewProgress(io.Discard)
	default:
		n.Progress = console
	}
	options := &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: n.logAttribute}
	if settings.Verbose && n.events != nil {
		n.log = slog.New(slog.NewJSONHandler(lineWriter(func(line string) { n.emit(json.RawMessage(line)) }), options))
	} else if settings.Verbose {
		n.log = slog.New(slog.NewTextHandler(lineWriter(n.Say), options))
	}
	return n
}

// logAttribute drops what is empty or always the same, and makes a JSON line an event.
func (n *narrator) logAttribute(_ []string, a slog.Attr) slog.Attr {
	switch {
	case a.Key == slog.LevelKey && n.events != nil:
		return slog.String("event", "log")
	case a.Key == slog.LevelKey, a.Value.String() == "":
		return slog.Attr{}
	case a.Value.Kind() == slog.KindString, a.Value.Kind() == slog.KindAny:
		return slog.String(a.Key, hideCredentials(a.Value.String()))
	case a.Value.Kind() == slog.KindFloat64:
		return slog.Float64(a.Key, math.Round(a.Value.Float64()*1e4)/1e4)
	}
	return a
}

// lineWriter passes on each line that is written to it. A write must be of whole lines.
type lineWriter func(line string)

func (w lineWriter) Write(text []byte) (int, error) {
	for line := range strings.Lines(string(text)) {
		w(strings.TrimSuffix(line, "\n"))
	}
	return len(text), nil
}

// The events of --progress json. docs/formats.md lists them.
type (
	textEvent struct {
		Event string `json:"event"`
		Text  string `json:"text"`
	}
	countsEvent struct {
		Event  string `json:"event"`
		Pages  int    `json:"pages"`
		Wanted int    `json:"wanted"`
		Queued int    `json:"queued"`
		Hosts  int    `json:"hosts"`
		Model  int    `json:"model"`
	}
	progressEvent struct {
		countsEvent
		Rate    float64 `json:"rate"`
		Recent  float64 `json:"recent"`
		Seconds float64 `json:"seconds"`
		Waiting string  `json:"waiting,omitempty"`
	}
	stoppedEvent struct {
		countsEvent
		Reason  string `json:"reason"`
		Text    string `json:"text"`
		Fetched int    `json:"fetched"`

		Next time.Time `json:"next,omitzero"` // of an idle event
	}
)

func countsOf(event string, t store.Totals) countsEvent {
	return countsEvent{event, t.Pages, t.Wanted, t.Queued, t.Hosts, t.Model}
}

func (n *narrator) emit(event any) {
	line, err := tabular.SafeJSON(event)
	if err != nil {
		return // no event holds anything that JSON lacks
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	fmt.Fprintf(n.events, "%s\n", line)
}

// progress is the crawl's OnProgress.
func (n *narrator) progress(p crawler.Progress) {
	switch {
	case n.events == nil:
		n.Update(progressLine(p))
	case time.Since(n.told) >= time.Second:
		n.told = time.Now()
		n.emit(progressEvent{countsOf("progress", p.Totals), p.Rate, p.Recent, p.Elapsed.Seconds(), p.Waiting})
	}
}

func stopOf(event string, result crawler.Result) stoppedEvent {
	return stoppedEvent{countsEvent: countsOf(event, result.Totals), Reason: result.Stop.String(), Text: result.Reason, Fetched: result.Fetched}
}

// idle tells of a stop that the process outlasts, and of the run's failure if it had one.
func (n *narrator) idle(result crawler.Result, next time.Time, failure error) {
	if n.events == nil {
		if failure != nil {
			report(failure.Error())
		}
		return
	}
	event := stopOf("idle", result)
	event.Next = next.UTC()
	if failure != nil {
		event.Reason, event.Text = "error", hideCredentials(failure.Error())
	}
	n.emit(event)
}

// end gives a program its last event, whatever happened, and returns the command's error.
func (n *narrator) end(result crawler.Result, err error) error {
	n.Clear()
	if n.events == nil {
		return err
	}
	last := stopOf("stopped", result)
	switch {
	case isClosedPipe(err):
		last.Reason, last.Text = "output-closed", "the reader of its output has had enough"
	case err != nil && result.Reason == "" && errors.Is(err, context.Canceled):
		last.Reason, last.Text = crawler.StopInterrupted.String(), "it was interrupted"
	case err != nil && result.Stop != crawler.StopDiskFull:
		last.Reason, last.Text = "error", hideCredentials(err.Error())
	}
	n.emit(last)
	if err != nil {
		return reportedError{err}
	}
	return nil
}
