package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/forage/forage/crawler"
	"github.com/forage/forage/store"
)

// migrate reads the settings of Forage 0.1.0, which saved the flags that were given, as text. The goal and the scope
// were saved as they are now.
func migrate(ctx context.Context, records store.Records, r *record) error {
	note, err := records.Note(ctx, "settings")
	if err != nil || len(note) == 0 {
		return err
	}
	var old struct {
		Flags    map[string][]string
		Logins   []string
		Demo     bool
		Imported imported
	}
	if err := json.Unmarshal(note, &old); err != nil {
		return err
	}
	r.Logins, r.Demo, r.Imported = old.Logins, old.Demo, old.Imported
	r.Replay, r.Headers = old.Flags["replay"], old.Flags["header"]

	var faults []error
	text := func(name string) string { return strings.Join(old.Flags[name], "") }
	number := func(name string) float64 {
		n, err := strconv.ParseFloat(cmp.Or(text(name), "0"), 64)
		faults = append(faults, err)
		return n
	}
	duration := func(name string) time.Duration {
		if days, ok := strings.CutSuffix(text(name), "d"); ok {
			d, err := time.ParseDuration(days + "h")
			faults = append(faults, err)
			return 24 * d
		}
		d, err := time.ParseDuration(cmp.Or(text(name), "0"))
		faults = append(faults, err)
		return d
	}
	if text("max-pages") != "" {
		r.MaxPages = cmp.Or(int(number("max-pages")), crawler.NoLimit)
	}
	if text("delay") != "" {
		r.Delay = cmp.Or(duration("delay"), crawler.NoDelay)
	}
	if age := text("revisit"); age != "" && age != "never" {
		r.Revisit = max(duration("revisit"), crawler.RevisitAll)
	}
	r.MaxRelevant = int(number("max-relevant"))
	r.MaxTime = duration("max-time")
	r.MinLinkScore = number("min-link-score")
	r.StopBelow = number("stop-below")
	r.Workers = int(number("workers"))
	r.PerHost = int(number("per-host"))
	r.Breadth = text("order") == "breadth"
	r.Sitemaps = text("sitemaps") == "true"
	r.Render = map[string]crawler.Render{"auto": crawler.RenderAuto, "always": crawler.RenderAlways}[text("render")]
	r.Cookies = text("cookies")
	r.Fetch.Proxy = text("proxy")
	r.Fetch.AllowPrivate = text("allow-private") == "true"
	r.Fetch.UserAgent = text("user-agent")
	r.Fetch.Browser = text("browser")
	return errors.Join(faults...)
}
