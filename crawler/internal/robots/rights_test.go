package robots

import "testing"

func TestReserved(t *testing.T) {
	const paths = "User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /open/ train-ai=y\nContent-Usage: /*.pdf$\tsearch=n # why not\n"
	for _, c := range []struct{ file, path, want string }{
		{"User-agent: *\nContent-Signal: search=yes, ai-train=no\nAllow: /", "/a", "ai-train"},
		{"content-signal: ai-input=no\nUser-agent: Forage\nAllow: /", "/a", "ai-input"},
		{"User-agent: Other\nContent-Signal: ai-train=no\n\nUser-agent: *\nAllow: /", "/a", ""},
		{"User-agent: *\nContent-Signal: ai-train=no\nUser-agent: Forage\nContent-Signal: search=no", "/a", "search"},
		{"User-agent: *\nContent-Usage: train-ai=y\nContent-Usage: train-ai=n", "/a", "ai-train"},
		{"User-agent: *\nContent-Signal: ai-input=no\nContent-Usage: /a train-ai=n", "/a", "ai-train,ai-input"},
		{paths, "/a", "ai-train"},
		{paths, "/open/a", ""},
		{paths, "/a.pdf", "search"},
	} {
		if got := Parse([]byte(c.file)).Reserved("https://a.test" + c.path).String(); got != c.want {
			t.Errorf("%q reserves %q for %s, want %q", c.file, got, c.path, c.want)
		}
	}
}

func TestParseMining(t *testing.T) {
	rules := ParseMining([]byte(`[{"location": "/free/*", "tdm-reservation": 0}, {"location": 7}, {"location": "/", "tdm-reservation": "1"},
		{"location": "/late/", "tdm-reservation": 0}]`))
	for path, want := range map[string]bool{"/free/a": true, "/a": false, "/late/a": false} {
		if got, _ := rules.Allows(path); got != want {
			t.Errorf("mining %s is allowed: %v", path, got)
		}
	}
	if allowed, _ := ParseMining([]byte("<html>Not found")).Allows("/a"); !allowed {
		t.Error("a page of HTML reserved something")
	}
}
