// Package disk tells what the file system knows of a log: which file it is, and what it was rotated from.
package disk

import (
	"encoding/binary"
	"io/fs"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"
)

// Info describes a file at one moment.
type Info struct {
	// Identity stays the same through a rename. Where the file system keeps the time of a file's
	// creation, it also outlasts a reboot, and is not passed on to the next file with that inode.
	Identity uint64
	Size     int64
	Modified time.Time
	Born     time.Time // or else the last change to its inode

	IsFolder, IsRegular bool
}

func identity(numbers ...uint64) uint64 {
	var packed []byte
	for _, n := range numbers {
		packed = binary.LittleEndian.AppendUint64(packed, n)
	}
	return xxhash.Sum64(packed)
}

func statError(path string, err error) error { return &fs.PathError{Op: "stat", Path: path, Err: err} }

func fromStat(s *unix.Stat_t) Info {
	return Info{
		Identity: identity(s.Ino, uint64(s.Dev)), //nolint:unconvert // its type differs between systems
		Size:     s.Size, Modified: time.Unix(s.Mtim.Unix()), Born: time.Unix(s.Ctim.Unix()),
		IsFolder: s.Mode&unix.S_IFMT == unix.S_IFDIR, IsRegular: s.Mode&unix.S_IFMT == unix.S_IFREG,
	}
}
