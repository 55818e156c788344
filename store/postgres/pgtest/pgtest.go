// Package pgtest starts throwaway PostgreSQL servers on loopback, for tests.
package pgtest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Password is the password of the servers' one user, postgres.
const Password = "open-sesame-4711"

// Server is a running PostgreSQL.
type Server struct {
	Addr string // host:port

	tb        testing.TB
	tools     string
	home      string
	process   *exec.Cmd
	databases atomic.Int32
}

// Start starts a server that lasts as long as the test. Where PostgreSQL is not installed it skips the test,
// or fails it if CI is "true".
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, tools: findTools()}
	if s.tools == "" && os.Getenv("CI") == "true" {
		tb.Fatal("PostgreSQL is not installed, and CI must test against it")
	} else if s.tools == "" {
		tb.Skip("PostgreSQL is not installed, so --store is not tested; on Debian: apt-get install postgresql")
	}
	var err error
	s.home, err = os.MkdirTemp("", "pgtest") //nolint:usetesting // The server's user could not enter the test's own folder.
	s.must(err)
	tb.Cleanup(func() {
		s.Stop()
		s.must(os.RemoveAll(s.home))
	})
	s.must(handOver(s.home))
	s.must(os.WriteFile(filepath.Join(s.home, "password"), []byte(Password), 0o644))
	initdb := s.command("initdb", "-D", "data", "-U", "postgres", "-A", "password", "--pwfile", "password", "-E", "UTF8", "--no-locale", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		tb.Fatalf("initdb: %v\n%s", err, out)
	}
	s.Addr = s.freeAddr()
	s.Resume()
	return s
}

func (s *Server) freeAddr() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer listener.Close()
	return listener.Addr().String()
}

// findTools gives the folder of PostgreSQL's programs, which Debian keeps off the PATH.
func findTools() string {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path)
	}
	if paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(paths) > 0 {
		return filepath.Dir(paths[len(paths)-1])
	}
	return ""
}

func (s *Server) must(err error) {
	s.tb.Helper()
	if err != nil {
		s.tb.Fatal(err)
	}
}

func (s *Server) command(tool string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.tools, tool), args...)
	cmd.Dir = s.home
	s.must(asServerUser(cmd))
	return cmd
}

// Resume starts a stopped server, and waits until it answers.
func (s *Server) Resume() {
	s.tb.Helper()
	log, err := os.Create(filepath.Join(s.home, "log"))
	s.must(err)
	defer log.Close()
	host, port, _ := net.SplitHostPort(s.Addr)
	s.process = s.command("postgres", "-D", "data", "-h", host, "-p", port, "-k", "", "-c", "fsync=off")
	s.process.Stderr = log
	s.must(s.process.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if err := execute(s.URL("postgres"), "SELECT 1"); err == nil {
			return
		} else if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			s.tb.Fatalf("PostgreSQL did not start: %v\n%s", err, said)
		}
	}
}

// Stop ends the server as a crash would, with no checkpoint.
func (s *Server) Stop() {
	if s.process != nil {
		s.must(s.command("pg_ctl", "stop", "-D", "data", "-m", "immediate", "--no-wait").Run())
		_ = s.process.Wait() // Its status says only how it was stopped.
		s.process = nil
	}
}

// URL names a database of the server.
func (s *Server) URL(database string) string {
	return fmt.Sprintf("postgres://postgres:%s@%s/%s?sslmode=disable", Password, s.Addr, database)
}

// Database makes an empty database and gives its URL.
func (s *Server) Database(tb testing.TB) string {
	tb.Helper()
	name := "crawl" + strconv.Itoa(int(s.databases.Add(1)))
	Exec(tb, s.URL("postgres"), "CREATE DATABASE "+name)
	return s.URL(name)
}

// Exec runs SQL in the database at url.
func Exec(tb testing.TB, url, sql string) {
	tb.Helper()
	if err := execute(url, sql); err != nil {
		tb.Fatalf("%s: %v", sql, err)
	}
}

func execute(url, sql string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql)
	return err
}
