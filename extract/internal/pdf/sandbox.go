package pdf

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// maxInstances times maxMemory bounds what PDFs can take together.
const maxInstances = 4

// pool compiles PDFium, which takes seconds unless the user's cache has it from an earlier run.
var pool = sync.OnceValues(func() (pdfium.Pool, error) {
	const wasmPage = 64 << 10
	// Checking for the end of a context makes PDFium four times slower. Without it nothing can stop a stuck parse,
	// which would also hold up the garbage collector, and with that the whole program.
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxMemory / wasmPage).
		WithCloseOnContextDone(true)
	if cache, err := diskCache(); err == nil {
		if started, err := startPool(config.WithCompilationCache(cache)); err == nil {
			return started, nil
		}
	}
	return startPool(config) // A cache that is missing, full or damaged costs only time.
})

func diskCache() (wazero.CompilationCache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return wazero.NewCompilationCacheWithDir(filepath.Join(dir, "forage", "pdfium"))
}

func startPool(config wazero.RuntimeConfig) (pdfium.Pool, error) {
	return webassembly.Init(webassembly.Config{
		MaxTotal:      min(runtime.GOMAXPROCS(0), maxInstances),
		RuntimeConfig: config,
		FSConfig:      wazero.NewFSConfig(), // The default mounts the whole disk.
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
}

// inSandbox runs work in a fresh instance, which is killed if the work stalls, takes too long or is no longer wanted.
// Waiting for a free instance does not count.
func inSandbox(ctx context.Context, timeLeft, stepTime time.Duration, work func(*sandbox) error) error {
	instances, err := pool()
	if err != nil {
		return fmt.Errorf("cannot start the PDF reader: %w", err)
	}
	instance, err := instances.GetInstanceWithContext(ctx)
	if ctx.Err() != nil && err != nil {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("cannot start the PDF reader: %w", err)
	}

	s := newSandbox(instance)
	ctx, cancel := context.WithTimeoutCause(ctx, timeLeft, fmt.Errorf("%w: it takes over %v to read", errLimit, maxTime))
	defer cancel()
	ctx, stall := context.WithCancelCause(ctx)
	defer stall(nil)
	watchdog := time.AfterFunc(stepTime, func() { stall(fmt.Errorf("%w: one page takes over %v to read", errLimit, stepTime)) })
	defer watchdog.Stop()
	killed := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		_ = instance.Kill() // The work fails, and says so.
		close(killed)
	})

	s.stepped = func() { watchdog.Reset(stepTime) }
	err = work(s)
	if !spare() {
		<-killed
		return context.Cause(ctx)
	}
	_ = instance.Kill() // Its memory goes as a whole, and one that has trapped cannot be closed in order.
	if s.err != nil {
		return errTrapped
	}
	return err
}
