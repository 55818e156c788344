package sample

import "testing"

func TestPathLeavesOutTheNameOfAFoldersPage(t *testing.T) {
	for rest, want := range map[string]string{
		"":                         "",
		"?a=index":                 "?a=index",
		"/index.html":              "/",
		"/a/index.htm":             "/a/",
		"/w/index.php?title=A/b.c": "/w/?title=A/b.c",
		"/index/a.html":            "/index/a.html",
		"/hash-index.html":         "/hash-index.html",
	} {
		if got := Path("http://a.test" + rest); got != want {
			t.Errorf("the path of %q is %q, want %q", rest, got, want)
		}
	}
}
