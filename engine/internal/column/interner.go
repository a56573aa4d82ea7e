package column

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
)

// interner numbers distinct values. Unlike a map it neither copies them nor
// allocates, and it is asked about every value and every word that is imported.
type interner struct {
	values [][]byte
	keys   []key    // one that no value has, and then each value's
	table  []uint32 // indexes into keys, by hash, with linear probing
}

// A key is a short value itself, with its length in the last byte, or a longer one's hash.
// Hashing and comparing short values as bytes would mispredict a branch on each length.
type key struct{ low, high uint64 }

const keyBytes = 16

// The seeds keep a log's author from choosing values that collide. They have no effect on what is stored.
var seed, longSeed = key{rand.Uint64(), rand.Uint64()}, maphash.MakeSeed()

// shortKey is the key of the first n of some bytes.
func shortKey(low, high uint64, n int) key {
	mask := &firstBytes[n%keyBytes]
	return key{low & mask.low, high&mask.high | uint64(n)<<56}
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

// reset forgets every value. The caller expects no more than limit of them.
func (t *interner) reset(limit int) {
	const cachedSize = 1 << 15 // more is taken only once it is needed
	clear(t.values)
	t.values, t.keys = t.values[:0], append(t.keys[:0], key{high: math.MaxUint64})
	t.resize(min(4<<bits.Len(uint(limit)), cachedSize))
}

func (t *interner) resize(size int) {
	t.table = append(t.table[:0], make([]uint32, size)...)
	for held := 1; held < len(t.keys); held++ {
		at := t.home(t.keys[held])
		for t.table[at] != 0 {
			at = (at + 1) & uint64(size-1)
		}
		t.table[at] = uint32(held)
	}
}

// home returns where the search for a key starts, and nearly always ends.
func (t *interner) home(k key) uint64 {
	high, low := bits.Mul64(k.low^seed.low, k.high^seed.high)
	return (high ^ low) * 0x9e3779b97f4a7c15 >> 32 & uint64(len(t.table)-1)
}

// number returns a value's number. If the value is new, it is kept and gets the next.
func (t *interner) number(value []byte) uint32 {
	if len(value) >= keyBytes {
		return t.search(key{maphash.Bytes(longSeed, value), keyBytes << 56}, value)
	}
	low, high := wordsAt(value)
	k := shortKey(low, high, len(value))
	if held := t.table[t.home(k)]; t.keys[held] == k {
		return held - 1
	}
	return t.search(k, value)
}

// search is number, for a value whose key is known.
func (t *interner) search(k key, value []byte) uint32 {
	at := t.home(k)
	for ; t.table[at] != 0; at = (at + 1) & uint64(len(t.table)-1) {
		if held := t.table[at]; t.keys[held] == k && (len(value) < keyBytes || bytes.Equal(t.values[held-1], value)) {
			return held - 1
		}
	}
	t.values, t.keys = append(t.values, value), append(t.keys, k)
	t.table[at] = uint32(len(t.values))
	if 2*len(t.values) > len(t.table) {
		t.resize(4 * len(t.table))
	}
	return uint32(len(t.values) - 1)
}
