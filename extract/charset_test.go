package extract

import (
	"net/http"
	"strings"
	"testing"

	"golang.org/x/net/html/charset"
)

func TestUndeclaredCharsets(t *testing.T) {
	style := "<style>" + strings.Repeat("p { margin: 0 } ", 1000) + "</style>"
	for name, text := range map[string]string{
		"utf-8":        "Les abeilles préfèrent l’été.",
		"windows-1252": "Les abeilles préfèrent l’été, et elles vont de fleur en fleur dans les champs.",
		"latin1":       "Professor José teaches this course, and the notes are here.",
		"windows-1251": "Пчёлы живут в ульях и собирают мёд всё лето, а пасечник смотрит за ними.",
		"koi8-r":       "Пчёлы живут в ульях и собирают мёд всё лето, а пасечник смотрит за ними.",
		"shift_jis":    "蜜蜂は夏の間ずっと花の蜜を集めています。養蜂家は毎朝その巣箱を調べるのです。",
		"iso-2022-jp":  "蜜蜂は夏の間ずっと花の蜜を集めています。",
		"gbk":          "蜜蜂在花园里采蜜，养蜂人每天早上都要检查蜂箱，看看蜂王是不是还在产卵。",
	} {
		encoding, _ := charset.Lookup(name)
		body, _ := encoding.NewEncoder().String(style + "<p>" + text)
		if got := parseAs("text/html", body).Text; got != text {
			t.Errorf("%s gave %q", name, got)
		}
	}
}

func TestDeclaredCharsets(t *testing.T) {
	const honey = "\xec\xb8\xe4"
	for _, c := range []struct {
		contentTypes []string
		body         string
	}{
		{[]string{"text/html; charset=windows-1251; dir"}, honey},
		{[]string{"text/html;Charset = 'CP1251', text/html"}, honey},
		{[]string{"text/html", "text/html; charset=windows-1251"}, honey},
		{[]string{"text/html; charset=none"}, "<meta charset=nonsense><meta name=a content='charset=koi8-r'><meta charset=cp1251>" + honey},
		{[]string{"text/html"}, `<?xml version="1.0" encoding="windows-1251"?>` + honey},
		{[]string{"text/html"}, "<meta charset=utf-16>мёд"},
	} {
		if got := Parse(pageURL, http.Header{"Content-Type": c.contentTypes}, []byte(c.body)).Text; got != "мёд" {
			t.Errorf("%q as %q gave %q", c.body, c.contentTypes, got)
		}
	}
}
