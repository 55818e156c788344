package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/control"
)

// namesShown is how many failing hosts, and how many documents that were read in part, the text names. The JSON has more.
const namesShown = 10

type statusReport struct {
	control.Status
	Markup inspect.Markup `json:"markup"`
	Sites  []siteReport   `json:"sites,omitzero"`
}

type siteReport struct {
	inspect.Site
	Hosts []inspect.Host `json:"hosts,omitempty"`
}

func reportSites(ctx context.Context, s *inspect.Service) ([]siteReport, error) {
	sites, err := s.Sites(ctx, 0)
	if err != nil {
		return nil, err
	}
	hosts, err := s.HostsBySite(ctx)
	reports := make([]siteReport, len(sites))
	for i, site := range sites {
		reports[i] = siteReport{site, hosts[site.Name]}
	}
	return reports, err
}

func statusCommand() *cobra.Command {
	var q inquiry[statusReport]
	var bySite bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show how a crawl stands",
		Long: `Show a crawl's pages by label, its queue, its model, what failed or was withheld and why,
the schema.org types of its wanted pages, the hosts that are failing, and the processes that are crawling.
On a running crawl it answers at once at any size. --by-site goes through all the pages.`,
		Example: `  forage status
  forage status --by-site --dir bees
  forage status --json | jq .labels`,
		Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return q.run(cmd, func(s *inspect.Service) (report statusReport, err error) {
				finishing := func() { console.Say("Finishing a retraining that was cut short.") }
				if err := s.Recover(cmd.Context(), finishing); err != nil {
					console.Say("The counts by label may be an earlier model's: " + err.Error())
				}
				if report.Status, err = s.Status(cmd.Context()); err != nil {
					return report, err
				}
				if report.Markup, err = s.Markup(cmd.Context()); err != nil { // A damaged page must not hide the rest.
					console.Say("The types of the wanted pages cannot be read: " + err.Error())
					err = nil
				}
				if bySite {
					report.Sites, err = reportSites(cmd.Context(), s)
				}
				return report, err
			}, writeStatus)
		},
	}
	cmd.Flags().BoolVar(&bySite, "by-site", false, "add the counts of each site and its hosts")
	q.register(cmd)
	return cmd
}

func writeStatus(out *sheet, s statusReport) {
	optional := func(name, value string) {
		if value != "" {
			out.row(name, value)
		}
	}
	out.row("State", describeState(s.Status))
	out.row("Pages", fmt.Sprintf("%s, of which %s wanted (%s)", terminal.Number(s.Pages), terminal.Number(s.Wanted), percent(s.Wanted, s.Pages)))
	out.row("Queued", fmt.Sprintf("%s on %s", terminal.Count(s.Queued, "link"), terminal.Count(s.Hosts, "host")))
	out.row("Model", describeModel(s.Status))
	if s.Outlook != nil {
		out.row("Outlook", s.Outlook.Text+" "+s.Outlook.Next)
	}
	if s.Judge != nil {
		out.row("Judge", describeJudge(s.Judge))
		optional("", s.Judge.Trouble)
	}
	if s.Advice != nil {
		out.row("Advice", s.Advice.Text)
	}
	optional("Markup", describeMarkup(s.Markup, s.Wanted))
	optional("Gone", terminal.ListCounts(map[string]int{"page": s.Gone}, terminal.Count))
	optional("Failed", terminal.LargestFirst(s.Failures))
	optional("Read in part", terminal.ListCounts(map[string]int{"document": s.Partial}, terminal.Count))
	optional("Withheld", terminal.LargestFirst(s.Withheld))
	optional("Traps", terminal.LargestFirst(s.Traps))
	optional("Out of scope", terminal.LargestFirst(s.OutOfScope))
	optional("Also seen", terminal.ListCounts(map[string]int{"near-duplicate page": s.NearDuplicates, "file": s.Files, "redirect": s.Redirects}, terminal.Count))
	for _, site := range s.Blocked {
		out.row("Blocked", site)
	}

	out.section("LABEL", "PAGES")
	for _, label := range terminal.ByValue(s.Labels) {
		mark := ""
		if slices.Contains(s.Targets, label) {
			mark = "target"
		}
		out.row(label, terminal.Number(s.Labels[label]), mark)
	}
	out.section("SEARCH", "PAGE", "RESULTS", "QUEUED")
	for _, q := range s.Searches {
		out.row(q.Text, terminal.Number(q.Page), terminal.Number(q.Results), terminal.Number(q.Queued), q.Error)
	}
	writeLosses(out, &s.Status)
	writeFailingHosts(out, s.FailingHosts)
	out.section("WORKER", "SINCE", "HOSTS")
	for _, worker := range s.Workers {
		role := ""
		if worker.Leader {
			role = "trains the models"
		}
		out.row(worker.Name, worker.Since.Local().Format(time.DateTime), terminal.Number(worker.Hosts), role)
	}
	out.section("SITE", "PAGES", "WANTED", "QUEUED", "FAILED")
	for _, site := range s.Sites {
		out.row(site.Name, terminal.Number(site.Pages), terminal.Number(site.Wanted), terminal.Number(site.Queued), terminal.Number(site.Failed))
		if len(site.Hosts) > 1 {
			for _, host := range site.Hosts {
				out.row("- "+host.Name, terminal.Number(host.Pages), terminal.Number(host.Wanted))
			}
		}
	}
}

func describeMarkup(m inspect.Markup, wanted int) string {
	if m.Pages == 0 {
		return ""
	}
	pages := terminal.Count(m.Pages, "wanted page")
	if m.Pages < wanted {
		pages = "a sample of " + pages
	}
	if len(m.Types) == 0 {
		return "no schema.org types on " + pages
	}
	return fmt.Sprintf("%s and none (%d), on %s; see export --records", terminal.DescribeCounts(m.Types), m.None, pages)
}

func describeState(s control.Status) string {
	switch {
	case s.Running && s.Paused:
		return "paused in the dashboard"
	case s.Running:
		return "crawling"
	case s.StopReason == "":
		return "stopped"
	}
	return "stopped: " + s.StopReason
}

func describeModel(s control.Status) string {
	m := s.Model
	if m.Version == 0 {
		return "none yet"
	}
	text := fmt.Sprintf("version %d", m.Version)
	if m.PagesTotal > 0 {
		text += fmt.Sprintf("; kept %s of %s and %s of %s", terminal.Number(m.PagesKept), terminal.Count(m.PagesTotal, "training page"),
			terminal.Number(m.FeaturesKept), terminal.Count(m.FeaturesTotal, "term"))
	}
	if s.UserLabels > 0 {
		text += "; you gave " + terminal.Count(s.UserLabels, "label")
	}
	return text
}

func writeFailingHosts(out *sheet, hosts []control.FailingHost) {
	out.section("FAILING HOST", "IN A ROW", "REASON")
	for i, host := range hosts {
		if i == namesShown {
			out.row(fmt.Sprintf("and %s more; --json lists them", terminal.Number(len(hosts)-i)))
			break
		}
		out.row(host.Host, terminal.Number(host.Failures), host.Reason, terminal.Fit(host.Detail, 100))
	}
}

func writeLosses(out *sheet, s *control.Status) {
	out.section("READ IN PART", "BECAUSE")
	shown := s.Losses[:min(len(s.Losses), namesShown)]
	for _, loss := range shown {
		out.row(loss.URL, loss.Detail)
	}
	if s.Partial > len(shown) {
		out.row(fmt.Sprintf("and %s more; --json lists %s", terminal.Number(s.Partial-len(shown)), terminal.Number(len(s.Losses))))
	}
}

// reportLosses is for a crawl's closing lines.
func reportLosses(say func(string), s *control.Status) {
	const most = 3
	if s.Partial == 0 {
		return
	}
	say("Read only in part: " + terminal.Count(s.Partial, "document") + ".")
	shown := s.Losses[:min(len(s.Losses), most)]
	for _, loss := range shown {
		say("  " + loss.URL + ": " + loss.Detail)
	}
	if s.Partial > len(shown) {
		say("  forage status names more.")
	}
}
