package timeline

import (
	"testing"
	"time"
)

func TestOnset(t *testing.T) {
	began := func(want int, errors ...int64) {
		t.Helper()
		history := make([]stretch, len(errors))
		for i, n := range errors {
			history[i] = stretch{time.Unix(int64(60*i), 0), time.Unix(int64(60*i+60), 0), n}
		}
		if got := onset(untilPeak(history)); got != want {
			t.Errorf("the errors of %v began in step %d, want %d", errors, got, want)
		}
	}
	began(4, 0, 0, 0, 0, 40, 55, 90, 30, 0)                   // the peak comes late
	began(8, 0, 0, 0, 0, 0, 0, 0, 0, 4, 9, 30, 200, 900)      // they build up
	began(8, 3, 5, 2, 4, 3, 6, 2, 4, 60, 70, 75)              // some are usual
	began(9, 0, 1, 0, 0, 0, 1, 0, 0, 0, 25, 31)               // strays are no start
	began(12, 0, 0, 0, 30, 20, 0, 0, 0, 0, 0, 0, 0, 300, 400) // nor is an earlier incident
	began(8, 50, 55, 48, 52, 100, 110, 105, 98, 2000, 2100)   // nor the morning's traffic
	began(5, 0, 0, 0, 0, 0, 20, 25, 0, 22, 40)                // a lull does not end them
	began(0, 5, 4, 6, 5, 7, 4)                                // they have always been there
	began(2, 0, 0, 1)                                         // there is only one
}
