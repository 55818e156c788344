//go:build unix

package vectors_test

import (
	"fmt"
	"path"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/forage/forage/crawler/embedding"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkEncoder reads the text that testdata/onnx_peer.py gives to ONNX Runtime.
func BenchmarkEncoder(b *testing.B) {
	text := strings.Repeat("The albatross can glide for hours over the Southern Ocean, and seldom flaps its wings. ", 8)
	for _, name := range []string{embedding.Default, embedding.Multilingual} {
		for _, tokens := range []int{16, 64, 100, 128} {
			b.Run(fmt.Sprintf("%s/%d", path.Base(name), tokens), func(b *testing.B) {
				encoder := realModel(b, name).Encoder()
				encoder.Passage(text, tokens)
				start := cpuTime(b)
				for b.Loop() {
					encoder.Passage(text, tokens)
				}
				b.ReportMetric((cpuTime(b)-start).Seconds()*1000/float64(b.N), "CPU-ms/text")
			})
		}
	}
}
