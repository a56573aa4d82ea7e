package column

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

// interner numbers distinct values. Unlike a map it neither copies them nor
// allocates, and it is asked about every value that is imported.
type interner struct {
	values [][]byte
	table  []uint32 // a value's number plus one, by hash, with linear probing
	vacant uint64   // where find last ended without a match
}

// reset forgets every value, and makes room for limit of them.
func (t *interner) reset(limit int) {
	size := 2 << bits.Len(uint(limit))
	t.table = slices.Grow(t.table[:0], size)[:size]
	clear(t.table)
	clear(t.values)
	t.values = t.values[:0]
}

// find returns a value's number, or the number that add would give it.
func (t *interner) find(value []byte) (number int, found bool) {
	mask := uint64(len(t.table) - 1)
	for at := xxh3.Hash(value) & mask; ; at = (at + 1) & mask {
		held := t.table[at]
		if held == 0 {
			t.vacant = at
			return len(t.values), false
		}
		if bytes.Equal(t.values[held-1], value) {
			return int(held - 1), true
		}
	}
}

// add keeps the value that find has just missed.
func (t *interner) add(value []byte) {
	t.values = append(t.values, value)
	t.table[t.vacant] = uint32(len(t.values))
}
