package extract

import (
	"slices"
	"strings"
)

// The stems of words, in lower case, that notices about cookies use in some thirty languages.
var (
	cookieStems = strings.Fields("cookie ciastecz çerez eväste kakor süti kolačić informasjonskaps slapuk küpsis sīkdat piškot traceurs " +
		"témoins galetes kuki куки бисквитк クッキー 쿠키 คุกกี้ कुकी کوکی עוגיות الارتباط")
	consentStems = strings.Fields("accept accett acept aceit akzept akcept consent consens agree zustimm einwillig einverstanden toestemm " +
		"akkoord godkänn godta samtyk samtyck hyväksy souhlas súhlas zgod zgadzam kabul elfogad suglas prihva setuju αποδ συμφων " +
		"соглас приня прийня погодж прием 同意 接受 동의 수락 ยอมรับ स्वीकार موافق قبول אישור מסכים")
)

// MentionsCookies reports whether a text has a word for cookies.
func MentionsCookies(text string) bool { return hasStem(text, cookieStems) }

// MentionsConsent reports whether a text has a word for agreeing.
func MentionsConsent(text string) bool { return hasStem(text, consentStems) }

func hasStem(text string, stems []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(text, stem) })
}

// AsksForConsent reports whether the page does little but ask its reader to accept cookies: it is short, and its title,
// a heading or most of its text is about that.
func (d *Doc) AsksForConsent() bool {
	const maxText = 5000
	if len(d.Text) > maxText || !MentionsCookies(d.Text) && !MentionsConsent(d.Title+d.Headings) {
		return false
	}
	asks := func(text string) bool { return MentionsCookies(text) || MentionsConsent(text) }
	asking := 0
	for _, s := range d.Segments {
		if asks(d.TextOf(s)) {
			asking += s.End - s.Start
		}
	}
	return asks(d.Title+" "+d.Headings) || 3*asking > 2*len(d.Text)
}
