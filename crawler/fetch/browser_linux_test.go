package fetch

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// usersOf counts the processes whose command line names a folder.
func usersOf(folder string) (n int) {
	paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range paths {
		if line, _ := os.ReadFile(path); bytes.Contains(line, []byte(folder)) {
			n++
		}
	}
	return n
}

func TestNoBrowserOutlivesItsOwner(t *testing.T) {
	if os.Getenv("FORAGE_TEST_OWNER") != "" {
		startBrowser(t, Options{})
		fmt.Println("started")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	if testing.Short() {
		t.Skip("it starts a browser")
	}
	for _, how := range []string{"closed", "killed"} {
		folder, err := os.MkdirTemp("", "") //nolint:usetesting // Chromium's socket needs a shorter path than t.TempDir's.
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = os.RemoveAll(folder) })
		owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		owner.Env = append(os.Environ(), "FORAGE_TEST_OWNER=1", "TMPDIR="+folder)
		in, _ := owner.StdinPipe()
		out, _ := owner.StdoutPipe()
		if err := owner.Start(); err != nil {
			t.Fatal(err)
		}
		if line, _ := bufio.NewReader(out).ReadString('\n'); line != "started\n" {
			_ = owner.Wait()
			startBrowser(t, Options{}) // It skips if there is no browser.
			t.Fatalf("the owner said %q", line)
		}
		if usersOf(folder) == 0 {
			t.Fatal("the browser's processes cannot be seen")
		}
		if how == "killed" {
			_ = owner.Process.Kill()
		} else {
			_ = in.Close()
		}
		_ = owner.Wait()
		eventually(t, "the browser of a "+how+" owner to go", func() bool { return usersOf(folder) == 0 })
	}
}
