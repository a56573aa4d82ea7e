package checkpoint

import (
	"cmp"
	"slices"
	"time"

	"github.com/shardlog/shardlog/importer/internal/disk"
)

// A weight says how unlikely it is that two logs hold the same records by chance. Programs repeat their
// banners word for word, and cron starts a job on many hosts in the same second, so it takes about
// 32 KiB of text without dates, or 32 records of one second, or 8 seconds, or 3 finer times.
type weight int32

const (
	proof weight = 32 << 10

	datedWeight     = proof / 32
	newSecondWeight = proof / 8
	fineTimeWeight  = proof/3 + 1
)

// mostWeighed bounds the records that are parsed for their weight, and those that a scale remembers.
const mostWeighed = 16 << 10

// A scale weighs consecutive records. One that it has seen before weighs nothing.
type scale struct {
	previous int64
	seen     map[uint64]bool
}

func (s *scale) weigh(hash uint64, p Parsed) weight {
	if p.Dated && p.Nanos != s.previous {
		if s.previous = p.Nanos; p.Nanos%int64(time.Second) == 0 {
			return newSecondWeight
		}
		return fineTimeWeight
	}
	if s.seen[hash] {
		return 0
	}
	if s.seen == nil {
		s.seen = map[uint64]bool{}
	}
	if len(s.seen) < mostWeighed {
		s.seen[hash] = true
	}
	if p.Dated {
		return datedWeight
	}
	return weight(min(len(p.Line), int(datedWeight)-1))
}

// A kinship is what the file system says about one file and the known ones.
type kinship struct {
	*File
	set       *Set
	path      uint32
	originals []uint32
	own       *checkpoint // the latest with the file's identity, or nil

	overwritten *checkpoint // what own was, once the file is known not to continue it
}

func (s *Set) kinshipOf(f *File) *kinship {
	k := &kinship{File: f, set: s, path: hashPath(f.Path)}
	for _, path := range f.originalPaths() {
		k.originals = append(k.originals, hashPath(path))
	}
	if c := s.withIdentity(f.Identity); c != nil && (!f.Again || c.key() == f.Own) {
		k.own = c
	}
	return k
}

// vouchesFor reports whether the file is a checkpoint's file or a copy of it, given that it starts with all of its text.
func (k *kinship) vouchesFor(c *checkpoint) bool {
	switch {
	case c == k.own && c.partial:
		return k.Size == c.size
	case c == k.own && c.key() != k.Truncated && !k.isWrittenAnew(c):
		return true
	case c.partial, k.Again:
		return false
	case c.weight >= proof, k.hasCarriedTime(c):
		return true
	case k.isNamedAfter(c):
		// Without dates the text may be the same every day, and then only one file is its copy.
		return k.modifiedSince(c.modified) && !k.predates(c) && (c.dated || !k.set.wasCopied(c)) && !k.hasRotated(c)
	default:
		return c.dated && c.identity != k.Identity && k.replaces(c)
	}
}

// isWrittenAnew recognises a job that overwrites its log with the same few words on each run.
// Only the modification time dates such lines, so under a later one they are other events.
func (k *kinship) isWrittenAnew(c *checkpoint) bool {
	const shortestPeriod = 30 * time.Second
	return !c.dated && c.weight < proof && k.Size == c.size && k.Modified.Sub(time.Unix(0, c.modified)) >= shortestPeriod
}

// hasCarriedTime recognises what gzip, cp -p and a move to another disk make: a file with the known one's
// modification time, which is packed differently or came into being after that one was read.
func (k *kinship) hasCarriedTime(c *checkpoint) bool {
	theirs := time.Unix(0, c.modified)
	isLater, isRepacked := k.Born.UnixNano() > c.seen, disk.IsPacked(k.Path) && k.Size != c.size
	if k.Modified.Nanosecond() != 0 {
		return k.Modified.Equal(theirs) && (isLater || isRepacked)
	}
	// Some tools keep only whole seconds, which two hosts may well share.
	return k.Modified.Equal(theirs.Truncate(time.Second)) && isLater && (isRepacked || k.path == c.path)
}

func (k *kinship) isNamedAfter(c *checkpoint) bool { return slices.Contains(k.originals, c.path) }

func (k *kinship) modifiedSince(nanos int64) bool {
	theirs := time.Unix(0, nanos)
	return !k.Modified.Before(theirs) || k.Modified.Equal(theirs.Truncate(time.Second))
}

// replaces reports whether the file has taken the place of a checkpoint's file, as after an edit.
// After a rotation the earlier text lives on under another name, and the file is a new log.
func (k *kinship) replaces(c *checkpoint) bool {
	if c.reconstructed {
		return c.path == k.path && k.set.atPath(k.path) == nil && (c.dated || len(k.rotatedSiblings()) == 0)
	}
	if c != k.overwritten && c != k.set.atPath(k.path) || k.set.wasCopied(c) && c.weight < proof {
		return false
	}
	return c.identity == k.Identity || !k.hasRotated(c)
}

func (s *Set) wasCopied(c *checkpoint) bool {
	return slices.ContainsFunc(s.groups[c.group], func(other *checkpoint) bool {
		return other.isRelativeOf(c) && other.number > c.number && other.Offset >= c.Offset
	})
}

func compareSeen(a, b *checkpoint) int { return cmp.Compare(a.seen, b.seen) }

// provesOverlap reports whether the records that the file shares with a known one are the same events.
func (k *kinship) provesOverlap(m *match) bool {
	c := m.known
	smaller := min(m.surveyed, int(c.records))
	isCopy := m.head > 0 && m.coversFile
	switch {
	case c.dated && m.datedCount == 0 && m.followsNewDate:
		return false // the same words under another date are another run of a job
	case m.isWhole && m.weight >= proof, isCopy && m.headWeight >= proof:
		return true
	case m.isTail && m.weight >= proof:
		return true // its head was cut, and it has grown since
	case 4*m.count >= 3*smaller && (m.heaviestRun >= proof || m.headWeight >= proof && m.telling >= 4):
		return true // a shared head alone may be a banner, and shared heartbeats lie among lines that differ
	case k.isNamedAfter(c) && isCopy && !c.reconstructed:
		return k.modifiedSince(c.began) && !k.predates(c) && !k.hasRotated(c)
	case k.replaces(c):
		const fewestUndated = 8
		// A new log cannot start by going back to a time before the old one's last.
		goesBack := m.isTail && m.datedCount >= 2 && m.weight >= 2*newSecondWeight
		// A job overwrites its log in place, with much the same words each time. An editor makes a new file.
		isEdited := m.telling >= fewestUndated && (c.identity != k.Identity || m.isTail)
		return goesBack || m.datedCount > 0 && m.coversFile || m.weight-m.headWeight >= proof ||
			2*m.count > smaller && (m.datedCount >= 2 || isEdited)
	}
	return false
}
