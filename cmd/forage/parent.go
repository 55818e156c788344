package main

import (
	"context"
	"os"
)

// stopOnInput ends the context when standard input has a byte or is closed, if FORAGE_STOP_ON_INPUT is set. A program
// that runs Forage can so stop it in order on any system, and leaves no crawl running if it is killed itself.
func stopOnInput(ctx context.Context) context.Context {
	if os.Getenv("FORAGE_STOP_ON_INPUT") == "" {
		return ctx
	}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		_, _ = os.Stdin.Read(make([]byte, 1))
	}()
	return ctx
}
