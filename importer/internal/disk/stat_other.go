//go:build !linux

package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// Stat describes the file that a path leads to.
func Stat(path string) (Info, error) {
	var s unix.Stat_t
	if err := unix.Stat(path, &s); err != nil {
		return Info{}, statError(path, err)
	}
	return fromStat(&s), nil
}

// StatOpen describes an open file.
func StatOpen(f *os.File) (Info, error) {
	var s unix.Stat_t
	if err := unix.Fstat(int(f.Fd()), &s); err != nil {
		return Info{}, statError(f.Name(), err)
	}
	return fromStat(&s), nil
}

// HasNoWriter reports that no process has a file open for writing. Only Linux can tell.
func HasNoWriter(*os.File) bool { return false }
