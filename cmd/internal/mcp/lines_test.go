package mcp

import (
	"bufio"
	"encoding/json"
	"io"
	"strings"
	"testing"
)

func TestALineThatIsNoMessageGetsAnErrorAndTheServerGoesOn(t *testing.T) {
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- Serve(t.Context(), Lines(in, out), Options{Root: t.TempDir()})
		out.Close()
	}()
	lines := bufio.NewReader(replies)
	for _, c := range []struct{ line, want string }{
		{`{"jsonrpc": "2.0", oops`, "-32700"},
		{`{"id": 1, "method": "ping"}`, "-32600"},
		{`[]`, "-32600"},
		{`[1]`, `[{"jsonrpc":"2.0","id":null`},
		{`[{"jsonrpc": "2.0", "id": "a", "method": "ping"}, {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 0}}, ` +
			`{"jsonrpc": "2.0", "id": 2, "method": "ping"}]`, `"result":{}},{"jsonrpc":"2.0","id":`},
		{`"` + strings.Repeat("x", maxLine) + `"`, "at most"},
		{"\n\uFEFF" + `{"jsonrpc": "2.0", "id": 7, "method": "ping"}` + "\r", `"id":7,"result"`},
	} {
		_, err := io.WriteString(requests, c.line+"\n")
		must(t, err)
		if reply, err := lines.ReadString('\n'); !strings.Contains(reply, c.want) {
			t.Fatalf("%.40q gave %q, %v", c.line, reply, err)
		}
	}
	must(t, requests.Close())
	must(t, <-served)
}

func TestAnArgumentHasOneType(t *testing.T) {
	type arguments struct {
		Depth *int
		Pages []struct{ Tags []string }
	}
	schema, err := json.Marshal(argumentsOf[arguments]())
	if err != nil || strings.Contains(string(schema), `"type":[`) || !strings.Contains(string(schema), `"type":"integer"`) {
		t.Errorf("%s, %v", schema, err)
	}
}
