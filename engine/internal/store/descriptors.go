package store

import (
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

var openFileLimit = sync.OnceValue(func() int {
	const usual, plenty = 256, 1 << 14
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return usual
	}
	return int(min(limit.Cur, plenty))
})

// heldFiles counts the descriptors that this process's reads have reserved.
var heldFiles atomic.Int64

// ReserveFiles returns how many of the wanted files a read may keep open; it parks the others.
// All reads together keep to a quarter of the process's limit, and each takes half of what is left.
func ReserveFiles(wanted int) (granted int, release func()) {
	for {
		held := heldFiles.Load()
		n := min(int64(wanted), (int64(openFileLimit()/4)-held)/2)
		if heldFiles.CompareAndSwap(held, held+n) {
			return int(n), func() { heldFiles.Add(-n) }
		}
	}
}
