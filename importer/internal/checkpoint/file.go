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
	Truncated string // the [Reader.Key] under which the file was read before it was last emptied

	// Again disregards every checkpoint but the one whose [Reader.Key] is Own.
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

// originalPaths returns the paths that the file may be a copy of, by its name.
func (f *File) originalPaths() (paths []string) {
	if f.Original != "" {
		paths = append(paths, f.Original)
	}
	folder, name := filepath.Split(f.Path)
	for _, original := range disk.Originals(name) {
		paths = append(paths, folder+original, filepath.Join(folder, "..", original))
	}
	return paths
}

// predates reports that the file was there before a checkpoint's was written, and that both still are.
// It is then an earlier file of that log, and no copy.
func (k *kinship) predates(c *checkpoint) bool {
	return max(k.Born.UnixNano(), k.Modified.UnixNano()) <= c.modified && !disk.IsPacked(k.Path) && k.set.isAmong(k.originalPaths(), c)
}

// hasRotated reports whether a checkpoint's file lies beside this one, as an earlier file of the same log.
func (k *kinship) hasRotated(c *checkpoint) bool { return k.set.isAmong(k.rotatedSiblings(), c) }

// isAmong reports whether one of some paths leads to a checkpoint's file, with its text.
func (s *Set) isAmong(paths []string, c *checkpoint) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		info, err := disk.Stat(path)
		return err == nil && info.Identity == c.identity && s.stillHolds(path, c)
	})
}

// rotatedSiblings lists the rotated files of the same log, but for the one from which this file was packed.
func (f *File) rotatedSiblings() (paths []string) {
	folder, name := filepath.Split(f.Path)
	logs := append(disk.Originals(name), name)
	siblings, _ := os.ReadDir(folder + ".") // a folder that cannot be listed shows no rotation
	for _, sibling := range siblings {
		isRotation := func(log string) bool { return disk.IsRotationOf(sibling.Name(), log) }
		isUnpacked := disk.IsPacked(name) && sibling.Name() == disk.Stem(name)
		if slices.ContainsFunc(logs, isRotation) && !isUnpacked {
			paths = append(paths, folder+sibling.Name())
		}
	}
	return paths
}

// stillHolds reports whether a file starts as it did at a checkpoint, and so has not been emptied since.
func (s *Set) stillHolds(path string, c *checkpoint) bool {
	handle, err := os.Open(path)
	if err != nil {
		return false
	}
	defer handle.Close()
	d := newDigest()
	t, err := s.openText(&File{Bytes: handle})
	if err != nil || d.readTo(t, min(c.Offset, earlyBytes)) != nil {
		return false
	}
	return d.sum() == c.hash || d.length == earlyBytes && d.early == c.early
}
