package extract

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func TestFormsOfAWordAreOneTerm(t *testing.T) {
	a := NewAnalyzer(Rules{})
	for _, c := range []struct{ language, stopWords, forms string }{
		{"de", "über die fuer", "Sicherung Sicherungen"},
		{"de", "dass daß", "Bücher Buecher BÜCHERN"},
		{"de", "", "Straße Strasse"},
		{"it", "delle più", "ricetta ricette"},
		{"pt", "não uma", "abelha abelhas"},
		{"nl", "het een", "boek boeken"},
		{"da", "og også", "bog bogen"},
		{"fi", "ja että", "talo talossa"},
		{"ro", "și şi", "știință ştiinţă"},
		{"tr", "ve için", "kitap kitaplar kitapları"},
		{"tr", "", "ışık Işık"},
		{"ga", "agus", "bád mbád"},
		{"ar", "في إلى الى", "كتاب الكتاب كِتَاب كتـاب"},
		{"ta", "ஒரு", "பறவை பறவைகள்"},
		{"ru", "её ещё", "пчёлы пчелы пче\u0301лами"},
		{"ru", "the", "backup backups"},
		{"fa", "از كه", "کتابی كتابي"},
		{"el", "και ΑΠΟ", "κόσμος ΚΟΣΜΟΣ"},
		{"he", "", "שלום שָׁלוֹם"},
		{"es", "cómo", "programación programacion"},
		{"fr", "les cette", "cœur coeur"},
		{"en", "the", "café cafe cafe\u0301"},
		{"en", "", "ﬁle ｆｉｌｅ files"},
	} {
		words := a.Words(nil, c.stopWords+" "+c.forms, c.language)
		if len(words) != len(strings.Fields(c.forms)) || len(slices.Compact(words)) != 1 {
			t.Errorf("%q after %q in %s gave %v", c.forms, c.stopWords, c.language, a.Components(&Doc{Text: c.stopWords + " " + c.forms, Language: c.language}, nil).Text)
		}
	}
}

func TestLettersOfTheirOwnStayApart(t *testing.T) {
	a := NewAnalyzer(Rules{})
	for language, pair := range map[string]string{"es": "caña cana", "sv": "kål kal", "ru": "война воина", "vi": "má mà", "hi": "कल काल"} {
		if words := a.Words(nil, pair, language); len(words) != 2 || words[0] == words[1] {
			t.Errorf("%q in %s gave %v", pair, language, words)
		}
	}
}

func TestComposedAndDecomposedWordsAreOne(t *testing.T) {
	a := NewAnalyzer(Rules{})
	rapid.Check(t, func(t *rapid.T) {
		language := rapid.SampledFrom(byUse()).Draw(t, "language")
		text := rapid.StringOf(rapid.RuneFrom([]rune("aeinrstl äéñșığ ёйпл άςκ اأيكلـ கம்ள "))).Draw(t, "text")
		composed, decomposed := a.Words(nil, norm.NFC.String(text), language), a.Words(nil, norm.NFD.String(text), language)
		if !slices.Equal(composed, decomposed) {
			t.Fatalf("%v and %v", composed, decomposed)
		}
	})
}

func TestVersion3ReadsAsItDid(t *testing.T) {
	rules := Rules{Paper: true, Version3: true}
	for _, c := range []struct {
		language, text string
		want           map[string]int
	}{
		{"de", "die Bücher Buecher", map[string]int{"die": 1, "bücher": 1, "buecher": 1}},
		{"ru", "пчёлы пчелы backups", map[string]int{"пчёлы": 1, "пчел": 1, "backups": 1}},
		{"fr", "les chevaux dans", map[string]int{"le": 1, "cheval": 1}},
		{"en", "the cafés", map[string]int{"café": 1}},
	} {
		if got := spelled(NewAnalyzer(rules), &Doc{Text: c.text, Language: c.language}, BlockText); !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.language, got, c.want)
		}
	}
	stamp := uint64(3<<8 | 1)
	if rules.Stamp() != stamp*golden {
		t.Error("the stamp is not the one that stored models have")
	}
}

func TestLanguagesThatTheDetectorLacks(t *testing.T) {
	for want, text := range map[string]string{
		"sk": "Včely sú veľmi dôležité pre prírodu, pretože opeľujú rastliny, ktoré by bez nich nemohli mať plody. Keď je teplo, vyletia z úľa a zbierajú nektár.",
		"cs": "Včely jsou velmi důležité pro přírodu, protože opylují rostliny, které by bez nich nemohly mít plody. Když je teplo, vylétnou z úlu a sbírají nektar.",
		"fa": "زنبورها برای طبیعت بسیار مهم هستند زیرا گیاهانی را که بدون آنها میوه نمی دهند گرده افشانی می کنند و در روزهای گرم از کندو بیرون می آیند.",
		"ca": "Les abelles són molt importants per a la natura perquè pol·linitzen les plantes, que sense elles no poden fer fruit. Quan fa calor surten del rusc amb els altres insectes.",
	} {
		for _, declared := range []string{"", "en"} {
			if got := parse(`<html lang="` + declared + `">` + text).Language; got != want {
				t.Errorf("%s declared as %q is %q", want, declared, got)
			}
		}
	}
}

func TestKeywords(t *testing.T) {
	for text, want := range map[string]string{
		"Wie man die Daten sichert und wiederherstellt": "Daten sichert wiederherstellt",
		"ricette per la pasta al forno":                 "ricette pasta forno",
		"how stars die in the war":                      "stars die war",
		"cold war":                                      "cold war",
		"MIT licence":                                   "MIT licence",
		"всё о пчёлах и мёде":                           "пчёлах мёде",
		"the":                                           "",
	} {
		if got := strings.Join(Keywords(text), " "); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestLanguageIsThatOfTheMainText(t *testing.T) {
	const notice = "<div><p>We use cookies to improve your experience of this site, and to show you content that is of interest to you. " +
		"You can accept all of them, or choose the ones that you want in the settings, which you can change at any time.</div>"
	const text = "<p>Le api escono presto la mattina e tornano con il polline dei castagni.<p>Il miele che ne viene è scuro, amaro e di lunga durata."
	for _, source := range []string{"<html lang=it>" + notice + text, "<html lang=en>" + text + notice, strings.Repeat(notice, 5) + text} {
		if got := parse(source).Language; got != "it" {
			t.Errorf("%.40s... is in %q", source, got)
		}
	}
}
