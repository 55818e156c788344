package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// imported is what Spec.Labels and Spec.Examples have put into a crawl. With it, the same Spec again reads no examples,
// and leaves alone the labels that the user has corrected since.
type imported struct {
	Labels         map[string]string // by URL
	LabelsDigest   string
	ExamplesDigest string
}

// readLabels finds the labels and examples that are new to the crawl.
func (p *plan) readLabels(ctx context.Context) (err error) {
	input := p.Spec.Input
	if p.Spec.Labels != "" {
		if input.Labels, err = corpus.ReadLabels(p.Spec.Labels); err != nil {
			return err
		}
	}
	before := p.history.Imported
	now := imported{
		LabelsDigest:   cmp.Or(digestLabels(input.Labels), before.LabelsDigest),
		ExamplesDigest: cmp.Or(digestFiles(p.Spec.Examples), before.ExamplesDigest),
		Labels:         map[string]string{},
	}
	if now.LabelsDigest == before.LabelsDigest && now.ExamplesDigest == before.ExamplesDigest {
		return nil
	}
	examples, labels, err := corpus.Examples(ctx, p.Spec.Examples, input)
	if err != nil {
		return err
	}
	if len(labels) == 0 {
		return &SettingError{"examples", ErrNoLabels}
	}

	maps.Copy(now.Labels, before.Labels)
	known := labelNames(p.history.labels)
	for _, row := range labels {
		if spelled, err := corpus.MatchLabel(row.Label, known); err == nil {
			row.Label = spelled
		}
		if before.Labels[row.URL] != row.Label {
			now.Labels[row.URL] = row.Label
			p.labels = append(p.labels, store.Label{URL: row.URL, Label: row.Label, At: time.Now()})
		}
	}
	names := labelNames(slices.Concat(p.history.labels, p.labels, []store.Label{{Label: learn.Other}}))
	if len(names) > classify.MaxLabels {
		return fmt.Errorf("a crawl can have %d different labels, and these are %d; check that the label column holds classes", classify.MaxLabels, len(names))
	}
	if unmatched := len(labels) - len(examples); unmatched > 0 && len(p.Spec.Examples) > 0 {
		p.note("%d of the %d labelled pages are not among the examples, and will be fetched", unmatched, len(labels))
	}
	p.examples = examples
	p.imported = now
	p.NewLabels = len(p.labels)
	return nil
}

func digestLabels(labels []corpus.Labelled) string {
	if len(labels) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, row := range labels {
		fmt.Fprintln(hash, row.URL, row.Label)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// digestFiles changes when a file does, and costs no reading.
func digestFiles(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, root := range paths {
		// A path that cannot be read is reported when the examples are.
		_ = filepath.Walk(resolved(root), func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				fmt.Fprintln(hash, filepath.Base(path), info.Size(), info.ModTime().UnixNano())
			}
			return err
		})
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func labelNames(labels []store.Label) []string {
	names := map[string]bool{}
	for _, label := range labels {
		names[label.Label] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}
