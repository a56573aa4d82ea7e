package column

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// interner numbers distinct values. Unlike a map it neither copies them nor
// allocates, and it is asked about every value and every word that is imported.
type interner struct {
	values [][]byte
	keys   []key
	table  []uint32 // a value's number plus one, by hash, with linear probing

	missed key    // what find last did not find
	vacant uint64 // and where it ended
}

// A key is a short value itself, with its length in the last byte, or a longer one's hash.
// Hashing and comparing short values as bytes would mispredict a branch on each length.
type key struct{ low, high uint64 }

const keyBytes = 16

// The seeds keep a log's author from choosing values that collide. They have no effect on what is stored.
var seed, longSeed = key{rand.Uint64(), rand.Uint64()}, maphash.MakeSeed()

func keyOf(value []byte) key {
	n := uint(len(value))
	if n >= keyBytes {
		return key{maphash.Bytes(longSeed, value), keyBytes << 56}
	}
	low, high := wordsAt(value)
	return key{low & firstBytes[n].low, high&firstBytes[n].high | uint64(n)<<56}
}

// wordsAt returns the first 16 bytes of text. Those past its end are arbitrary: they are read from
// its spare capacity, which no other goroutine may be writing.
func wordsAt(text []byte) (low, high uint64) {
	if cap(text) < keyBytes {
		var padded [keyBytes]byte
		copy(padded[:], text)
		text = padded[:]
	}
	return binary.LittleEndian.Uint64(text[:8]), binary.LittleEndian.Uint64(text[8:16])
}

var firstBytes = func() (masks [keyBytes]key) {
	for n := range masks {
		masks[n] = key{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// reset forgets every value, and makes room for limit of them.
func (t *interner) reset(limit int) {
	size := 2 << bits.Len(uint(limit))
	t.table = slices.Grow(t.table[:0], size)[:size]
	clear(t.table)
	clear(t.values)
	t.values, t.keys = t.values[:0], t.keys[:0]
}

// find returns a value's number, or the number that add would give it.
func (t *interner) find(value []byte) (number int, found bool) {
	k, mask := keyOf(value), uint64(len(t.table)-1)
	high, low := bits.Mul64(k.low^seed.low, k.high^seed.high)
	for at := (high ^ low) * 0x9e3779b97f4a7c15 >> 32 & mask; ; at = (at + 1) & mask {
		held := t.table[at]
		if held == 0 {
			t.missed, t.vacant = k, at
			return len(t.values), false
		}
		if t.keys[held-1] == k && (len(value) < keyBytes || bytes.Equal(t.values[held-1], value)) {
			return int(held - 1), true
		}
	}
}

// add keeps the value that find has just missed.
func (t *interner) add(value []byte) {
	t.values, t.keys = append(t.values, value), append(t.keys, t.missed)
	t.table[t.vacant] = uint32(len(t.values))
}
