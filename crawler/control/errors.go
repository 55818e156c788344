package control

import (
	"fmt"
)

// InputError is a request that cannot be right, whatever the crawl holds. It has changed nothing.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }
func (e InputError) Unwrap() error { return e.Err }

// InputErrorf makes an InputError as fmt.Errorf would.
func InputErrorf(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }
