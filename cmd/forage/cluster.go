package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/forage/forage/classify"
	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/configs"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

// topTerms is how many terms describe a cluster.
const topTerms = 10

type clusterFlags struct {
	study
	k, limit int
}

// clusterResult is what cluster reports.
type clusterResult struct {
	Clusters []clusterRow            `json:"clusters"`
	Scores   *classify.ClusterReport `json:"scores,omitempty"`
}

type clusterRow struct {
	Label   string          `json:"label,omitempty"` // the commonest
	Terms   []string        `json:"terms"`
	Members []clusterMember `json:"members"`
}

type clusterMember struct {
	Page int `json:"page"` // its place in the input, from 1
	pageNote
	Label string `json:"label,omitempty"`
}

func clusterCommand() *cobra.Command {
	flags := clusterFlags{limit: 5}
	cmd := &cobra.Command{
		Use:   "cluster INPUT... -k N",
		Short: "Group similar pages, with no labels needed",
		Long: `Group pages by k-means on tensor similarity, and show each cluster's top terms and its most
typical members. Where pages have labels, each cluster is given its commonest one and the
clustering is scored against them; labels never shape the clusters.

Rich features group pages by their own words. --features paper adds their URLs and links.

` + inputHelp,
		Example: `  forage cluster crawl -k 8
  forage cluster site.warc.gz -k 7 --labels labels.csv --features paper --json`,
		Args: needsInput,
		RunE: flags.runs(flags.run),
	}
	cmd.Flags().VarP(configs.Count(&flags.k, 1, classify.MaxLabels), "clusters", "k", "make `N` clusters")
	cmd.Flags().VarP(configs.Count(&flags.limit, 0, math.MaxInt), "limit", "n", "list `N` members of each, or all with 0; --json lists all")
	flags.register(cmd)
	flags.method = addMethodFlags(cmd, "space", "features", "weight", "semantic")
	return cmd
}

func (f *clusterFlags) run(cmd *cobra.Command, paths []string) (err error) {
	if f.k == 0 {
		return usagef("say how many clusters to make, such as -k 8")
	}
	in, err := f.open(cmd, paths, f.labels, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, in.Close()) }()
	set, err := f.read(cmd, in)
	if err != nil {
		return err
	}
	pages := make([]extract.Terms, len(set.examples))
	for i, e := range set.examples {
		pages[i] = e.Terms
	}
	stop := during("clustering " + terminal.Count(len(pages), "page"))
	clusters, err := classify.KMeans(cmd.Context(), pages, f.k, *f.method)
	stop()
	if err != nil {
		return err
	}
	if len(clusters) < f.k {
		console.Say(fmt.Sprintf("The pages differ enough for only %s.", terminal.Count(len(clusters), "cluster")))
	}
	spellings, err := f.spell(cmd, in, pages, clusters)
	if err != nil {
		return err
	}
	return present(cmd, f.describe(set, clusters, spellings), f.asJSON, f.write)
}

// spell reads the input again, as far as it takes to learn how the clusters' terms are spelled.
func (f *clusterFlags) spell(cmd *cobra.Command, in *corpus.Input, pages []extract.Terms, clusters []classify.Cluster) (map[extract.Term]string, error) {
	spellings, wanted := map[extract.Term]string{}, map[extract.Term]bool{}
	for _, cluster := range clusters {
		for _, c := range cluster.Terms {
			wanted[c.Term.In(extract.BlockText)] = true
		}
	}
	isWanted := func(t extract.Term) bool { return wanted[t.In(extract.BlockText)] }
	for page, err := range corpus.Each(cmd.Context(), in, func(p *corpus.Page) (*corpus.Page, error) { return p, nil }) {
		if len(wanted) == 0 || len(pages) == 0 {
			break
		}
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(pages[0].IDs, isWanted) {
			for term, spelling := range f.analyzer.Spell(page.Doc, page.InLinks) {
				if term = term.In(extract.BlockText); wanted[term] {
					spellings[term] = spelling
					delete(wanted, term)
				}
			}
		}
		pages = pages[1:]
	}
	return spellings, nil
}

func (f *clusterFlags) describe(set pageSet, clusters []classify.Cluster, spellings map[extract.Term]string) (result clusterResult) {
	labels := make([]string, len(set.examples))
	for i, e := range set.examples {
		labels[i] = e.Label
	}
	scores := classify.MeasureClusters(clusters, labels)
	if scores.Pages > 0 {
		result.Scores = &scores
	}
	for i, cluster := range clusters {
		row := clusterRow{Label: scores.Labels[i], Terms: []string{}}
		for _, c := range cluster.Terms {
			term := spellings[c.Term.In(extract.BlockText)]
			if len(row.Terms) < topTerms && strings.ContainsFunc(term, unicode.IsLetter) && !slices.Contains(row.Terms, term) {
				row.Terms = append(row.Terms, term)
			}
		}
		for _, page := range cluster.Pages {
			row.Members = append(row.Members, clusterMember{page + 1, set.notes[page], labels[page]})
		}
		result.Clusters = append(result.Clusters, row)
	}
	return result
}

func (f *clusterFlags) write(out *sheet, result clusterResult) {
	for i, cluster := range result.Clusters {
		heading := fmt.Sprintf("Cluster %d: %s", i+1, terminal.Count(len(cluster.Members), "page"))
		if cluster.Label != "" {
			heading += ", commonest label " + cluster.Label
		}
		if i > 0 {
			out.row()
		}
		out.row(heading)
		out.row("Terms: " + strings.Join(cluster.Terms, ", "))
		for _, m := range cluster.Members[:min(len(cluster.Members), cmp.Or(f.limit, len(cluster.Members)))] {
			out.row("", cmp.Or(m.URL, fmt.Sprint("page ", m.Page)), terminal.Fit(m.Title, titleColumns))
		}
	}
	if s := result.Scores; s != nil {
		out.section("Labelled pages", terminal.Number(s.Pages))
		out.row("Micro-F1", percentage(s.MicroF1))
		out.row("Macro-F1", percentage(s.MacroF1))
		out.row("NMI", fmt.Sprintf("%.3f", s.NMI))
	}
}
