package main

import (
	"testing"
	"time"
)

func TestSinceTakesATimeOrAnAge(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.FixedZone("", 3600))
	for typed, want := range map[string]string{
		"2026-03-01":                "2026-02-28T23:00:00Z",
		"2026/3/1 9:30":             "2026-03-01T08:30:00Z",
		"2026-03-01T09:30:00.25Z":   "2026-03-01T09:30:00.25Z",
		"2026-03-01 09:30:00+02":    "2026-03-01T07:30:00Z",
		"2026-03-01T09:30:00-05:00": "2026-03-01T14:30:00Z",
		"7d":                        "2026-03-03T11:00:00Z",
	} {
		got, err := parseSince(typed, now)
		if err != nil || got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q: got %v, %v; want %s", typed, got, err, want)
		}
	}
	for _, typed := range []string{"01/02/2026", "1-2-26", "7", "-1h", "2026-02-30"} {
		if got, err := parseSince(typed, now); err == nil {
			t.Errorf("%q was read as %v", typed, got)
		}
	}
}
