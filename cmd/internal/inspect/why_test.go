package inspect

import "testing"

func TestOnlyTheStrongestReasonsAreGiven(t *testing.T) {
	got := joinReasons([]reason{{"a", 0.2}, {"b", 3}, {"against", -4}, {"", 9}, {"c", 1}, {"b", 2}, {"d", 0.15}})
	if want := "b, c, and a"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
