package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Pooler starts a PgBouncer in transaction mode before the server, with size connections to each database, and gives
// its address. Where PgBouncer is not installed it skips the test, or fails it if CI is "true".
func (s *Server) Pooler(tb testing.TB, size int) string {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil && os.Getenv("CI") == "true" {
		tb.Fatal("PgBouncer is not installed, and CI must test against it")
	} else if err != nil {
		tb.Skip("PgBouncer is not installed; on Debian: apt-get install pgbouncer")
	}
	addr := s.freeAddr()
	host, serverPort, _ := net.SplitHostPort(s.Addr)
	_, port, _ := net.SplitHostPort(addr)
	settings := fmt.Sprintf(`[databases]
* = host=%[1]s port=%[2]s
[pgbouncer]
listen_addr = %[1]s
listen_port = %[3]s
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = transaction
default_pool_size = %[4]d
`, host, serverPort, port, size)
	s.must(os.WriteFile(filepath.Join(s.home, "pooler.ini"), []byte(settings), 0o644))
	s.must(os.WriteFile(filepath.Join(s.home, "users"), fmt.Appendf(nil, "%q %q\n", "postgres", Password), 0o644))
	pooler := exec.Command(program, "pooler.ini")
	pooler.Dir = s.home
	s.must(asServerUser(pooler))
	s.must(pooler.Start())
	tb.Cleanup(func() {
		s.must(pooler.Process.Kill())
		_ = pooler.Wait() // Its status says only that it was killed.
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", addr); err == nil {
			s.must(conn.Close())
			return addr
		} else if time.Now().After(deadline) {
			tb.Fatalf("PgBouncer did not start: %v", err)
		}
	}
}
