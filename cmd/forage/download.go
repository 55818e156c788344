package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/forage/forage/configs"
	"github.com/forage/forage/crawler/embedding"
)

func downloadCommand() *cobra.Command {
	settings := configs.NewCrawl()
	cmd := &cobra.Command{
		Use:   "download [NAME]",
		Short: "Fetch the sentence model ahead of time",
		Long: `Fetch the default sentence model, or the model NAME, from the Hugging Face hub into its cache,
and print the model's folder. What is there already is checked, and fetched again if damaged.

A crawl does this itself when it first needs one. Do it ahead for a machine that will be
offline, or for --replay. HF_HOME, HF_ENDPOINT, HF_HUB_OFFLINE and HF_TOKEN apply.`,
		Example: `  forage download
  forage download ` + embedding.MultilingualShort,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			table, err := embedding.Download(cmd.Context(), append(args, embedding.Default)[0], embedding.Options{
				Proxy: settings.Fetch.Proxy, OnNotice: console.Say, OnProgress: showDownload(console.Update),
			})
			if err != nil {
				return err
			}
			console.Clear()
			_, err = fmt.Fprintln(cmd.OutOrStdout(), table.Dir())
			return err
		},
	}
	addFlags(cmd, settings.Flags(), "proxy")
	return cmd
}

func showDownload(update func(string)) func(done, total int64) {
	return func(done, total int64) {
		update("downloading: " + embedding.Megabytes(done) + " of " + embedding.Megabytes(total))
	}
}
