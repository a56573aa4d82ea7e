// Package block packs a few thousand entries into one self-contained value, and is the
// only evaluator of queries.
//
// Entries that share a shape, roles, level and source form a group, and a group's rows
// are adjacent. Each field has a column, in which each slot of each group has one run
// of values. So a row's value is found by addition, and a column's answer becomes the
// rows' answer by copying. docs/format.md gives the bytes.
package block

import (
	"math"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/wire"
)

// A block is full at any of these limits. Larger blocks scan a little faster; smaller ones are
// quicker to fetch one row from, and to rewrite for a delete.
const (
	FullBytes = 2 << 20
	FullRows  = 1 << 14
	fullSlots = 50_000 // in all its groups; it bounds the memory for a log whose keys never repeat
)

// Extent is how many entries there are in a block or a shard, and between what bounds.
type Extent struct {
	Count              int64
	RawBytes           int64 // of the lines
	MinNanos, MaxNanos int64
	MinID, MaxID       uint64
}

// Include widens e to cover other.
func (e *Extent) Include(other Extent) {
	if e.Count == 0 {
		*e = other
		return
	}
	e.Count += other.Count
	e.RawBytes += other.RawBytes
	e.MinNanos, e.MaxNanos = min(e.MinNanos, other.MinNanos), max(e.MaxNanos, other.MaxNanos)
	e.MinID, e.MaxID = min(e.MinID, other.MinID), max(e.MaxID, other.MaxID)
}

// Shift adds n to every id, modulo 2^64.
func (e *Extent) Shift(n uint64) {
	e.MinID += n
	e.MaxID += n
}

// First returns a place at or before every entry.
func (e *Extent) First() entry.Cursor { return entry.Cursor{Nanos: e.MinNanos, ID: e.MinID} }

// Last returns a place at or after every entry.
func (e *Extent) Last() entry.Cursor { return entry.Cursor{Nanos: e.MaxNanos, ID: e.MaxID} }

// Write appends the extent.
func (e *Extent) Write(w *wire.Writer) {
	w.Int(e.Count)
	w.Int(e.RawBytes)
	w.Int(e.MinNanos)
	w.Uint(uint64(e.MaxNanos - e.MinNanos))
	w.Uint(e.MinID)
	w.Uint(e.MaxID - e.MinID)
}

// Read undoes Write.
func (e *Extent) Read(r *wire.Reader) {
	e.Count, e.RawBytes, e.MinNanos = r.Int(), r.Int(), r.Int()
	e.MaxNanos = e.MinNanos + int64(r.Uint())
	e.MinID = r.Uint()
	e.MaxID = e.MinID + r.Uint()
}

// Info is what a shard's index knows of a block. A block holds its ids as distances
// from MinID, so shifting the Info renumbers the block.
type Info struct {
	Extent
	Size   int64 // when packed
	Levels [entry.Levels]int64
}

func (i *Info) add(line []byte, meta *Meta) {
	i.Include(Extent{1, int64(len(line)), meta.Nanos, meta.Nanos, meta.ID, meta.ID})
	i.Levels[meta.Level]++
}

// Bounds is a range of times and of ids. Every end is inclusive.
type Bounds struct {
	MinNanos, MaxNanos int64
	MinID, MaxID       uint64
}

// Unbounded returns the Bounds that hold every entry.
func Unbounded() Bounds { return Bounds{math.MinInt64, math.MaxInt64, 0, math.MaxUint64} }

// Overlaps reports whether some entry of the extent could be within b.
func (b Bounds) Overlaps(e *Extent) bool {
	return e.MaxNanos >= b.MinNanos && e.MinNanos <= b.MaxNanos && e.MaxID >= b.MinID && e.MinID <= b.MaxID
}

// Holds reports whether every entry of the extent is within b.
func (b Bounds) Holds(e *Extent) bool { return b.holdsTimes(e) && b.holdsIDs(e) }

func (b Bounds) holdsTimes(e *Extent) bool {
	return e.MinNanos >= b.MinNanos && e.MaxNanos <= b.MaxNanos
}

func (b Bounds) holdsIDs(e *Extent) bool { return e.MinID >= b.MinID && e.MaxID <= b.MaxID }
