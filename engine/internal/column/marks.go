package column

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// Marks is a set of rows or values: a byte each, 1 or 0. Unlike bits, bytes can be
// cut anywhere, and the standard library counts and finds them with vector instructions.
type Marks []byte

// NoMarks lends an empty set over n places until Reset.
func (d *Decoder) NoMarks(n int) Marks { return d.bytes.zeros(n) }

// AllMarks lends a full set over n places until Reset.
func (d *Decoder) AllMarks(n int) Marks {
	marks := d.bytes.take(n)
	fill(marks, 1)
	return marks
}

// CopyMarks lends a copy of marks until Reset.
func (d *Decoder) CopyMarks(marks Marks) Marks { return append(d.bytes.take(len(marks))[:0], marks...) }

// Count returns how many places are marked.
func (m Marks) Count() int { return bytes.Count(m, []byte{1}) }

// Any reports whether some place is marked.
func (m Marks) Any() bool { return bytes.IndexByte(m, 1) >= 0 }

// Full reports whether every place is marked.
func (m Marks) Full() bool { return bytes.IndexByte(m, 0) < 0 }

// Fill marks every place.
func (m Marks) Fill() { fill(m, 1) }

// All yields the marked places in order. The loop may unmark them.
func (m Marks) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < len(m); i++ {
			if m[i] == 0 {
				gap := bytes.IndexByte(m[i:], 1)
				if gap < 0 {
					return
				}
				i += gap
			}
			if !yield(i) {
				return
			}
		}
	}
}

// Add marks what other marks.
func (m Marks) Add(other Marks) {
	for ; len(m) >= 8; m, other = m[8:], other[8:] {
		binary.LittleEndian.PutUint64(m, binary.LittleEndian.Uint64(m)|binary.LittleEndian.Uint64(other))
	}
	for i := range m {
		m[i] |= other[i]
	}
}

// Keep unmarks what other does not mark.
func (m Marks) Keep(other Marks) {
	for ; len(m) >= 8; m, other = m[8:], other[8:] {
		binary.LittleEndian.PutUint64(m, binary.LittleEndian.Uint64(m)&binary.LittleEndian.Uint64(other))
	}
	for i := range m {
		m[i] &= other[i]
	}
}

// Remove unmarks what other marks.
func (m Marks) Remove(other Marks) {
	for ; len(m) >= 8; m, other = m[8:], other[8:] {
		binary.LittleEndian.PutUint64(m, binary.LittleEndian.Uint64(m)&^binary.LittleEndian.Uint64(other))
	}
	for i := range m {
		m[i] &^= other[i]
	}
}

func fill(dst []byte, b byte) {
	if len(dst) == 0 {
		return
	}
	dst[0] = b
	for n := 1; n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}
