package aggregate

import (
	"bytes"
	"hash/maphash"
)

const batchKeys, batchBytes = 64, 16 << 10

// keyBatch is counts on their way into a table. To find a key in a large table takes three reads
// that each miss the cache. Making each read for a whole batch overlaps the misses.
type keyBatch struct {
	text   []byte // the keys, end to end
	groups []group
}

// closeKey ends the key that was appended to the text, and reports whether the batch is full.
func (b *keyBatch) closeKey(start int, count int64) (full bool) {
	b.groups = append(b.groups, group{maphash.Bytes(seed, b.text[start:]), count, uint32(start), uint32(len(b.text))})
	return len(b.groups) == batchKeys || len(b.text) >= batchBytes
}

// addBatch counts a batch into its groups, and empties it.
func (t *table) addBatch(b *keyBatch) {
	var numbers [batchKeys]uint32 // of the group that each key is likeliest to have
	var likely [batchKeys]group
	if len(t.groups) > 0 {
		for i, g := range b.groups {
			numbers[i] = max(t.index[g.hash&uint64(len(t.index)-1)], 1) - 1
		}
		for i := range b.groups {
			likely[i] = t.groups[numbers[i]]
		}
	}
	for i, g := range b.groups {
		key, held := b.text[g.start:g.end], &likely[i]
		if held.hash == g.hash && held.end > 0 && bytes.Equal(t.text[held.start:held.end], key) {
			t.groups[numbers[i]].count += g.count
		} else {
			t.addHashed(key, g.hash, g.count)
		}
	}
	b.text, b.groups = b.text[:0], b.groups[:0]
}
