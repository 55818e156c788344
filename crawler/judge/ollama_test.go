package judge_test

import (
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/forage/forage/crawler/judge"
	"github.com/forage/forage/crawler/judge/internal/chat"
	"github.com/forage/forage/crawler/judge/ledger"
)

// startOllama serves the model in the folder FORAGE_TEST_CHAT_MODEL under the name "tiny", and gives the API's URL.
func startOllama(t *testing.T) string {
	t.Helper()
	model := os.Getenv("FORAGE_TEST_CHAT_MODEL")
	if model == "" || testing.Short() {
		t.Skip("it needs ollama on PATH, and a model's folder in FORAGE_TEST_CHAT_MODEL")
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address, home := free.Addr().String(), t.TempDir()
	_ = free.Close()
	ollama := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "ollama", args...)
		cmd.Env = append(os.Environ(), "HOME="+home, "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that it ends its runner
		cmd.WaitDelay = 10 * time.Second
		return cmd
	}
	server := ollama("serve")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		response, err := http.Get("http://" + address)
		if err == nil {
			_ = response.Body.Close()
			break
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
	recipe := filepath.Join(home, "Modelfile")
	if err := os.WriteFile(recipe, []byte("FROM "+model+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := ollama("create", "tiny", "-f", recipe).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return "http://" + address + "/v1"
}

// A model this small labels badly, so this tests the protocol and not the labels.
func TestAgainstOllama(t *testing.T) {
	url := startOllama(t)
	unknown := must(judge.New(judge.Options{Model: "unheard-of", URL: url}))
	defer unknown.Close()
	_, err := unknown.Greet(t.Context())
	if failed, ok := errors.AsType[*chat.Error](err); !ok || failed.Cause != chat.NoModel {
		t.Errorf("an unknown model: %v", err)
	}

	j, crawl := must(judge.New(judge.Options{Model: "tiny", URL: url, Budget: 2})), copyOfCrawl(t)
	defer j.Close()
	must(j.Greet(t.Context()))
	if err := j.Start(t.Context(), judge.Crawl{Records: crawl}).Finish(); err != nil {
		t.Fatal(err)
	}
	l := must(ledger.Load(t.Context(), crawl))
	t.Logf("%+v", l)
	if len(l.Answers) != 2 || l.Answers[0].Label == "" && l.Answers[1].Label == "" || l.TokensIn < 200 || l.TokensOut == 0 {
		t.Errorf("want two pages read, a label and the tokens counted; got %+v", l)
	}
}
