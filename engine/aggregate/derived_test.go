package aggregate

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAMagnitudeIsTheGreatestRoundNumberNotAbove(t *testing.T) {
	s := magnitudes()
	for x, want := range map[float64]string{0: "0", 7: "7", 0.3: "0.3", 0.299: "0.29", 259.9: "250", 1e3: "1000", -1.25: "-1.3", 1e-9: "0"} {
		if got := string(s.names[s.of(x)]); got != want {
			t.Errorf("the magnitude of %v is %s, want %s", x, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64().Draw(t, "x")
		if at := s.of(x); s.bounds[at] > x || at+1 < len(s.bounds) && s.bounds[at+1] <= x {
			t.Fatalf("%v has the magnitude %v", x, s.bounds[at])
		}
	})
}
