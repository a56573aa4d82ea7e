package aggregate

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"unsafe"

	"github.com/shardlog/shardlog/engine/internal/pages"
	"github.com/shardlog/shardlog/engine/internal/quantile"
)

var seed = maphash.MakeSeed()

// table holds groups by their keys. Unlike a map it allocates nothing for each, and knows its size.
type table struct {
	*plan
	budget int // in bytes
	groups []group
	text   []byte   // the keys, end to end
	index  []uint32 // a group's number plus one, by the low bits of its hash, with linear probing

	// The states, group after group.
	sketches []quantile.Sketch
	extremes []extremes
	distinct []int64
	cells    int // in all the sketches and extremes
}

type group struct {
	hash       uint64
	count      int64
	start, end uint32
}

// A group's key is its values in turn, each after its length plus one. A length of zero is no value.

func appendValue(key, value []byte) []byte {
	return append(binary.AppendUvarint(key, uint64(len(value))+1), value...)
}

func appendNoValue(key []byte) []byte { return append(key, 0) }

// cutValue takes the first value off a key. The value is nil only if there is none.
func cutValue(key []byte) (value, rest []byte, ok bool) {
	length, size := binary.Uvarint(key)
	switch {
	case size <= 0 || length > uint64(len(key)-size)+1:
		return nil, nil, false
	case length == 0:
		return nil, key[size:], true
	}
	return key[size:][:length-1], key[size:][length-1:], true
}

const (
	groupBytes = int(unsafe.Sizeof(group{})) + 3*4 // with its share of the index
	cellBytes  = 16
)

func (t *table) size() int {
	return len(t.text) + groupBytes*len(t.groups) + int(unsafe.Sizeof(quantile.Sketch{}))*len(t.sketches) +
		int(unsafe.Sizeof(extremes{}))*len(t.extremes) + 8*len(t.distinct) + cellBytes*t.cells
}

func (t *table) key(number int) []byte { return t.text[t.groups[number].start:t.groups[number].end] }

func (t *table) sketchesOf(number int) []quantile.Sketch {
	return t.sketches[number*len(t.sketched):][:len(t.sketched)]
}

func (t *table) extremesOf(number int) []extremes {
	return t.extremes[number*len(t.ranked):][:len(t.ranked)]
}

func (t *table) distinctOf(number int) []int64 {
	return t.distinct[number*len(t.uniqs):][:len(t.uniqs)]
}

// add counts entries into the group with a key, which it makes if need be, and returns the group's number.
func (t *table) add(key []byte, count int64) int {
	return t.addHashed(key, maphash.Bytes(seed, key), count)
}

func (t *table) addHashed(key []byte, hash uint64, count int64) int {
	if 2*len(t.groups) >= len(t.index) {
		t.reserve(max(len(t.groups), 64))
	}
	mask := uint64(len(t.index) - 1)
	at := hash & mask
	for ; t.index[at] != 0; at = (at + 1) & mask {
		if number := int(t.index[at] - 1); t.groups[number].hash == hash && bytes.Equal(t.key(number), key) {
			t.groups[number].count += count
			return number
		}
	}
	if len(key) > cap(t.text)-len(t.text) {
		room := len(t.text) + len(key) // append's smaller steps leave more garbage
		if room > t.budget/8 {
			room = max(room, t.budget+t.budget/8-len(t.text)) // and doubling from here on would leave a budget's worth
		}
		t.text = pages.Grow(t.text, room)
	}
	start := len(t.text)
	t.text = append(t.text, key...)
	t.groups = append(t.groups, group{hash, count, uint32(start), uint32(len(t.text))})
	t.index[at] = uint32(len(t.groups))
	if len(t.Measures) > 0 {
		t.sketches = append(t.sketches, make([]quantile.Sketch, len(t.sketched))...)
		t.extremes = append(t.extremes, make([]extremes, len(t.ranked))...)
		t.distinct = append(t.distinct, make([]int64, len(t.uniqs))...)
	}
	return len(t.groups) - 1
}

// take merges a group of another table into the one with a key.
func (t *table) take(key []byte, from *table, number int) {
	into := t.add(key, from.groups[number].count)
	if len(t.Measures) == 0 {
		return
	}
	for i := range t.sketched {
		t.mergeSketch(into, i, &from.sketchesOf(number)[i])
	}
	for i, list := range from.extremesOf(number) {
		for _, extreme := range list {
			t.offer(into, i, extreme)
		}
	}
	for i, count := range from.distinctOf(number) {
		t.distinctOf(into)[i] += count
	}
}

func (t *table) mergeSketch(number, which int, other *quantile.Sketch) {
	sketch := &t.sketchesOf(number)[which]
	t.cells -= sketch.Cells()
	sketch.Merge(other)
	t.cells += sketch.Cells()
}

func (t *table) offer(number, which int, extreme float64) {
	list := &t.extremesOf(number)[which]
	t.cells -= len(*list)
	list.offer(extreme, t.ranked[which].rank)
	t.cells += len(*list)
}

// coarsen makes room by giving up exact percentiles.
func (t *table) coarsen() {
	for i := range t.sketches {
		t.cells -= t.sketches[i].Cells()
		t.sketches[i].Coarsen()
		t.cells += t.sketches[i].Cells()
	}
}

// reserve makes room for so many more groups.
func (t *table) reserve(groups int) {
	t.groups = pages.Grow(t.groups, groups)
	slots := 2 * (len(t.groups) + groups)
	if slots <= len(t.index) {
		return
	}
	t.index = pages.Zeros[uint32](1 << bits.Len(uint(slots-1)))
	mask := uint64(len(t.index) - 1)
	for i := range t.groups {
		at := t.groups[i].hash & mask
		for t.index[at] != 0 {
			at = (at + 1) & mask
		}
		t.index[at] = uint32(i + 1)
	}
}

// release empties the table, and lets go of its memory.
func (t *table) release() { *t = table{plan: t.plan, budget: t.budget} }

func (t *table) reset() {
	clear(t.index)
	clear(t.sketches)
	clear(t.extremes)
	*t = table{t.plan, t.budget, t.groups[:0], t.text[:0], t.index, t.sketches[:0], t.extremes[:0], t.distinct[:0], 0}
}
