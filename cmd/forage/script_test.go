package main

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/forage/forage/store/postgres/pgtest"
)

func TestMain(m *testing.M) {
	testscript.Main(withPlainProgram{m}, map[string]func(){"forage": main})
}

// withPlainProgram spares the tests most of the race detector's cost: they start the program some hundreds of times,
// mostly to read what it prints. Under -race it puts an ordinary build first on the PATH. A script in which several
// things go on at once takes the test's own build with "env PATH=$RACE_PATH".
type withPlainProgram struct{ *testing.M }

func (m withPlainProgram) Run() int {
	_ = os.Setenv("HF_HUB_OFFLINE", "1") // no test downloads word vectors unless it says so
	path := os.Getenv("PATH")
	_ = os.Setenv("RACE_PATH", path)
	if info, ok := debug.ReadBuildInfo(); !ok || !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return m.M.Run()
	}
	dir, err := os.MkdirTemp("", "forage")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", dir, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		log.Printf("building the program: %v\n%s", err, out)
		return 1
	}
	_ = os.Setenv("PATH", dir+string(os.PathListSeparator)+path)
	return m.M.Run()
}

// TestScript runs the real program through the scripts in testdata/script. Beside testscript's own commands they have:
//
//	serve DIR NAME       serves the folder on loopback; $NAME is its URL, and NAME.log gets a line for each request
//	plant DIR N          writes a site with N pages about bees and N about trains
//	chat NAME KEY WORD   serves a chat API at $NAME, which calls a page relevant if its URL holds the word
//	exits STATUS CMD...  is exec, but wants that exit status
//	expand FILE...       replaces $VARIABLES in the files
//	await CMD...         runs the command again and again until it succeeds
//	age FILE...          makes the files an hour old
//	awaitgrep RE FILE    waits until the file matches
func TestScript(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/script")
}

// TestScriptOnPostgres gives its script an empty database, as $STORE.
func TestScriptOnPostgres(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/postgres", "STORE="+pgtest.Start(t).Database(t))
}

func runScripts(t *testing.T, dir string, variables ...string) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, "GORACE=atexit_sleep_ms=0", "HF_HUB_OFFLINE=1", "RACE_PATH="+os.Getenv("RACE_PATH")), variables...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": scriptServe, "exits": scriptExits, "expand": scriptExpand, "plant": scriptPlant,
			"await": scriptAwait, "awaitgrep": scriptAwaitGrep, "chat": scriptChat, "age": scriptAge,
		},
	})
}

// scriptServe logs a request as its path, then its Authorization, Cookie and X-Key headers and If-Modified-Since.
func scriptServe(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: serve DIR NAME")
	}
	log, err := os.OpenFile(ts.MkAbs(args[1]+".log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	ts.Check(err)
	files := http.FileServer(http.Dir(ts.MkAbs(args[0])))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		line := []string{r.URL.RequestURI()}
		for _, name := range []string{"Authorization", "Cookie", "X-Key", "If-Modified-Since"} {
			if value := r.Header.Get(name); value != "" {
				line = append(line, name+"="+value)
			}
		}
		fmt.Fprintln(log, strings.Join(line, " "))
		files.ServeHTTP(w, r)
	}))
	ts.Defer(func() {
		server.Close()
		ts.Check(log.Close())
	})
	ts.Setenv(args[1], server.URL)
	ts.Setenv(args[1]+"_HOST", server.Listener.Addr().String())
}

func scriptExits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS CMD...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func scriptExpand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: expand FILE...")
	}
	for _, name := range args {
		ts.Check(os.WriteFile(filepath.Clean(ts.MkAbs(name)), []byte(os.Expand(ts.ReadFile(name), ts.Getenv)), 0o600))
	}
}

func scriptAge(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: age FILE...")
	}
	for _, name := range args {
		ts.Check(os.Chtimes(ts.MkAbs(name), time.Time{}, time.Now().Add(-time.Hour)))
	}
}

func scriptAwait(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: await CMD...")
	}
	eventually(ts, func() bool { return ts.Exec(args[0], args[1:]...) == nil })
}

func scriptAwaitGrep(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: awaitgrep RE FILE")
	}
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	eventually(ts, func() bool {
		text, err := os.ReadFile(ts.MkAbs(args[1]))
		return err == nil && pattern.Match(text)
	})
}

func eventually(ts *testscript.TestScript, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("still not so after a minute")
		}
	}
}
