package configs

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/forage/forage/crawler/control"
	"github.com/forage/forage/crawler/session"
)

func given(t *testing.T, args ...string) *Crawl {
	t.Helper()
	c := NewCrawl()
	if err := c.Flags().Parse(args); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestValuesAsTyped(t *testing.T) {
	for _, tc := range []struct{ flag, typed, want string }{
		{"max-pages", "10,000", "10000"},
		{"max-pages", "010", "10"},
		{"max-pages", "1.000", "not a whole number"},
		{"max-pages", "-1", "too small"},
		{"max-pages", "99999999999999999999", "too large"},
		{"workers", "0", "too small"},
		{"delay", "0", "0"},
		{"delay", "500", "with its unit"},
		{"delay", "-1s", "with its unit"},
		{"max-time", "1H 30M", "90m"},
		{"revisit", "1w2d", "9d"},
		{"revisit", "1.5d", "36h"},
		{"revisit", "0", "0"},
		{"revisit", "Never", "never"},
		{"max-depth", "0", "0"},
		{"stop-below", "5%", "0.05"},
		{"stop-below", "0,05", "0.05"},
		{"stop-below", "5", "not from 0 to 1"},
		{"stop-below", "NaN", "not from 0 to 1"},
		{"scope", "Domain", "domain"},
		{"scope", "site", "not one of web, domain, host"},
		{"semantic", "title, url", "title,url"},
		{"deny", "(", "no regular expression"},
		{"dir", "", "empty"},
	} {
		value := NewCrawl().Flags().Lookup(tc.flag).Value
		if err := value.Set(tc.typed); err != nil {
			if !strings.Contains(tc.want, " ") && tc.want != "empty" || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("--%s %q: %v, want %s", tc.flag, tc.typed, err, tc.want)
			}
		} else if got := value.String(); got != tc.want {
			t.Errorf("--%s %q = %s, want %s", tc.flag, tc.typed, got, tc.want)
		}
	}
}

func TestDurationSurvivesSaving(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]time.Duration{time.Microsecond, time.Millisecond, time.Second, time.Minute, time.Hour, day}).Draw(t, "unit")
		want := unit * time.Duration(rapid.IntRange(0, 50_000).Draw(t, "n"))
		if got, err := ParseDuration(formatDuration(want)); err != nil || got != want {
			t.Fatalf("%v came back as %v, %v", want, got, err)
		}
	})
}

func applied(t *testing.T, spec session.Spec, args ...string) session.Spec {
	t.Helper()
	if err := given(t, args...).Apply(&spec); err != nil {
		t.Fatal(err)
	}
	return spec
}

func TestApplyKeepsWhatIsNotGiven(t *testing.T) {
	saved := applied(t, NewCrawl().Spec, "--max-pages=50", "--deny=a", "--deny=b", "--max-depth=0", "--semantic=url,title",
		"--sitemaps", "--topic=*** bees", "--workers=4", "--allow=x")
	saved.Goal.Ignore = []string{"a field with no flag"}
	now := applied(t, saved, "--max-pages=80", "--workers=4", "--scope=host", "--allow=", "--delay=1s", "--semantic=url")

	changes := Changes(saved, now)
	want := []string{"--scope is now host (was web)", "--allow is now not set (was x)", "--max-pages is now 80 (was 50)", "--semantic is now url (was title,url)"}
	if !slices.Equal(changes, want) {
		t.Errorf("changes %q, want %q", changes, want)
	}
	got := []any{now.Scope.Deny, *now.Scope.MaxDepth, now.Sitemaps, now.Goal.Topic, now.Goal.Ignore}
	if want := []any{[]string{"a", "b"}, 0, true, "*** bees", saved.Goal.Ignore}; !reflect.DeepEqual(got, want) {
		t.Errorf("resumed with %v, want %v", got, want)
	}
	if again := applied(t, now); !reflect.DeepEqual(again, now) {
		t.Errorf("a bare resume changed %+v to %+v", now, again)
	}
}

func TestChangesShowNoSecret(t *testing.T) {
	for flag, value := range map[string]string{"header": "X-Key: hunter2", "cookies": "hunter2.txt", "proxy": "http://me:hun@hunter2@proxy.test:3128"} {
		spec := applied(t, NewCrawl().Spec, "--"+flag, value)
		changes, kept := Changes(NewCrawl().Spec, spec), NewCrawl().Kept(spec)
		if len(changes) != 1 || len(kept) != 1 {
			t.Fatalf("--%s: changes %q, kept %q", flag, changes, kept)
		}
		if shown := changes[0] + kept[0]; strings.Contains(shown, "hun") {
			t.Errorf("--%s shows in %s", flag, shown)
		}
	}
}

func TestExamplesLoad(t *testing.T) {
	files, err := filepath.Glob("examples/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatal("no examples", err)
	}
	for _, file := range files {
		c := given(t, "--config", file)
		if err := c.Load(); err != nil {
			t.Error(err)
		}
		if err := c.Validate(); err != nil || len(c.Seeds) == 0 && c.SeedsFile == "" {
			t.Errorf("%s: seeds %q, %v", file, c.Seeds, err)
		}
	}
}

func loaded(t *testing.T, text string, args ...string) (*Crawl, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "crawl.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c := given(t, append(args, "--config", file)...)
	return c, c.Load()
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	want := given(t, "--max-pages=1500", "--sitemaps", "--topic=bees honey", "--target=a", "--header=X-Key: 1").Spec
	const clean = "max-pages: 1500\nsitemaps: true\ntopic: bees honey\ntarget: [a]\nheader: ['X-Key: 1']\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for name, text := range map[string]string{
		"clean":     clean,
		"windows":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":    utf16,
		"documents": "# mine\n---\n" + clean + "\n---\n",
		"loose":     "Max_Pages: 1,500\n\n--sitemaps: Yes\nTOPIC: [bees, honey]\ntarget: a\nheader:\n  - X-Key: 1\nproxy:\n",
	} {
		c, err := loaded(t, text)
		if err != nil || !reflect.DeepEqual(c.Spec, want) || !slices.Equal(c.Headers, []string{"X-Key: 1"}) {
			t.Errorf("%s: %v, %q, %v; want %v", name, c.Spec, c.Headers, err, want)
		}
	}
}

func TestFlagsWinOverTheFile(t *testing.T) {
	c, err := loaded(t, "max-pages: 5\nworkers: 2\ndeny: [a]\nstore: postgres://db.test\nlabels: l.csv\n", "--max-pages=9", "--deny=b", "--dir=here")
	if err != nil {
		t.Fatal(err)
	}
	got := []any{c.MaxPages, c.Workers, c.Scope.Deny, c.Location, c.Labels}
	want := []any{9, 2, []string{"b"}, control.Location{Dir: "here"}, filepath.Join(filepath.Dir(c.Config), "l.csv")}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryBadLineIsNamed(t *testing.T) {
	_, err := loaded(t, "max-page: 5\nscope: site\n\ndelay: [1s, 2s]\nscope: web\nworkers: many\nzzz: 1\n", "--workers=3")
	if err == nil {
		t.Fatal("no error")
	}
	want := []string{`line 1: unknown key "max-page"; did you mean max-pages?`, `line 2: scope: "site" is not one of`, "line 4: delay: give one value",
		"line 5: scope is also set on line 2", `line 6: workers: "many"`, `line 7: unknown key "zzz"; the keys are`}
	lines := strings.Split(err.Error(), "\n")
	if !slices.EqualFunc(lines, want, strings.Contains) {
		t.Errorf("got\n%v\nwant %q", err, want)
	}
}

// FuzzLoad holds that whatever a file can set, reaches the session as it was set.
func FuzzLoad(f *testing.F) {
	for _, seed := range []string{"", "a", "max-pages: 5", "deny: &a [x, *a]", "? [a]\n: b", "header: {a: [b]}", "revisit: 1.5d\nsemantic: [url]", "\ttopic: x", "stop-below: 7%"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c := NewCrawl()
		if c.load(data) != nil {
			return
		}
		spec := NewCrawl().Spec
		if err := c.Apply(&spec); err != nil || !reflect.DeepEqual(spec, c.Spec) {
			t.Errorf("loaded %+v, applied %+v, %v", c.Spec, spec, err)
		}
	})
}
