package mcp

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/service"
	"github.com/forage/forage/crawler/control"
)

// maxWait is in seconds, and under the minute after which clients give up on a call.
const maxWait = 50

// maxOutages is how many failing hosts a status names.
const maxOutages = 10

type statusInput struct {
	crawlName
	Wait int `json:"wait_seconds,omitempty" jsonschema:"first wait this long for the crawl to stop, up to 50"`
}

type status struct {
	Running    bool           `json:"running"`
	Paused     bool           `json:"paused,omitempty"`
	StopReason string         `json:"stop_reason,omitempty"`
	Error      string         `json:"error,omitempty" jsonschema:"what ended the last run, if it failed"`
	Topic      string         `json:"topic,omitempty"`
	Pages      int            `json:"pages"`
	Wanted     int            `json:"wanted"`
	Queued     int            `json:"queued"`
	Labels     map[string]int `json:"labels,omitempty" jsonschema:"pages by label"`
	Failures   map[string]int `json:"failures,omitempty" jsonschema:"links that brought no page, by cause"`
	OutOfScope map[string]int `json:"out_of_scope,omitempty" jsonschema:"links that were not followed, by cause"`
	Changes    map[string]int `json:"changes,omitempty" jsonschema:"pages that the last refresh found new, changed, moved or gone"`
	Outlook    string         `json:"outlook,omitempty" jsonschema:"how much is left to find, and what to do next"`
	Notices    []string       `json:"notices,omitempty"`
}

func (s *server) crawlStatus(ctx context.Context, in statusInput) (status, error) {
	if _, err := bounded("wait_seconds", in.Wait, 0, maxWait); err != nil {
		return status{}, err
	}
	r := s.runOf(in.Crawl)
	if r != nil {
		select {
		case <-r.Done():
		case <-ctx.Done():
		case <-time.After(time.Duration(in.Wait) * time.Second):
		}
	}
	live := r.IsLive() // before the counts are read, so that those of a crawl that has stopped are final
	saved, err := query(ctx, s, in.Crawl, func(crawl *inspect.Service) (control.Status, error) { return crawl.Status(ctx) })
	out := status{
		Running: live || saved.Running, Paused: saved.Paused, Topic: saved.Topic, Pages: saved.Pages, Wanted: saved.Wanted,
		Queued: saved.Queued, Labels: saved.Labels, Failures: saved.Failures, OutOfScope: saved.OutOfScope,
	}
	if saved.Outlook != nil {
		out.Outlook = saved.Outlook.Text + " " + saved.Outlook.Next
	}
	if !out.Running {
		out.StopReason = saved.StopReason
	}
	if r != nil {
		out.Notices = r.LastNotices()
	}
	if r == nil || live || err != nil {
		return out, err
	}
	result, failure := r.Result()
	if failure = cmp.Or(failure, result.Unreached()); failure != nil {
		out.Error = failure.Error()
	}
	if result.Revisits.Made {
		outages := result.Revisits.Outages
		for _, outage := range outages[:min(len(outages), maxOutages)] {
			out.Notices = append(out.Notices, outage.String())
		}
		out.Changes, err = query(ctx, s, in.Crawl, func(crawl *inspect.Service) (map[string]int, error) {
			return service.CountChanges(ctx, crawl.Records(), result.Began)
		})
	}
	return out, err
}

type crawlList struct {
	Crawls []string `json:"crawls"`
}

func (s *server) listCrawls(context.Context, struct{}) (crawlList, error) {
	list := crawlList{Crawls: []string{}}
	entries, err := os.ReadDir(s.Root)
	if errors.Is(err, fs.ErrNotExist) {
		return list, nil
	}
	for _, entry := range entries {
		if entry.IsDir() && isName(entry.Name()) {
			list.Crawls = append(list.Crawls, entry.Name())
		}
	}
	return list, err
}
