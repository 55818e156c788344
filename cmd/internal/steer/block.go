package steer

import (
	"context"
	"slices"
	"time"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store"
)

// Blocked is what became of a name that was blocked or allowed.
type Blocked struct {
	Site    string `json:"site"` // as the crawl spells it
	Blocked bool   `json:"blocked"`
	Unknown bool   `json:"unknown,omitempty"` // the crawl has no link under that name, so it may be mistyped
	Under   string `json:"under,omitempty"`   // a wider name that still blocks one which was allowed
}

// Block stops all fetches from a name and from every host under it, or allows them again.
func Block(ctx context.Context, records store.Records, typed string, blocked bool) (Blocked, error) {
	site, err := control.ParseSite(typed)
	if err != nil {
		return Blocked{}, err
	}
	done := Blocked{Site: site, Blocked: blocked}
	err = scope.Edit(ctx, records, func(edits *scope.Edits) {
		edits.Blocked = slices.DeleteFunc(edits.Blocked, func(name string) bool { return name == site })
		if blocked {
			edits.Blocked = append(edits.Blocked, site)
		} else if i := slices.IndexFunc(edits.Blocked, func(name string) bool { return scope.Covers(name, site) }); i >= 0 {
			done.Under = edits.Blocked[i]
		}
	})
	if err == nil && blocked {
		done.Unknown, err = isUnknown(ctx, records, site)
	}
	return done, err
}

// isUnknown looks through the links for a moment, and reports true only if it has seen them all.
func isUnknown(ctx context.Context, records store.Records, name string) (bool, error) {
	const moment = 2 * time.Second
	scan := store.LinkScan{Limit: 4096}
	for began := time.Now(); time.Since(began) < moment; {
		links, next, err := records.ScanLinks(ctx, scan)
		if err != nil || slices.ContainsFunc(links, func(l store.Link) bool { return scope.Covers(name, extract.Host(l.URL)) }) {
			return false, err
		}
		if next == 0 {
			return true, nil
		}
		scan.After = next
	}
	return false, nil
}
