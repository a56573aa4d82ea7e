package checkpoint

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/importer/internal/disk"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// A File is what is known of a file besides its text.
type File struct {
	Bytes io.ReaderAt
	Path  string // where it is now
	disk.Info

	Original  string // the path of the log that it was rotated from, if the caller knows
	Truncated bool   // it was emptied since it was last read, so its identity proves nothing

	// Again disregards every checkpoint but the one that [Change.Key] called Own.
	Again bool
	Own   string

	// End says what the end of the text means, given since when the file is known to have been left alone.
	End func(quietSince time.Time, isNew bool) frame.End
}

func shortHash(text string) uint32 { return uint32(xxhash.Sum64String(text)) }

func hashPath(path string) uint32 {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return shortHash(path)
}

// originals returns the hashes of the paths that the file may be a copy of, by its name.
func (f *File) originals() []uint32 {
	var hashes []uint32
	if f.Original != "" {
		hashes = append(hashes, hashPath(f.Original))
	}
	folder, name := filepath.Split(f.Path)
	for _, original := range disk.Originals(name) {
		hashes = append(hashes, hashPath(folder+original), hashPath(filepath.Join(folder, "..", original)))
	}
	return hashes
}

// hasRotated reports whether the file with an identity lies beside this one, under a rotated name.
func (f *File) hasRotated(identity uint64) bool {
	folder, name := filepath.Split(f.Path)
	siblings, _ := os.ReadDir(folder + ".") // a folder that cannot be listed shows no rotation
	return slices.ContainsFunc(siblings, func(sibling os.DirEntry) bool {
		if !disk.IsRotationOf(sibling.Name(), name) {
			return false
		}
		info, err := disk.Stat(folder + sibling.Name())
		return err == nil && info.Identity == identity
	})
}

func (f *File) isPacked() bool { return disk.IsPacked(f.Path) }
