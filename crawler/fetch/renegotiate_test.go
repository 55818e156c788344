package fetch

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Go's server cannot renegotiate, so this one is OpenSSL's. It does as IIS does: it reads the request, asks for a new
// handshake, and answers once that is done.
func TestAServerThatRenegotiates(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip(err)
	}
	lender := httptest.NewTLSServer(nil) // of its certificate
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	both := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})
	both = append(both, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file := filepath.Join(t.TempDir(), "server.pem")
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}

	server := exec.CommandContext(t.Context(), "openssl", "s_server", "-accept", "127.0.0.1:0", "-naccept", "1", "-tls1_2", "-state", "-cert", file)
	commands, _ := server.StdinPipe()
	output, _ := server.StdoutPipe()
	server.Stderr = server.Stdout
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	lines := bufio.NewScanner(output)
	await := func(start string) (rest string) {
		for lines.Scan() {
			if rest, ok := strings.CutPrefix(lines.Text(), start); ok {
				return rest
			}
		}
		return ""
	}

	address := await("ACCEPT ")
	go func() {
		await("GET /")
		fmt.Fprint(commands, "r\n")
		await("SSL_accept:SSLv3/TLS write hello request")
		await("SSL_accept:SSLv3/TLS write finished")
		fmt.Fprint(commands, "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nagain")
	}()
	c := newClient(t, Options{AllowPrivate: true})
	trust(c, lender)
	if body := get(t, c, "https://"+address+"/").Body; string(body) != "again" {
		t.Errorf("got %q", body)
	}
}
