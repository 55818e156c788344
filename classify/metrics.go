package classify

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// calibrationBins is the number of equal ranges of confidence that the calibration error is measured in.
const calibrationBins = 10

// Outcome is a model's answer for a page whose label is known.
type Outcome struct {
	Truth, Guess string
	Probability  float64 // that the model gave its guess
}

// Report measures a classifier. All figures are between 0 and 1.
type Report struct {
	Pages    int     `json:"pages"`
	Accuracy float64 `json:"accuracy"`
	MicroF1  float64 `json:"micro_f1"` // equals Accuracy, since every page gets exactly one label

	// The macro figures are means over the labels that some page truly has.
	MacroPrecision float64 `json:"macro_precision"`
	MacroRecall    float64 `json:"macro_recall"`
	MacroF1        float64 `json:"macro_f1"`

	// CalibrationError is the expected gap between the probability of a guess and how often such guesses are right.
	CalibrationError float64 `json:"calibration_error"`

	Labels    []LabelReport `json:"labels"`
	Confusion [][]int       `json:"confusion"` // by true label, then guess, in the order of Labels
}

// LabelReport measures one label.
type LabelReport struct {
	Label     string  `json:"label"`
	Pages     int     `json:"pages"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// Measure sums up outcomes.
func Measure(outcomes []Outcome) Report {
	var labels []string
	for _, o := range outcomes {
		labels = append(labels, o.Truth, o.Guess)
	}
	slices.Sort(labels)
	labels = slices.Compact(labels)
	r := Report{Pages: len(outcomes), CalibrationError: calibrationError(outcomes), Confusion: make([][]int, len(labels))}
	for i := range labels {
		r.Confusion[i] = make([]int, len(labels))
	}
	for _, o := range outcomes {
		truth, _ := slices.BinarySearch(labels, o.Truth)
		guess, _ := slices.BinarySearch(labels, o.Guess)
		r.Confusion[truth][guess]++
	}
	right := 0
	for i, label := range labels {
		pages, guesses, both := 0, 0, r.Confusion[i][i]
		for j := range labels {
			pages += r.Confusion[i][j]
			guesses += r.Confusion[j][i]
		}
		right += both
		r.Labels = append(r.Labels, LabelReport{label, pages, share(both, guesses), share(both, pages), share(2*both, pages+guesses)})
	}
	r.Accuracy = share(right, r.Pages)
	r.MicroF1 = r.Accuracy
	present := slices.DeleteFunc(slices.Clone(r.Labels), func(l LabelReport) bool { return l.Pages == 0 })
	for _, l := range present {
		r.MacroPrecision += l.Precision / float64(len(present))
		r.MacroRecall += l.Recall / float64(len(present))
		r.MacroF1 += l.F1 / float64(len(present))
	}
	return r
}

func share(part, whole int) float64 { return float64(part) / float64(cmp.Or(whole, 1)) }

func calibrationError(outcomes []Outcome) float64 {
	var excess [calibrationBins]float64
	for _, o := range outcomes {
		bin := min(int(o.Probability*calibrationBins), calibrationBins-1)
		excess[bin] += o.Probability
		if o.Guess == o.Truth {
			excess[bin]--
		}
	}
	sum := 0.0
	for _, e := range excess {
		sum += math.Abs(e)
	}
	return sum / float64(cmp.Or(len(outcomes), 1))
}

// ClusterReport measures a clustering against known labels, by giving each cluster its commonest label.
type ClusterReport struct {
	Pages   int     `json:"pages"` // that have a label
	MicroF1 float64 `json:"micro_f1"`
	MacroF1 float64 `json:"macro_f1"`
	NMI     float64 `json:"nmi"` // mutual information over the mean of the two entropies

	Labels []string `json:"-"` // by cluster; empty for one with no labelled page
}

// MeasureClusters compares clusters with the label of each page. A page whose label is empty does not count.
func MeasureClusters(clusters []Cluster, labels []string) ClusterReport {
	names := slices.Compact(slices.Sorted(slices.Values(labels)))
	table := make([][]float64, len(clusters))
	r := ClusterReport{Labels: make([]string, len(clusters))}
	var outcomes []Outcome
	for c, cluster := range clusters {
		table[c] = make([]float64, len(names))
		members := where(cluster.Pages, func(page int) bool { return labels[page] != "" })
		for _, page := range members {
			class, _ := slices.BinarySearch(names, labels[page])
			table[c][class]++
		}
		commonest := floats.MaxIdx(table[c])
		for _, page := range members {
			r.Labels[c] = names[commonest]
			outcomes = append(outcomes, Outcome{Truth: labels[page], Guess: r.Labels[c]})
		}
	}
	report := Measure(outcomes)
	r.Pages, r.MicroF1, r.MacroF1, r.NMI = report.Pages, report.MicroF1, report.MacroF1, nmi(table, len(names))
	return r
}

func nmi(table [][]float64, width int) float64 {
	rows, columns, all := make([]float64, len(table)), make([]float64, width), 0.0
	for i, row := range table {
		for j, cell := range row {
			rows[i] += cell
			columns[j] += cell
			all += cell
		}
	}
	var mutual, entropies float64
	for i, row := range table {
		for j, cell := range row {
			mutual += cellInformation(cell, rows[i], columns[j], all)
		}
	}
	for _, sum := range slices.Concat(rows, columns) {
		entropies += cellInformation(sum, sum, sum, all)
	}
	return 2 * mutual / cmp.Or(entropies, 1)
}
