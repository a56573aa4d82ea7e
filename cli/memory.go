package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// postponeFirstCollection lets the heap reach about 24 MB, and not 4, before it is first
// collected. Most commands end before that, and a collection would be a fifth of their time.
func postponeFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(600)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// boundGarbage has the collector work harder past what any usual job needs. A line of a
// million values leaves so much garbage that a few of them would otherwise take a gigabyte.
func boundGarbage() {
	const base, perCore = 256 << 20, 64 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(base + perCore*int64(runtime.GOMAXPROCS(0)))
	}
}
