package session

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// InvalidError is a mistake in a Spec, or in a file that it names. It may wrap any of the others here.
type InvalidError struct{ Err error }

func (e *InvalidError) Error() string { return e.Err.Error() }
func (e *InvalidError) Unwrap() error { return e.Err }

// The mistakes that need no detail.
var (
	ErrNoSeeds  = errors.New("there is nothing to resume")
	ErrNoLabels = errors.New("none of these pages has a label")
	ErrNoTarget = errors.New("every label is other; label a few pages that you want")
	ErrNotAFile = errors.New("this is no cookies.txt file")
)

// SettingError is a mistake in one setting.
type SettingError struct {
	Setting string // its name in lower case, and then its value if that is needed to find the mistake
	Err     error
}

func (e *SettingError) Error() string { return e.Setting + ": " + e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

// FileError gives a SettingError for each line of an error in the file that a setting names, or nil for nil.
func FileError(setting, path string, err error) error {
	if err == nil {
		return nil
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	var faults []error
	for line := range strings.SplitSeq(err.Error(), "\n") {
		faults = append(faults, &SettingError{setting + " " + path, errors.New(line)})
	}
	return errors.Join(faults...)
}

// MismatchError says that a Spec describes another crawl than the one that is there.
type MismatchError struct {
	How string // completes "the crawl ..."
}

func (e *MismatchError) Error() string { return "the crawl " + e.How }

// SecretError says that an earlier run used a secret, which has been neither given again nor dropped.
type SecretError struct {
	Setting string
	Login   string // the host, if the secret was a seed's user name and password
}

func (e *SecretError) Error() string {
	if e.Login != "" {
		return fmt.Sprintf("this crawl logged in to %s, and secrets are not saved", e.Login)
	}
	return fmt.Sprintf("this crawl used a secret in its %s, and secrets are not saved", e.Setting)
}
