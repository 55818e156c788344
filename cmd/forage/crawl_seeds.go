package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/forage/forage/configs"
	"github.com/forage/forage/extract"
	"github.com/forage/forage/store/corpus"
)

// readSettings completes the flags from the YAML file and the file of seeds. The error names every mistake.
func readSettings(settings *configs.Crawl) error {
	if err := settings.Load(); err != nil {
		return usage(err)
	}
	var seeds []string
	for _, typed := range settings.Seeds {
		seeds = append(seeds, extract.SplitSeeds(strings.TrimRight(typed, ",;"))...)
	}
	settings.Seeds = seeds
	faults := []error{settings.Validate()}
	for _, typed := range settings.Seeds {
		if err := seedSlip(typed, settings.UI); err != nil {
			faults = append(faults, fmt.Errorf("seed %q: %w", typed, err))
		}
	}
	if strings.Contains(settings.SeedsFile, "://") {
		return usage(errors.Join(append(faults, errors.New("--seeds takes a file of URLs; give a single URL with no flag before it"))...))
	}
	listed, err := readList("seeds", settings.SeedsFile, corpus.ReadSeeds)
	settings.Seeds = slices.Concat(settings.Seeds, listed)
	return usage(errors.Join(append(faults, err)...))
}

// seedSlip catches the arguments that would otherwise have a file's name, or part of a flag's value, crawled.
func seedSlip(typed, ui string) error {
	if strings.Contains(typed, "://") {
		return nil
	}
	if info, err := os.Stat(typed); err == nil && !info.IsDir() {
		return errors.New("this is a file; give a list of URLs with --seeds, and repeat --examples or --replay before each file")
	}
	if _, port, err := net.SplitHostPort(typed); err == nil && ui == configs.DefaultUI && strings.Trim(port, "0123456789") == "" {
		return fmt.Errorf("write --ui=%s if this is the dashboard's address, or put https:// before it if it is a seed", typed)
	}
	if corpus.IsBareWord(typed) {
		return errors.New(`not a URL such as https://example.org; a value of several words needs quotes, as in --topic "bees honey"`)
	}
	return nil
}
