package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// scriptChat serves a chat API that wants one key, and calls a page relevant if its URL holds a word.
func scriptChat(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: chat NAME KEY WORD")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		if key := r.Header.Get("Authorization"); json.NewDecoder(r.Body).Decode(&request) != nil || key != "Bearer "+args[1] {
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error": {"message": %q}}`, "wrong key: "+key)
			return
		}
		label := "other"
		if url, _, _ := strings.Cut(request.Messages[1].Content, "\n"); strings.Contains(url, args[2]) {
			label = "relevant"
		}
		reply := fmt.Sprintf(`{"reason": "Its URL tells.", "label": %q}`, label)
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %q}}], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}`, reply)
	}))
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.URL+"/v1")
}
