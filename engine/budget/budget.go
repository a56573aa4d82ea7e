// Package budget is the one measure of how much of a log a process works on at once, in bytes of lines.
package budget

import (
	"context"
	"runtime"

	"golang.org/x/sync/semaphore"
)

const (
	// Ordinary is the most that a block or a batch of ordinary lines holds. Each core may work on
	// that much, and keeps the memory for the next. Only a giant line makes more.
	Ordinary = 4 << 20
	// giants is how much may be in hand beyond that. Work takes several times the size of its lines.
	giants = 16 << 20
)

var inHand = semaphore.NewWeighted(giants)

// Take waits until there is room to work on so many bytes of lines. Calls must not nest.
func Take(bytes int64) (release func()) {
	if bytes <= Ordinary {
		return func() {}
	}
	bytes = min(bytes, giants)
	_ = inHand.Acquire(context.Background(), bytes) // only a context can fail it
	return func() {
		// Left to its own pace, Go lets the garbage of several giants pile up.
		if bytes > giants/2 {
			runtime.GC()
		}
		inHand.Release(bytes)
	}
}
