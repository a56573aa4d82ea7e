// Package wire reads and writes the varints and byte strings that the storage format is made of.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed means that bytes do not follow the storage format.
var ErrMalformed = errors.New("malformed data")

// Writer appends to itself.
type Writer []byte

// Byte appends one byte.
func (w *Writer) Byte(b byte) { *w = append(*w, b) }

// Bool appends a byte that is 0 or 1.
func (w *Writer) Bool(b bool) {
	if b {
		w.Byte(1)
	} else {
		w.Byte(0)
	}
}

// Uint appends an unsigned varint.
func (w *Writer) Uint(n uint64) { *w = binary.AppendUvarint(*w, n) }

// Len appends a length or an index.
func (w *Writer) Len(n int) { w.Uint(uint64(n)) }

// Int appends a zigzag varint.
func (w *Writer) Int(n int64) { *w = binary.AppendVarint(*w, n) }

// Fixed32 appends four little-endian bytes.
func (w *Writer) Fixed32(n uint32) { *w = binary.LittleEndian.AppendUint32(*w, n) }

// Fixed64 appends eight little-endian bytes.
func (w *Writer) Fixed64(n uint64) { *w = binary.LittleEndian.AppendUint64(*w, n) }

// Bytes appends a length and that many bytes.
func (w *Writer) Bytes(b []byte) {
	w.Len(len(b))
	*w = append(*w, b...)
}

// Text appends a string as Bytes would.
func (w *Writer) Text(s string) {
	w.Len(len(s))
	*w = append(*w, s...)
}

// Reader undoes a Writer. After its first failure it returns zeros, so that
// callers check Err once, at the end.
type Reader struct {
	data []byte
	at   int
	err  error
}

// NewReader returns a Reader whose results share memory with data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// Fail records that the data makes no sense.
func (r *Reader) Fail() { r.at, r.err = len(r.data), ErrMalformed }

// More reports whether bytes remain.
func (r *Reader) More() bool { return r.at < len(r.data) }

// Rest returns what has not been read, without reading it.
func (r *Reader) Rest() []byte { return r.data[r.at:] }

// Take returns the next n bytes.
func (r *Reader) Take(n int) []byte {
	if n > len(r.data)-r.at {
		r.Fail()
		return nil
	}
	r.at += n
	return r.data[r.at-n : r.at : r.at]
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if b := r.Take(1); b != nil {
		return b[0]
	}
	return 0
}

// Bool reads a byte that is 0 or 1.
func (r *Reader) Bool() bool { return r.Byte() != 0 }

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	if r.at < len(r.data) && r.data[r.at] < 0x80 {
		r.at++
		return uint64(r.data[r.at-1])
	}
	n, size := binary.Uvarint(r.Rest())
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.at += size
	return n
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Below reads a length or an index, which must be less than limit.
func (r *Reader) Below(limit int) int {
	n := r.Uint()
	if n >= uint64(max(limit, 0)) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Count reads how many items follow. Each takes at least a byte, so a false
// count cannot cause a large allocation.
func (r *Reader) Count() int { return r.Below(len(r.data) - r.at) }

// Fixed32 reads four little-endian bytes.
func (r *Reader) Fixed32() uint32 {
	if b := r.Take(4); b != nil {
		return binary.LittleEndian.Uint32(b)
	}
	return 0
}

// Fixed64 reads eight little-endian bytes.
func (r *Reader) Fixed64() uint64 { return uint64(r.Fixed32()) | uint64(r.Fixed32())<<32 }

// Bytes reads a length and that many bytes.
func (r *Reader) Bytes() []byte { return r.Take(r.Count()) }

// Text reads Bytes as a string.
func (r *Reader) Text() string { return string(r.Bytes()) }
