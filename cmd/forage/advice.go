package main

import (
	"errors"
	"fmt"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/embedding"
	"github.com/forage/forage/crawler/fetch"
	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/crawler/session"
	"github.com/forage/forage/store"
)

// advise words the library's errors for the command line: it names the flag at fault, and says what to type next.
func advise(err error, at control.Location) error {
	switch e := err.(type) { //nolint:errorlint // it walks the tree itself, to reword each branch
	case interface{ Unwrap() []error }:
		if errors.Join(e.Unwrap()...).Error() != err.Error() {
			break // one message that wraps several
		}
		var faults []error
		for _, branch := range e.Unwrap() {
			faults = append(faults, advise(branch, at))
		}
		return errors.Join(faults...)
	case *session.InvalidError:
		return usage(advise(e.Err, at))
	case usageError:
		return usage(advise(e.error, at))
	case *session.SettingError:
		return fmt.Errorf("--%s: %w", e.Setting, advise(e.Err, at))
	case *scope.RuleError:
		return fmt.Errorf("--%w", e)
	case *session.MismatchError:
		return fmt.Errorf("the crawl %s %s; start another with --dir, or queue more URLs in this one with forage add", describePlace(at), e.How)
	case *session.SecretError:
		if e.Login != "" {
			return fmt.Errorf(`%w; give its seed again with the user name and password, or --header "" to go on without them`, e)
		}
		return fmt.Errorf(`%w; give --%s again, or --%[2]s "" to go on without it`, e, e.Setting)
	}
	switch {
	case errors.Is(err, store.ErrInUse):
		return fmt.Errorf("the folder %w; watch it with forage status%s, or give this crawl another --dir", err, locationArgument(at))
	case errors.Is(err, fetch.ErrNoBrowser):
		return fmt.Errorf("%w, or give its path with --browser", err)
	case errors.Is(err, judge.ErrNoURL):
		return fmt.Errorf("%w; give --judge-url, such as http://localhost:11434/v1 for Ollama, or set OPENAI_BASE_URL", err)
	case errors.Is(err, session.ErrNoSeeds):
		return fmt.Errorf("%w %s; give a URL to start from, or --topic with --search, or try forage demo", err, describePlace(at))
	case errors.Is(err, session.ErrNoLabels):
		return fmt.Errorf("%w; give their labels with --labels FILE", err)
	case errors.Is(err, session.ErrNoTarget):
		return fmt.Errorf("%w, or give --topic", err)
	case errors.Is(err, session.ErrNotAFile):
		return fmt.Errorf(`%w; send one cookie with --header "Cookie: name=value"`, err)
	}
	return adviseDownload(err)
}

func adviseDownload(err error) error {
	if missing, ok := errors.AsType[*embedding.NotCachedError](err); ok {
		return fmt.Errorf("%w; %s fetches it", err, downloadCommandFor(missing.Name))
	}
	if damaged, ok := errors.AsType[*embedding.DamagedError](err); ok {
		return fmt.Errorf("%w; %s repairs it", err, downloadCommandFor(damaged.Name))
	}
	return err
}

func downloadCommandFor(model string) string {
	switch model {
	case embedding.Default:
		return "forage download"
	case embedding.Multilingual:
		return "forage download " + embedding.MultilingualShort
	}
	return "forage download " + model
}
