// Forage is a focused web crawler: it learns what you are looking for while it crawls, and steers toward it.
//
// Each command has a file of its own: flags in, one call, output. Data goes to standard output and messages go to
// standard error. The exit status is 0 for success, 2 for wrong usage and 1 for any other failure.
package main

import (
	"io"
	"log"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/fetch"
)

// console takes the messages and the live line of every command.
var console = terminal.NewProgress(os.Stderr)

func main() {
	log.SetOutput(io.Discard)  // net/http would print there what a server sends past the end of its answer.
	runtime.MemProfileRate = 0 // A dependency links the profiler in, which would sample allocations for nobody.
	os.Exit(execute(signalContext(), rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "forage",
		Version: fetch.Version(),
		Short:   "A focused web crawler",
		Long: `Forage is a focused web crawler. Give it a few pages, words or labelled examples:
it learns what you are looking for while it crawls, and steers toward it.`,
		Example: `  forage demo                                     # try it, with no network
  forage crawl a.example/bees b.example/hives     # more pages like these
  forage crawl a.example --topic "bees honey"     # pages about this
  forage export --label relevant -o pages.jsonl   # take what it found`,
	}
	addGroup(root, "Crawl:", crawlCommand(), demoCommand(), downloadCommand(), mcpCommand())
	addGroup(root, "Work with a crawl, while it runs or after:",
		statusCommand(), exportCommand(), labelCommand(), addCommand(), explainCommand(), similarCommand(), hubsCommand())
	addGroup(root, "Watch, move or mend a crawl:", uiCommand(), copyCommand(), checkCommand())
	addGroup(root, "Learn from pages at rest:", trainCommand(), evalCommand(), clusterCommand())
	addGroup(root, "Read pages at rest:", classifyCommand(), extractCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}
