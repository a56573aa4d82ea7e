// Package checkpoint decides which records of a file an instance already holds.
//
// A checkpoint says how far one file has been imported, by a length and a hash of its text. A file that
// starts with that text is read on from there (resume.go). A file that was edited, cut or joined is compared
// with the outlines of known files, record by record (survey.go, match.go), and where an outline is too coarse,
// with the store's entries (stored.go, deleted.go). In both cases equal text is not enough: the sameness must
// be proven (proof.go), and records are kept when it is in doubt.
//
// Nothing that this package stores holds any text of a log, or the name of a file.
package checkpoint

import (
	"math"
	"slices"
	"strconv"

	"github.com/shardlog/shardlog/engine/wire"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// A checkpoint says how much of one file's text an instance holds.
type checkpoint struct {
	group   string // the hash of the first line, so that a file is compared with few checkpoints
	number  int    // within the group
	lineage int    // the number of the checkpoint whose text this one's is a copy of, or its own

	frame.Position
	hash    uint64 // of the text before the position
	early   uint32 // of its first earlyBytes, if it has that many
	records int64
	last    uint64 // the hash of the last record
	weight  weight
	dated   bool   // one of the records that were weighed states a date
	dating  string // the importer's state for dating the records that follow

	// partial says that the file is only the start of a longer known one. It may be an older copy, or a
	// new log that has yet to get past its banner, so it is judged afresh when it grows.
	partial bool
	format1 uint32 // the hash of the format-1 checkpoint that this one was made from

	// reconstructed says that it was made from entries of format 1, for one survey. It is never stored.
	reconstructed bool

	sighting
	began int64 // the file's modification time when it was first read

	holdings *holdings
	outline  *outline // nil until it is needed
	outlined int64    // so many records are in the stored outline
	indexed  int64    // so many were there when the set last noted its anchors
	changed  bool     // since it was loaded
	reader   *Reader  // the one that may read on from here
}

// A sighting is what the file system said of a file when its checkpoint last changed.
type sighting struct {
	identity uint64 // stays the same through a rename
	path     uint32 // a hash
	size     int64
	modified int64
	seen     int64 // by this machine's clock
	lagging  bool  // the file has grown while its modification time stayed in the past
}

func (c *checkpoint) key() string { return c.group + "." + strconv.Itoa(c.number) }

func (c *checkpoint) isRelativeOf(other *checkpoint) bool {
	return c != other && c.group == other.group && c.lineage == other.lineage
}

// holdings say where in the instance a file's entries lie. Their times are known only once
// they are parsed, so a [Journal] writes holdings, and others read them only after [Store.Settle].
type holdings struct {
	oldest, newest int64
	sources        []uint32 // hashes of the entries' sources
}

// unknownSource stands for the sources of entries that format 1 stored.
const unknownSource = 0

func format1Holdings() *holdings {
	return &holdings{math.MinInt64, math.MaxInt64, []uint32{unknownSource}}
}

func noHoldings() *holdings { return &holdings{oldest: math.MaxInt64, newest: math.MinInt64} }

func (h *holdings) add(more *holdings) {
	h.oldest, h.newest = min(h.oldest, more.oldest), max(h.newest, more.newest)
	for _, source := range more.sources {
		if !slices.Contains(h.sources, source) {
			h.sources = append(h.sources, source)
		}
	}
}

func (h *holdings) hasSource(name string) bool {
	return slices.Contains(h.sources, shortHash(name)) || slices.Contains(h.sources, unknownSource)
}

func (c *checkpoint) flags() []*bool { return []*bool{&c.dated, &c.partial, &c.lagging} }

// encode writes times as differences, which may wrap around, because a follower stores it with every commit.
func (c *checkpoint) encode() []byte {
	var w wire.Writer
	var flags byte
	for i, flag := range c.flags() {
		if *flag {
			flags |= 1 << i
		}
	}
	w.Byte(flags)
	w.Len(c.lineage)
	w.Int(c.Offset)
	w.Int(c.Lines)
	w.Text(c.State)
	w.Fixed64(c.hash)
	w.Fixed32(c.early)
	w.Int(c.Lines - c.records)
	w.Fixed64(c.last)
	w.Len(int(c.weight))
	w.Text(c.dating)
	w.Uint(uint64(c.format1))
	w.Fixed64(c.identity)
	w.Fixed32(c.path)
	w.Int(c.size - c.Offset)
	w.Int(c.modified)
	for _, nanos := range []int64{c.seen, c.began, c.holdings.oldest, c.holdings.newest} {
		w.Int(nanos - c.modified)
	}
	for _, source := range c.holdings.sources {
		w.Fixed32(source)
	}
	return w
}

func (c *checkpoint) decode(data []byte) error {
	r := wire.NewReader(data)
	flags := r.Byte()
	for i, flag := range c.flags() {
		*flag = flags&(1<<i) != 0
	}
	c.lineage = r.Below(math.MaxInt32)
	c.Offset, c.Lines, c.State = r.Int(), r.Int(), r.Text()
	c.hash, c.early = r.Fixed64(), r.Fixed32()
	c.records, c.last = c.Lines-r.Int(), r.Fixed64()
	c.weight, c.dating = weight(r.Below(math.MaxInt32)), r.Text()
	c.format1 = uint32(r.Uint())
	c.identity, c.path = r.Fixed64(), r.Fixed32()
	c.size, c.modified = c.Offset+r.Int(), r.Int()
	c.holdings = new(holdings)
	for _, nanos := range []*int64{&c.seen, &c.began, &c.holdings.oldest, &c.holdings.newest} {
		*nanos = c.modified + r.Int()
	}
	for r.More() {
		c.holdings.sources = append(c.holdings.sources, r.Fixed32())
	}
	if c.Offset < 0 || c.records < 0 {
		r.Fail()
	}
	return r.Err()
}
