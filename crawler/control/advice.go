package control

import (
	"context"
	"fmt"
	"slices"

	"github.com/forage/forage/store"
)

const (
	adviceSample = 1000
	leastPages   = 30 // under this, a crawl or a site is too small to say anything of

	// Labels are unsure if the pages whose label is under sureAt likely are many beside the wanted ones.
	sureAt      = 0.7
	unsureShare = 0.3
	leastUnsure = 10

	wholeSite    = 0.9 // the share of a site's pages that are wanted
	enoughLabels = 10  // given on such a site, they show that it really is wanted
)

// NoExamples is the Kind of Advice for a crawl that looks for pages like its seeds, none of which is a page.
const NoExamples = "no examples"

// Advice says why a crawl needs teaching.
type Advice struct {
	Kind string `json:"kind"` // "unsure", "whole site" or NoExamples
	Site string `json:"site,omitempty"`
	Text string `json:"text"` // a sentence
}

// advice is nil unless a few labels would do the crawl much good.
func (v *View) advice(ctx context.Context) (*Advice, error) {
	if v.Classifier == nil {
		return v.noExamples(ctx)
	}
	if v.Counts.Pages < leastPages {
		return nil, nil
	}
	advice, err := v.wholeSite(ctx)
	if advice != nil || err != nil {
		return advice, err
	}
	return v.unsure(ctx)
}

// noExamples finds a crawl whose seeds have all been read, and have brought links alone.
func (v *View) noExamples(ctx context.Context) (*Advice, error) {
	if v.Counts.Pages == 0 || v.Labels.ByUser > 0 {
		return nil, nil
	}
	seeds, err := store.Follow(ctx, v.Records, v.Goal.Seeds...)
	anyList := slices.ContainsFunc(seeds, func(l store.Link) bool { return l.State == store.Read })
	anyPage := slices.ContainsFunc(seeds, func(l store.Link) bool { return l.Seq != 0 || l.State == store.Queued })
	if !anyList || anyPage {
		return nil, err
	}
	text := "No page can be labelled: the seeds are feeds or sitemaps, which say where to start but are no examples of what is wanted."
	return &Advice{Kind: NoExamples, Text: text}, nil
}

// wholeSite finds a site that the classifier may have learned to tell by its look, in place of its subject.
func (v *View) wholeSite(ctx context.Context) (*Advice, error) {
	sites, err := v.Records.Sites(ctx, 5)
	for _, site := range sites {
		if site.Pages < leastPages || float64(site.Wanted) < wholeSite*float64(site.Pages) || v.Labels.on(site.Name, enoughLabels) {
			continue
		}
		text := fmt.Sprintf("Nearly all of %s counts as wanted: %d of its %d pages. If only part of it is, ten labels can set that right.",
			site.Name, site.Wanted, site.Pages)
		return &Advice{Kind: "whole site", Site: site.Name, Text: text}, nil
	}
	return nil, err
}

func (v *View) unsure(ctx context.Context) (*Advice, error) {
	sample, err := v.Sample(ctx, adviceSample, 0)
	unsure, wanted := 0, 0
	for i := range sample {
		p := &sample[i].Page
		if !p.Counted() {
			continue
		}
		if p.Verdict.Wanted {
			wanted++
		}
		if p.Verdict.Label != "" && p.Verdict.Score < sureAt && p.Verdict.Relevance > 1-sureAt {
			unsure++
		}
	}
	if err != nil || unsure < leastUnsure || float64(unsure) < unsureShare*float64(wanted) {
		return nil, err
	}
	text := fmt.Sprintf("The labels are unsure: about %d pages are close calls, beside %d that count as wanted. A few labels would settle many of them.",
		unsure*v.Counts.Pages/len(sample), v.Counts.Wanted)
	return &Advice{Kind: "unsure", Text: text}, nil
}
