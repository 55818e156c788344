package control

import (
	"context"
	"maps"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/internal/partial"
	websearch "github.com/forage/forage/crawler/internal/search"
	"github.com/forage/forage/crawler/judge/ledger"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/store"
)

// Status is how a crawl stands.
type Status struct {
	Pages      int            `json:"pages"`
	Wanted     int            `json:"wanted"`
	Queued     int            `json:"queued"`
	Hosts      int            `json:"hosts"` // with queued links
	Failed     int            `json:"failed"`
	Labels     map[string]int `json:"labels"` // pages by label, exact duplicates apart
	UserLabels int            `json:"user_labels"`

	JudgeLabels int            `json:"judge_labels"`
	Judge       *ledger.Report `json:"judge,omitempty"`
	Outlook     *Outlook       `json:"outlook,omitempty"`
	Advice      *Advice        `json:"advice,omitempty"`

	Topic   string   `json:"topic"`
	Targets []string `json:"targets"`
	Choices []string `json:"choices"` // every label that the crawl knows
	Model   Model    `json:"model"`

	Running    bool     `json:"running"`
	Paused     bool     `json:"paused"`
	StopReason string   `json:"stop_reason"`
	Workers    []Worker `json:"workers"`

	Failures       map[string]int `json:"failures"`
	Withheld       map[string]int `json:"withheld"` // always has duplicate, noindex and trap
	Traps          map[string]int `json:"traps"`    // Withheld's traps, by rule
	OutOfScope     map[string]int `json:"out_of_scope"`
	Gone           int            `json:"gone"` // of Pages, those that a revisit found withdrawn
	NearDuplicates int            `json:"near_duplicates"`
	Files          int            `json:"files"`
	Redirects      int            `json:"redirects"`
	Partial        int            `json:"partial"` // documents that were read only in part
	Losses         []partial.Loss `json:"losses"`  // of the first few hundred of those
	FailingHosts   []FailingHost  `json:"failing_hosts"`
	Searches       websearch.Log  `json:"searches"`
	Blocked        []string       `json:"blocked"`
}

// Model describes the newest model. Its version is 0 before the first.
type Model struct {
	Version int `json:"version"`
	classify.Stats
}

// Worker is a process that is crawling.
type Worker struct {
	Name   string    `json:"name"`
	Since  time.Time `json:"since"`
	Hosts  int       `json:"hosts"`
	Leader bool      `json:"leader"`
}

// FailingHost is a host whose last requests failed. Its links stay queued.
type FailingHost struct {
	Host     string    `json:"host"`
	Failures int       `json:"failures"`
	Reason   string    `json:"reason"`
	Detail   string    `json:"detail"`
	RetryAt  time.Time `json:"retry_at"`
}

// Status reads running counts and a bounded sample, so it takes the same time on a crawl of any size.
func (s *Service) Status(ctx context.Context) (Status, error) {
	v, err := s.View(ctx)
	if err != nil {
		return Status{}, err
	}
	status := statusOf(v.Counts)
	status.UserLabels, status.Choices = v.Labels.ByUser, v.Choices()
	status.Targets = append([]string{}, v.Targets...)
	status.Topic = v.Goal.Topic
	status.Outlook = v.outlook()
	status.Model.Version = v.Model.Version()
	if c := v.Classifier; c != nil {
		status.Model.Stats = c.Stats()
	}
	status.JudgeLabels = v.Labels.ByJudge
	asked, err := ledger.Load(ctx, s.records)
	if err != nil {
		return Status{}, err
	}
	status.Judge = asked.Report()
	if status.Advice, err = v.advice(ctx); err != nil {
		return Status{}, err
	}
	edits, err := scope.LoadEdits(ctx, s.records)
	if err != nil {
		return Status{}, err
	}
	searches, err := websearch.Load(ctx, s.records)
	if err != nil {
		return Status{}, err
	}
	lost, err := partial.Load(ctx, s.records)
	if err != nil {
		return Status{}, err
	}
	status.Partial = lost.Count()
	status.Losses = append([]partial.Loss{}, lost.Named...)
	status.Blocked = append([]string{}, edits.Blocked...)
	status.Searches = append(websearch.Log{}, searches...)
	return status, s.addActivity(ctx, &status)
}

func statusOf(c store.Counts) Status {
	status := Status{
		Pages: c.Pages, Gone: c.Gone, Wanted: c.Wanted, Queued: c.Queued, Hosts: c.Hosts, Failed: c.States[store.Failed],
		Labels: tally(c.Labels), NearDuplicates: c.NearDuplicates, Files: c.States[store.File], Redirects: c.States[store.Redirected],
		Failures: tally(c.Reasons[store.Failed]), Traps: tally(c.Reasons[store.Trap]), OutOfScope: tally(c.Reasons[store.Outside]),
		Withheld: map[string]int{"duplicate": c.Duplicates, "noindex": 0, "trap": c.States[store.Trap]},
		Workers:  []Worker{}, FailingHosts: []FailingHost{},
	}
	maps.Copy(status.Withheld, tally(c.Reasons[store.Withheld]))
	return status
}

// tally keeps the counts that have a name and are not zero.
func tally(counts map[string]int) map[string]int {
	kept := map[string]int{}
	for name, n := range counts {
		if name != "" && n != 0 {
			kept[name] = n
		}
	}
	return kept
}

func (s *Service) addActivity(ctx context.Context, status *Status) error {
	workers, err := s.records.Workers(ctx)
	if err != nil {
		return err
	}
	failing, err := s.records.Paces(ctx, nil)
	if err != nil {
		return err
	}
	paused, err := s.records.Note(ctx, store.NotePaused)
	if err != nil {
		return err
	}
	stop, err := s.records.Note(ctx, store.NoteStop)
	if err != nil {
		return err
	}
	for _, w := range workers {
		status.Workers = append(status.Workers, Worker{w.Name, w.Since, w.Hosts, w.Leader})
	}
	for _, p := range failing {
		status.FailingHosts = append(status.FailingHosts, FailingHost{p.Host, p.Failures, p.Trouble.Kind, p.Trouble.Detail, p.ReadyAt})
	}
	status.Running, status.Paused = len(workers) > 0, len(paused) > 0
	if !status.Running {
		status.StopReason = string(stop)
		if len(stop) == 0 && status.Pages > 0 {
			status.StopReason = "its process ended without a clean stop"
		}
	}
	return nil
}
