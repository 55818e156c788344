package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/forage/forage/cmd/internal/terminal"
	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
	"github.com/forage/forage/store/corpus"
)

// inputHelp says what an INPUT is, for the help of the commands that take one.
const inputHelp = `An INPUT is a WARC, WET or WACZ file, a crawl's folder or PostgreSQL URL, an HTML or PDF file or a
folder of them, or JSON Lines or CSV records with text and optionally label, url and title. Files may be
compressed with gzip or zstd; - is standard input.`

// openInput opens the INPUTs, and shows how far their reading has come.
func openInput(cmd *cobra.Command, paths []string, options corpus.Options) (*corpus.Input, error) {
	options.OpenCrawl, options.Stdin = openCrawlInput, cmd.InOrStdin()
	options.Progress = func(surveying bool, pages int) {
		step := "reading"
		if surveying {
			step = "surveying"
		}
		console.Update(fmt.Sprintf("%s: %s", step, terminal.Count(pages, "page")))
	}
	in, err := corpus.Open(cmd.Context(), paths, options)
	if _, damaged := errors.AsType[*corpus.DamageError](err); damaged {
		return nil, err
	}
	return in, usage(err)
}

func openCrawlInput(ctx context.Context, place string) (store.Records, error) {
	return control.Open(ctx, locate(place))
}

// needsInput is the Args of a command that takes INPUTs.
func needsInput(_ *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return errors.New("name an INPUT: a WARC file, a crawl's folder, HTML or PDF files, or JSON Lines or CSV records")
	}
	return nil
}

// readList reads the file that a flag names, if it names one. The file - is standard input.
func readList[T any](flag, path string, read func(in io.Reader, name string) ([]T, error)) ([]T, error) {
	switch path {
	case "":
		return nil, nil
	case "-":
		return read(os.Stdin, "standard input")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--%w", session.FileError(flag, path, err))
	}
	defer file.Close()
	return read(file, path)
}
