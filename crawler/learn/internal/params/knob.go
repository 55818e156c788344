package params

import (
	"os"
	"strconv"
	"strings"
)

var knobs = func() map[string]float32 {
	m := map[string]float32{}
	for _, kv := range strings.Fields(os.Getenv("KNOBS")) {
		k, v, _ := strings.Cut(kv, "=")
		f, _ := strconv.ParseFloat(v, 32)
		m[k] = float32(f)
	}
	return m
}()

// Knob is temporary.
func Knob(name string, usual float32) float32 {
	if v, ok := knobs[name]; ok {
		return v
	}
	return usual
}
