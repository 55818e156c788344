// Forage is a focused web crawler: it learns what you are looking for while it crawls, and steers toward it.
//
// Each command has a file of its own: flags in, one call, output. Data goes to standard output and messages go to
// standard error. The exit status is 0 for success, 2 for wrong usage and 1 for any other failure.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/pprof"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/fetch"
)

// console takes the messages and the live line of every command.
var console = terminal.NewProgress(stopping.guard(os.Stderr))

func main() {
	log.SetOutput(io.Discard)  // net/http would print there what a server sends past the end of its answer.
	runtime.MemProfileRate = 0 // Nobody reads the samples.
	if err := startProfile(os.Getenv("FORAGE_CPU_PROFILE")); err != nil {
		fmt.Fprintln(os.Stderr, "forage: FORAGE_CPU_PROFILE:", err)
		os.Exit(1)
	}
	status := execute(stopOnInput(signalContext()), withHelpAll(rootCommand()))
	pprof.StopCPUProfile()
	os.Exit(status)
}

// startProfile has a CPU profile written to a file, if one is named. default.pgo is made of such profiles.
func startProfile(path string) error {
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return pprof.StartCPUProfile(file)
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
		statusCommand(), findCommand(), exportCommand(), labelCommand(), addCommand(), explainCommand(), similarCommand(), hubsCommand())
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
