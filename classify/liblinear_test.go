package classify

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/forage/forage/extract"
)

// BenchmarkBesideLIBLINEAR trains both solvers on one matrix, with the same costs and tolerance. It reads the records
// in $TEXTS-train.jsonl.gz and $TEXTS-test.jsonl.gz. Run it with -cpu 1, since LIBLINEAR uses one core.
func BenchmarkBesideLIBLINEAR(b *testing.B) {
	prefix := os.Getenv("TEXTS")
	if _, err := exec.LookPath("liblinear-train"); err != nil || prefix == "" {
		b.Skip("needs liblinear-tools and $TEXTS")
	}
	examples, test := readTexts(b, prefix+"-train.jsonl.gz"), readTexts(b, prefix+"-test.jsonl.gz")
	m := train(b, examples, Options{Reduce: ReduceNone, Quick: true})
	d, pages, err := m.prepare(b.Context(), examples)
	check(b, err)

	dir := b.TempDir()
	matrix, model := writeMatrix(b, filepath.Join(dir, "train"), m, examples), filepath.Join(dir, "model")
	arguments := []string{"-s", "1", "-B", "1", "-c", fmt.Sprint(m.options.cost())}
	for class, boost := range d.balance() {
		arguments = append(arguments, fmt.Sprint("-w", class), fmt.Sprint(boost))
	}
	runTheirs := func(tolerance float64) time.Duration {
		cmd := exec.CommandContext(b.Context(), "liblinear-train", append(arguments, "-e", fmt.Sprint(tolerance), matrix, model)...)
		check(b, cmd.Run())
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	ours, theirs, files := time.Hour, time.Hour, time.Hour
	for b.Loop() {
		began := time.Now()
		check(b, newSVM(d, m.options.cost()).solve(b.Context(), pages, svmTolerance))
		ours = min(ours, time.Since(began))
		// A run that stops after one pass stands for the time it takes to read the matrix and write the model.
		files, theirs = min(files, runTheirs(1e9)), min(theirs, runTheirs(svmTolerance))
	}

	output, err := exec.CommandContext(b.Context(), "liblinear-predict", writeMatrix(b, filepath.Join(dir, "test"), m, test), model, os.DevNull).Output()
	check(b, err)
	var accuracy float64
	_, err = fmt.Sscanf(string(output), "Accuracy = %f", &accuracy)
	check(b, err)
	right := where(upTo(len(test)), func(i int) bool { return m.labels[argmax(m.Margins(test[i].Terms))] == test[i].Label })
	b.ReportMetric(ours.Seconds()*1000, "ours-ms")
	b.ReportMetric((theirs-files).Seconds()*1000, "liblinear-ms")
	b.ReportMetric(100*share(len(right), len(test)), "ours-%")
	b.ReportMetric(accuracy, "liblinear-%")
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func readTexts(tb testing.TB, path string) (examples []Example) {
	packed, err := os.ReadFile(path)
	check(tb, err)
	plain, err := gzip.NewReader(bytes.NewReader(packed))
	check(tb, err)
	analyzer := extract.NewAnalyzer(extract.Rules{})
	for records := json.NewDecoder(plain); records.More(); {
		var record struct{ Label, Text string }
		check(tb, records.Decode(&record))
		examples = append(examples, Example{Terms: analyzer.Terms(extract.FromText("", "", record.Text)), Label: record.Label})
	}
	return examples
}

// writeMatrix writes LIBLINEAR's format, in which columns ascend from 1.
func writeMatrix(tb testing.TB, path string, m *Model, examples []Example) string {
	var text strings.Builder
	for _, e := range examples {
		v := m.weighting.Vector(e.Terms)
		order := upTo(len(v.Columns))
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(v.Columns[i], v.Columns[j]) })
		fmt.Fprint(&text, slices.Index(m.labels, e.Label))
		for _, i := range order {
			fmt.Fprintf(&text, " %d:%v", v.Columns[i]+1, v.Values[i])
		}
		text.WriteByte('\n')
	}
	check(tb, os.WriteFile(path, []byte(text.String()), 0o600))
	return path
}
