//go:build unix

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
	"syscall"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/forage/forage/extract"
)

// BenchmarkBesideLIBLINEAR trains both solvers on one matrix, with the same costs and tolerance. It reads the records
// in $TEXTS-train.jsonl.gz and $TEXTS-test.jsonl.gz. Times are CPU times, the least of the runs.
func BenchmarkBesideLIBLINEAR(b *testing.B) {
	prefix := os.Getenv("TEXTS")
	if _, err := exec.LookPath("liblinear-train"); err != nil || prefix == "" {
		b.Skip("needs liblinear-tools and $TEXTS")
	}
	examples, test := readTexts(b, prefix+"-train.jsonl.gz", Options{}), readTexts(b, prefix+"-test.jsonl.gz", Options{})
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
		ours = min(ours, cpuTime(b, func() error { return newSVM(d, m.options.cost()).solve(b.Context(), pages, svmTolerance) }))
		// A run that stops after one pass stands for the time it takes to read the matrix and write the model.
		files, theirs = min(files, runTheirs(1e9)), min(theirs, runTheirs(svmTolerance))
	}

	output, err := exec.CommandContext(b.Context(), "liblinear-predict", writeMatrix(b, filepath.Join(dir, "test"), m, test), model, os.DevNull).Output()
	check(b, err)
	var accuracy float64
	_, err = fmt.Sscanf(string(output), "Accuracy = %f", &accuracy)
	check(b, err)
	right := where(upTo(len(test)), func(i int) bool { return m.labels[floats.MaxIdx(m.Predict(test[i].Terms))] == test[i].Label })
	b.ReportMetric(ours.Seconds()*1000, "ours-ms")
	b.ReportMetric((theirs-files).Seconds()*1000, "liblinear-ms")
	b.ReportMetric(100*share(len(right), len(test)), "ours-%")
	b.ReportMetric(accuracy, "liblinear-%")
}

// BenchmarkPaperReduction times the SVM apart from the indexing, reducing and weighing before it, on $LABEL against
// the rest of $TEXTS-train.jsonl.gz.
func BenchmarkPaperReduction(b *testing.B) {
	prefix, label := os.Getenv("TEXTS"), os.Getenv("LABEL")
	if prefix == "" || label == "" {
		b.Skip("needs $TEXTS and $LABEL")
	}
	examples := readTexts(b, prefix+"-train.jsonl.gz", Options{Features: FeaturesPaper})
	for i, e := range examples {
		examples[i].Label = fmt.Sprint(e.Label == label)
	}
	for _, weight := range []string{WeightTFIDF, WeightAuthority} {
		for _, reduce := range []string{ReduceNone, ReducePaper} {
			b.Run(weight+"/"+reduce, func(b *testing.B) {
				m := train(b, examples, Options{Features: FeaturesPaper, Weight: weight, Reduce: reduce, Quick: true})
				var d *dataset
				var pages []int
				before, solving := time.Hour, time.Hour
				for b.Loop() {
					before = min(before, cpuTime(b, func() (err error) {
						d, pages, err = m.prepare(b.Context(), examples)
						return err
					}))
					solving = min(solving, cpuTime(b, func() error { return newSVM(d, m.options.cost()).solve(b.Context(), pages, svmTolerance) }))
				}
				b.ReportMetric(before.Seconds()*1000, "before-ms")
				b.ReportMetric(solving.Seconds()*1000, "svm-ms")
			})
		}
	}
}

func cpuTime(tb testing.TB, work func() error) time.Duration {
	var before, after syscall.Rusage
	check(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
	check(tb, work())
	check(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
	return time.Duration(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
}

func readTexts(tb testing.TB, path string, o Options) (examples []Example) {
	packed, err := os.ReadFile(path)
	check(tb, err)
	plain, err := gzip.NewReader(bytes.NewReader(packed))
	check(tb, err)
	analyzer := extract.NewAnalyzer(o.rules())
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
