package extract

import (
	"net/http"
	"testing"
)

func TestRights(t *testing.T) {
	const tdm = "<meta name=TDM-Reservation content="
	for _, c := range []struct {
		header, value, source string
		site                  bool
		want                  string
	}{
		{"Content-Signal", "search=yes, AI-Train=no", "", false, "ai-train"},
		{"Content-Usage", "train-ai=n, ai-use=n;x=1, search=n, search=y", "", false, "ai-train,ai-input"},
		{"Content-Usage", "bots=n, search=y", "", false, "ai-train,ai-input"},
		{"Content-Usage", `train-ai, search="n"`, "", false, ""},
		{"X-Robots-Tag", "noai, noimageai", "", false, "ai-train"},
		{"X-Robots-Tag", "otherbot: noai", "<meta name=robots content=noimageai>", false, ""},
		{"Tdm-Reservation", "1", "", false, "ai-train,ai-input"},
		{"Tdm-Reservation", "1", tdm + "0>", true, ""},
		{"Tdm-Reservation", "yes", "", true, "ai-train,ai-input"},
		{"Tdm-Reservation", "0", "<meta name=robots content='index, NoAI'>", true, "ai-train"},
		{"Server", "", tdm + "1>", false, "ai-train,ai-input"},
	} {
		d := Parse("https://a.test/", http.Header{c.header: {c.value}}, []byte(c.source))
		if got := d.Rights.Reserved(c.site).String(); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}
