package pages

import "golang.org/x/sys/unix"

func preferHuge(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only a hint
}
