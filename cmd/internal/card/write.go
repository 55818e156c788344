package card

import (
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/forage/forage/cmd/internal/list"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

// Markdown writes the card. The arguments are those of the forage export that gives its pages.
func (c *Card) Markdown(exportArguments []string) (string, error) {
	front, err := yaml.Marshal(c.header())
	if err != nil {
		return "", err
	}
	d := &document{Card: c}
	d.say("---\n%s---", front)
	d.summary()
	d.say("## Sources")
	d.table("Host", c.hosts)
	d.say("## Languages")
	d.table("Language", c.languages)
	d.rights()
	d.labelling()
	d.commands(exportArguments)
	return strings.TrimSuffix(d.text.String(), "\n"), nil
}

type document struct {
	*Card
	text strings.Builder
}

// say adds a paragraph.
func (d *document) say(format string, args ...any) { fmt.Fprintf(&d.text, format+"\n\n", args...) }

// table lists the commonest values, with how many pages have each.
func (d *document) table(title string, counts map[string]int) {
	const maxRows = 50
	rows := []string{"| " + title + " | Pages |", "|---|---:|"}
	values, others := terminal.ByCount(counts), 0
	for i, value := range values {
		switch {
		case i >= maxRows:
			others += counts[value]
		case value == "":
			rows = append(rows, "| Not known | "+terminal.Number(counts[value])+" |")
		default:
			rows = append(rows, "| "+strings.ReplaceAll(code(value), "|", `\|`)+" | "+terminal.Number(counts[value])+" |")
		}
	}
	if others > 0 {
		rows = append(rows, "| "+terminal.Count(len(values)-maxRows, "other")+" | "+terminal.Number(others)+" |")
	}
	d.say("%s", strings.Join(rows, "\n"))
}

// code shows a text as it is, on one line. A backslash could undo the escape of a bar in a table.
func code(text string) string {
	const maxColumns = 300
	return "`" + strings.NewReplacer("`", "'", `\`, "/").Replace(terminal.Fit(terminal.Clean(text), maxColumns)) + "`"
}

func (d *document) summary() {
	d.say("# A corpus of web pages")
	goal := d.view.Goal
	d.say("Forage, a focused crawler, gathered these pages. It looked for %s.", code(session.DescribeGoal(goal)))
	if goal.Topic != "" {
		d.say("Its topic was %s.", code(goal.Topic))
	}
	for _, description := range goal.Describe {
		d.say("A label was described as %s.", code(description))
	}
	for _, excluded := range goal.Not {
		d.say("It ruled out %s.", code(excluded))
	}
	facts := []string{fmt.Sprintf("- %s from %s, of the %s that the crawl stored",
		terminal.Count(d.Pages, "page"), terminal.Count(len(d.hosts), "host"), terminal.Number(d.view.Counts.Pages))}
	if d.Records > 0 {
		facts = append(facts, "- "+terminal.Count(d.Records, "row")+", one for each schema.org "+d.request.Fields.Records)
	}
	if d.Chunks > 0 {
		facts = append(facts, "- "+terminal.Count(d.Chunks, "row")+", one for each piece of a page")
	}
	facts = append(facts, "- "+terminal.Count(d.words, "word")+" of main text")
	if d.Pages > 0 {
		facts = append(facts, fmt.Sprintf("- Fetched from %s to %s (UTC)", d.first.UTC().Format(time.DateOnly), d.last.UTC().Format(time.DateOnly)))
	}
	facts = append(facts, "- Pages that are marked as copies of others: "+terminal.Number(d.nearCopies))
	d.say("%s", strings.Join(facts, "\n"))
	d.say("The text is as the sites published it. Personal data has not been removed.")
}

func (d *document) rights() {
	d.say("## Licences")
	d.say("These are the licences that the pages name for themselves. A page that names none is still its author's.")
	d.table("Licence", d.licenses)

	d.say("## Reservations")
	d.say("The crawl obeyed robots.txt and noindex. Reservations come from `Content-Signal` and `Content-Usage` in robots.txt and in headers, from `noai`, and from TDMRep.")
	if d.UnreadRobots > 0 {
		d.say("For %s, robots.txt was not read for reservations.", terminal.Count(d.UnreadRobots, "page"))
	}
	if d.UnreadMining > 0 {
		d.say("For %s, TDMRep was read only from headers and tags, and not from the site's `tdmrep.json`.", terminal.Count(d.UnreadMining, "page"))
	}
	if len(d.spec.Headers)+len(d.spec.Logins) > 0 || d.spec.Cookies != "" {
		d.say("**The crawl was logged in, so some of these pages may not be public.**")
	}
	if purpose := d.request.Purpose; purpose != 0 {
		d.say("The export left out %s reserved against %s.", terminal.Count(d.Withheld, "page"), strings.Join(purpose.Names(), " or "))
	}
	if len(d.Reserved) == 0 {
		d.say("No page here was found to be reserved against any use.")
		return
	}
	d.say("**Some of these pages are reserved by their sites.** The field `reserved` marks them.")
	d.table("Reserved against", d.Reserved)
}

func (d *document) labelling() {
	d.say("## Labels")
	if d.view.Goal.All {
		d.say("The crawl kept every page, so the labels say nothing.")
		return
	}
	d.table("Label", d.labels)
	d.say("The user labelled %s, and a language model %s. The other %s have their labels from being seeds, or from the crawl's own classifier.",
		terminal.Count(d.labelSources[store.FromUser.String()], "page"), terminal.Number(d.labelSources[store.FromJudge.String()]),
		terminal.Number(d.labelSources["model"]))
	if t := d.teaching; t.Checks > 0 {
		d.say("The user checked %s of the crawl, drawn at random, and the classifier was right on %d. That puts its accuracy between %.0f%% and %.0f%% (a 95%% Wilson interval).",
			terminal.Count(t.Checks, "page"), t.Right, 100*t.Low, 100*t.High)
	} else {
		d.say("No person has checked a random sample of the labels, so their accuracy is not known. The spot checks in the dashboard (`forage ui`) would measure it.")
	}
	if j := d.judge; j != nil && j.Checks > 0 {
		d.say("The language model, %s, agreed with the classifier on %d of %s.", code(j.Model), j.Agreed, terminal.Count(j.Checks, "spot check"))
	}
}

func (d *document) commands(exportArguments []string) {
	crawl := configs.PublicArguments(d.spec)
	if d.view.Labels.ByUser > 0 {
		crawl = append(crawl, "--labels=LABELS")
	}
	d.say("## Making it again")
	d.say("The web changes, so a new crawl will differ. A word in capitals stands for a file or a key that is not published here. This card was written by Forage %s.", code(fetch.Version()))
	d.say("    forage crawl %s\n    forage export %s", shellWords(crawl), shellWords(exportArguments))
}

// shellWords quotes arguments for a POSIX shell, on one line.
func shellWords(arguments []string) string {
	return strings.Join(list.Map(arguments, func(argument string) string {
		argument = terminal.Clean(argument)
		name, value, _ := strings.Cut(argument, "=")
		if strings.HasPrefix(name, "--") && value != "" {
			return name + "=" + terminal.ShellWord(value)
		}
		return terminal.ShellWord(argument)
	}), " ")
}
