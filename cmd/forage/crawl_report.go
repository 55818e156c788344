package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/forage/forage/cmd/internal/inspect"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/learn"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

// announce says what the run is about to do, and what differs from the last.
func (r *crawlRun) announce() {
	place := describePlace(r.settings.Location)
	line := fmt.Sprintf("Starting a crawl %s from %s.", place, terminal.Count(len(r.Spec.Seeds), "seed"))
	if len(r.Spec.Seeds) == 0 {
		line = fmt.Sprintf("Starting a crawl %s from a search.", place)
	}
	var news []string
	if r.Resumed {
		line = fmt.Sprintf("Resuming the crawl %s at %s.", place, terminal.Count(r.PagesBefore, "page"))
		if r.NewSeeds > 0 {
			news = append(news, terminal.Count(r.NewSeeds, "new seed"))
		}
		if r.NewLabels > 0 {
			news = append(news, terminal.Count(r.NewLabels, "new label"))
		}
		news = append(news, configs.Changes(r.Before, r.Spec)...)
	}
	r.pagesReported = r.PagesBefore
	r.Say(line)
	r.Say("It looks for " + session.DescribeGoal(r.Options.Goal) + ".")
	if r.Spec.Judge.Model != "" {
		r.Say(announceJudge(r.Spec.Judge))
	}
	if rules, err := scope.New(r.Options.Scope); err == nil && r.Options.Scope.Mode == scope.Path && !r.Resumed {
		folders := rules.Folders()
		if len(folders) > 3 {
			folders = append(folders[:3], "and "+terminal.Count(len(folders)-3, "more folder"))
		}
		r.Say("It stays under " + strings.Join(folders, ", ") + ".")
	}
	for _, change := range slices.Concat(r.Options.Goal.Understood(), news, r.Notices) {
		r.Say("  " + change)
	}
	if r.NoVectors != nil {
		r.Say(fmt.Sprintf("Going on without word vectors: %v.", adviseDownload(r.NoVectors)))
	}
}

// reportBudget tells of a change in the dashboard, which the same command again would undo.
func (r *crawlRun) reportBudget(budget crawler.Budget) {
	line := fmt.Sprintf("The budget is now --max-pages %d --max-relevant %d, where 0 is no limit.", budget.MaxPages, budget.MaxRelevant)
	if r.settings.Given("max-pages") || r.settings.Given("max-relevant") {
		line += " It is saved: leave those flags out of the next command, or they replace it."
	}
	r.Say(line)
}

// describePlace never shows a database's URL, which may hold a password in several places.
func describePlace(at control.Location) string {
	if at.URL != "" {
		return "in the database"
	}
	return fmt.Sprintf("in the folder %q", at.Dir)
}

// progressLine puts first what matters most, since a narrow terminal cuts the end.
func progressLine(p crawler.Progress) string {
	parts := []string{terminal.Count(p.Pages, "page")}
	if p.Model > 0 {
		parts = append(parts, percent(p.Wanted, p.Pages)+" wanted")
	}
	parts = append(parts, terminal.Number(p.Queued)+" queued on "+terminal.Count(p.Hosts, "host"))
	switch {
	case p.Waiting != "":
		parts = append(parts, p.Waiting)
	case p.Rate < 10:
		parts = append(parts, fmt.Sprintf("%.1f pages/s", p.Rate))
	default:
		parts = append(parts, fmt.Sprintf("%.0f pages/s", p.Rate))
	}
	if p.Model > 0 {
		parts = append(parts, fmt.Sprintf("model %d", p.Model))
	}
	return strings.Join(append(parts, p.Elapsed.Round(time.Second).String()), ", ")
}

// describeStop says why a run ended. A limit's Stop has the name of its flag.
func describeStop(result crawler.Result) string {
	if result.Stop.IsLimit() {
		return result.Reason + " (--" + result.Stop.String() + ")"
	}
	return strings.TrimSuffix(result.Reason, ".")
}

func percent(part, whole int) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1)))
}

// report says why the crawl stopped, what it found and what to type next. Its error is the crawl's failure.
func (r *crawlRun) report(ctx context.Context) error {
	r.Clear()
	if ctx.Err() != nil {
		// The report is due after Ctrl-C too, but is not worth waiting for a database that is down.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
	}
	result := r.result
	counts, err := r.Store.Counts(ctx)
	if err != nil {
		return err
	}
	if counts.Pages == 0 && result.Stop != crawler.StopInterrupted && result.Stop != crawler.StopDiskFull {
		return r.explainNoPages(ctx)
	}
	if result.Stop != crawler.StopDiskFull {
		r.Say("Stopped: " + describeStop(result) + ".")
	}
	r.Say(describeFindings(counts, r.pagesReported))
	if err := r.reportChanges(ctx); err != nil {
		return err
	}
	r.pagesReported = counts.Pages
	if err := r.reportOutages(); err != nil || r.Options.Every > 0 && result.Revisits.Made {
		return err
	}
	if line := describeLeftOut(counts); line != "" && (result.Stop == crawler.StopExhausted || result.Stop == crawler.StopHostsFailing) {
		r.Say(line)
	}
	if n := counts.Reasons[store.Withheld]["reserved"]; n > 0 {
		r.Say("Withheld " + terminal.Count(n, "page") + " reserved against the crawl's --purpose.")
	}
	if result.Reserved > 0 {
		r.Say("This run stored " + terminal.Count(result.Reserved, "page") + " reserved against AI or search. Exports mark those, and --purpose leaves them out.")
	}
	if result.Shells*2 > result.Fetched && r.Options.Render == crawler.RenderNever {
		r.Say(fmt.Sprintf("Pages arrived as empty shells that scripts would fill: %s of %s. To run them in Chromium, crawl again in another --dir with --render auto.",
			terminal.Number(result.Shells), terminal.Number(result.Fetched)))
	}
	if result.Stop == crawler.StopDiskFull {
		return errors.New(result.Reason)
	}
	if err := r.adviseLanguage(ctx, uint64(counts.LastPage)); err != nil {
		return err
	}
	status, err := inspect.New(r.Store).Status(ctx)
	if err != nil {
		return err
	}
	if o := status.Outlook; o != nil && !r.Options.Refresh {
		r.Say(o.Text + " " + o.Next)
	}
	reportLosses(r.Say, &status)
	r.reportTeaching(&status)
	if r.Options.Every == 0 {
		printSteps(r.Say, r.nextSteps(result.Stop, counts))
	}
	return nil
}

func describeFindings(counts store.Counts, pagesBefore int) string {
	line := "Stored " + terminal.Count(counts.Pages, "page")
	if pagesBefore > 0 {
		line += fmt.Sprintf(" (%s new)", terminal.Number(counts.Pages-pagesBefore))
	}
	var labels []string
	for _, label := range terminal.ByCount(counts.Labels) {
		labels = append(labels, terminal.Number(counts.Labels[label])+" "+cmp.Or(label, "not labelled yet"))
	}
	if counts.Duplicates > 0 {
		labels = append(labels, terminal.Count(counts.Duplicates, "duplicate"))
	}
	if counts.Gone > 0 {
		labels = append(labels, terminal.Number(counts.Gone)+" gone")
	}
	if len(labels) > 0 {
		line += ": " + strings.Join(labels, ", ")
	}
	line += ". " + terminal.Count(counts.Queued, "link") + " queued"
	if failed := counts.States[store.Failed]; failed > 0 {
		line += ", " + terminal.Number(failed) + " failed"
	}
	return line + "."
}

// describeLeftOut gives the commonest reasons why links brought no page, which is why a crawl that ran dry is not larger.
func describeLeftOut(counts store.Counts) string {
	const most = 5
	links := map[string]int{}
	for _, state := range []store.State{store.Outside, store.Failed, store.Withheld, store.Trap, store.File} {
		for reason, n := range counts.Reasons[state] {
			links[reason] += n
		}
	}
	reasons := terminal.ByCount(links)
	if len(reasons) == 0 {
		return ""
	}
	reasons = reasons[:min(len(reasons), most)]
	for i, reason := range reasons {
		reasons[i] = fmt.Sprintf("%s (%s)", reason, terminal.Number(links[reason]))
	}
	return "Links were left out for: " + strings.Join(reasons, ", ") + ". forage explain URL gives the rule."
}

func (r *crawlRun) nextSteps(stop crawler.Stop, counts store.Counts) []step {
	at := locationArgument(r.settings.Location)
	var steps []step
	learns := !r.Options.Goal.All
	switch {
	case r.settings.Given("output"):
	case learns && counts.Wanted > 0:
		words := []string{"forage export" + at}
		for _, target := range r.wantedLabels(counts) {
			words = append(words, "--label", terminal.ShellWord(target))
		}
		steps = append(steps, step{strings.Join(words, " ") + " -o pages.jsonl", "take the wanted pages"})
	case counts.Pages > 0:
		steps = append(steps, step{"forage export" + at + " -o pages.jsonl", "take the pages"})
	}
	if learns && counts.Pages > 0 {
		steps = append(steps, step{"forage ui" + at, "browse, and correct labels"})
	}
	flags, purpose := r.goOn(stop, counts)
	if purpose == "" && !learns {
		flags, purpose = " --refresh", "later, fetch what has changed"
	}
	if purpose == "" {
		return append(steps, step{"forage add" + at + " URL", "queue more, then crawl again"})
	}
	if len(r.Options.Fetch.Headers) > 0 || r.Spec.Cookies != "" || strings.Contains(r.Spec.Fetch.Proxy, "@") {
		purpose += "; give its secrets again"
	}
	return append(steps, step{"forage crawl" + at + flags, purpose})
}

func (r *crawlRun) wantedLabels(counts store.Counts) []string {
	if targets := r.Options.Goal.Targets; len(targets) > 0 {
		return targets
	}
	return slices.DeleteFunc(terminal.ByCount(counts.Labels), func(label string) bool { return label == "" || label == learn.Other })
}

// goOn names the setting that ended the crawl, with a value that would let it continue.
func (r *crawlRun) goOn(stop crawler.Stop, counts store.Counts) (flags, purpose string) {
	o, outside := r.Options, counts.Reasons[store.Outside]
	switch {
	case r.Options.Refresh:
		return " --refresh", "later, bring it up to date again"
	case stop == crawler.StopInterrupted:
		return "", "go on from here"
	case stop == crawler.StopDry:
		return "", "look further all the same"
	case stop == crawler.StopMaxTime:
		return "", "go on for another --max-time"
	case stop == crawler.StopHostsFailing:
		return "", "try the failing hosts again"
	case stop == crawler.StopMinLinkScore:
		return " --min-link-score 0", "go on with the poorer links"
	case stop == crawler.StopBelow:
		return " --stop-below 0", "go on all the same"
	case stop == crawler.StopMaxRelevant:
		return fmt.Sprintf(" --max-relevant %d", doubled(o.MaxRelevant, counts.Wanted)), "go on"
	case stop == crawler.StopMaxPages:
		return fmt.Sprintf(" --max-pages %d", doubled(o.MaxPages, counts.Pages)), "go on"
	case outside["depth"] > 0 && o.Scope.MaxDepth != nil:
		return fmt.Sprintf(" --max-depth %d", *o.Scope.MaxDepth+1), "go deeper"
	case outside["site budget"] > 0 && o.Scope.MaxSitePages > 0:
		return fmt.Sprintf(" --max-pages-per-site %d", 2*o.Scope.MaxSitePages), "take more from each site"
	case o.Goal.All: // to keep the whole web is not what was meant
	case outside["scope"] > 0 && o.Scope.Mode == scope.Path:
		return " --scope host", "follow the links to the rest of the site"
	case outside["scope"] > 0:
		return " --scope web", "follow the links to other sites"
	}
	return "", ""
}

// doubled gives the first doubling of a budget that is not spent already.
func doubled(budget, spent int) int {
	budget = 2 * max(budget, 1)
	for budget <= spent {
		budget *= 2
	}
	return budget
}
