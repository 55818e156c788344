package session

import (
	"context"

	"github.com/forage/forage/crawler/embedding"
)

// openVectors finds the word vectors of the run. Those that the Spec names must be had. The default, or those that the
// crawl last used, are done without if they cannot be.
func (p *plan) openVectors(ctx context.Context) error {
	spec, goal, recorded := &p.Spec, &p.Options.Goal, p.history.vectors
	switch {
	case goal.Vectors != nil:
	case goal.All, spec.Embedding == "" && spec.Demo:
		return nil
	case spec.Embedding == "" && recorded.Name == "" && p.PagesBefore > 0:
		return nil // It goes on as it began, so that its links all have the same kinds of evidence.
	default:
		open := spec.OpenVectors
		if open == nil {
			open = embedding.Open
		}
		table, err := open(ctx, recorded.Resolve(spec.Embedding), spec.DownloadOptions())
		if err != nil && (spec.Embedding != "" || ctx.Err() != nil) {
			return &SettingError{"embedding", err}
		}
		p.NoVectors = err
		goal.Vectors = table
	}
	if change := recorded.Change(goal.Vectors); change != "" && spec.OnNotice != nil {
		spec.OnNotice(change)
	}
	return nil
}

// DownloadOptions say how word vectors are fetched for this Spec. A crawl that stays off the network fetches none.
func (s *Spec) DownloadOptions() embedding.Options {
	return embedding.Options{
		Download:   s.Download && !s.Demo && len(s.Replay) == 0 && s.Fetch.Transport == nil,
		Proxy:      s.Fetch.Proxy,
		OnNotice:   s.OnNotice,
		OnProgress: s.OnDownload,
	}
}
