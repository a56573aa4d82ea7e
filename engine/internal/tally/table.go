package tally

import (
	"bytes"
	"math/bits"
)

// table counts distinct values. Unlike a map it allocates nothing for each, knows its
// size, and holds no pointers for the collector to follow.
type table struct {
	items []item
	text  []byte   // the values, end to end
	index []uint32 // an item's number plus one, by the low bits of its hash, with linear probing
}

type item struct {
	hash       uint64
	count      int64
	start, end uint32
}

const itemBytes = 24 + 3*4 // with its share of the index

func (t *table) size() int { return len(t.text) + itemBytes*len(t.items) }

func (t *table) value(it *item) []byte { return t.text[it.start:it.end] }

func (t *table) add(hash uint64, value []byte, count int64) {
	if 2*len(t.items) >= len(t.index) {
		t.reserve(max(len(t.items), 256), 0)
	}
	mask := uint64(len(t.index) - 1)
	at := hash & mask
	for ; t.index[at] != 0; at = (at + 1) & mask {
		if it := &t.items[t.index[at]-1]; it.hash == hash && bytes.Equal(t.value(it), value) {
			it.count += count
			return
		}
	}
	if len(value) > cap(t.text)-len(t.text) {
		t.text = withRoom(t.text, len(t.text)+len(value)) // append's smaller steps leave more garbage
	}
	start := len(t.text)
	t.text = append(t.text, value...)
	t.items = append(t.items, item{hash, count, uint32(start), uint32(len(t.text))})
	t.index[at] = uint32(len(t.items))
}

// reserve makes room for so many more items, and bytes of their values.
func (t *table) reserve(items, textBytes int) {
	t.items, t.text = withRoom(t.items, items), withRoom(t.text, textBytes)
	if slots := 2 * (len(t.items) + items); slots > len(t.index) {
		t.index = make([]uint32, 1<<bits.Len(uint(slots-1)))
		t.reindex()
	}
}

// withRoom is slices.Grow, but leaves the new room untouched, so that it takes no real memory until it is used.
func withRoom[T any](s []T, room int) []T {
	if room <= cap(s)-len(s) {
		return s
	}
	return append(make([]T, 0, len(s)+room), s...)
}

func (t *table) reindex() {
	clear(t.index) // also a new one: a fresh page that is read before it is written faults twice
	mask := uint64(len(t.index) - 1)
	for i := range t.items {
		at := t.items[i].hash & mask
		for t.index[at] != 0 {
			at = (at + 1) & mask
		}
		t.index[at] = uint32(i + 1)
	}
}

// dropAbove forgets the values with a greater hash.
func (t *table) dropAbove(hash uint64) {
	items, text := t.items[:0], t.text[:0]
	for _, it := range t.items {
		if it.hash <= hash {
			start := len(text)
			text = append(text, t.value(&it)...)
			items = append(items, item{it.hash, it.count, uint32(start), uint32(len(text))})
		}
	}
	t.items, t.text = items, text
	t.reindex()
}

func (t *table) reset() {
	t.items, t.text = t.items[:0], t.text[:0]
	clear(t.index)
}
