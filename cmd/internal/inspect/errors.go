package inspect

import (
	"errors"
	"fmt"
)

// MissingError is a request for something that the crawl does not have, or not yet.
type MissingError struct{ Err error }

func (e MissingError) Error() string { return e.Err.Error() }
func (e MissingError) Unwrap() error { return e.Err }

// Missingf makes a MissingError as fmt.Errorf would.
func Missingf(format string, args ...any) error { return MissingError{fmt.Errorf(format, args...)} }

// The causes of a MissingError for which a caller has a next step to offer.
var (
	ErrNotStored = errors.New("is no stored page")        // Explain says why
	ErrNotLinked = errors.New("no crawled page links to") // and it is in scope, so it can be added
)
