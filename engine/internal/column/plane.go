package column

import (
	"encoding/binary"

	"github.com/shardlog/shardlog/engine/wire"
)

// A plane is one or more blobs, end to end. A field is often constant in one group of rows and varies in the others.
// A Huffman code would spend a bit on each byte of such a run, so a long run gets a blob of its own.

// writePlane appends one byte of each integer of a stream.
func (e *Encoder) writePlane(w *wire.Writer, plane []byte) {
	from, to := longRun(plane)
	if from == to {
		e.symbols(w, plane)
		return
	}
	if e.runs(w, plane) {
		return
	}
	for _, part := range [...][]byte{plane[:from], plane[from:to], plane[to:]} {
		if len(part) > 0 {
			e.symbols(w, part)
		}
	}
}

// longRun finds a run of one byte that takes a quarter of a plane or more, to within a few bytes. It is empty if there is none.
func longRun(plane []byte) (from, to int) {
	const shortest = 1024
	wanted := max(shortest, len(plane)/4)
	word := func(at int) uint64 { return binary.LittleEndian.Uint64(plane[at:]) }
	for at := wanted - 8; at+8 <= len(plane); at += wanted - 8 {
		same := ones * uint64(plane[at])
		from, to = at, at
		for from >= 8 && word(from-8) == same {
			from -= 8
		}
		for to+8 <= len(plane) && word(to) == same {
			to += 8
		}
		if to-from >= wanted {
			return from, to
		}
	}
	return 0, 0
}

// plane reads a plane of so many bytes.
func (d *Decoder) plane(r *wire.Reader, size int) []byte {
	part := d.unpack(readBlob(r))
	if len(part) >= size {
		return part[:size]
	}
	plane := d.bytes.take(size)
	for filled := copy(plane, part); filled < size; {
		filled += copy(plane[filled:], d.unpack(readBlob(r)))
		must(r.Err())
	}
	return plane
}
