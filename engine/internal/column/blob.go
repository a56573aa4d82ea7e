package column

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/huff0"
	"github.com/klauspost/compress/zstd"

	"github.com/shardlog/shardlog/engine/wire"
)

// How a blob's bytes are stored.
const (
	rawMethod = iota
	runsMethod
	huffmanMethod
	zstdMethod
)

const (
	// maxBlobBytes is above anything that a block of legal lines can hold.
	maxBlobBytes = 1 << 28
	// smallBlobBytes is the size below which a compressor's tables cost more than they save.
	smallBlobBytes = 96
)

// blob is bytes that are still compressed.
type blob struct {
	method byte
	size   int
	data   []byte
}

func writeBlob(w *wire.Writer, method byte, size int, data []byte) {
	w.Uint(uint64(size)<<2 | uint64(method))
	if method != rawMethod {
		w.Len(len(data))
	}
	*w = append(*w, data...)
}

func readBlob(r *wire.Reader) blob {
	head := r.Below(maxBlobBytes << 2)
	b := blob{method: byte(head & 3), size: head >> 2}
	if b.method == rawMethod {
		b.data = r.Take(b.size)
	} else {
		b.data = r.Bytes()
	}
	return b
}

// Text appends bytes in which phrases recur, compressed if there are at least atLeast.
func (e *Encoder) Text(w *wire.Writer, text []byte, atLeast int) {
	if len(text) >= max(atLeast, smallBlobBytes) && !e.Hasty {
		if packed := e.compress(text); len(packed) < len(text) {
			writeBlob(w, zstdMethod, len(text), packed)
			return
		}
	}
	writeBlob(w, rawMethod, len(text), text)
}

// Text undoes [Encoder.Text].
func (d *Decoder) Text(r *wire.Reader) []byte {
	b := readBlob(r)
	must(r.Err())
	return d.unpack(b)
}

func (e *Encoder) compress(data []byte) []byte {
	if e.zstd == nil {
		var err error
		e.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true),
			zstd.WithAllLitEntropyCompression(true))
		must(err) // the options are constant
	}
	// Growing step by step would leave several times a long line's size in garbage.
	e.packed = e.zstd.EncodeAll(data, slices.Grow(e.packed[:0], len(data)))
	return e.packed
}

// symbols appends bytes that have nothing to do with their neighbours, unless they are equal.
func (e *Encoder) symbols(w *wire.Writer, symbols []byte) {
	if e.runs(w, symbols) {
		return
	}
	if len(symbols) >= smallBlobBytes && !e.Hasty && isSkewed(symbols) {
		if packed := e.code(symbols); packed != nil {
			writeBlob(w, huffmanMethod, len(symbols), packed)
			return
		}
	}
	writeBlob(w, rawMethod, len(symbols), symbols)
}

// runs gives up, having written nothing, unless the bytes come in long runs.
func (e *Encoder) runs(w *wire.Writer, symbols []byte) bool {
	runs, ok := appendRuns(e.packed[:0], symbols)
	if ok {
		e.packed = runs
		writeBlob(w, runsMethod, len(symbols), runs)
	}
	return ok
}

// code returns bytes in a Huffman code, or nil unless that saves an eighth: raw bytes are read in place.
func (e *Encoder) code(symbols []byte) []byte {
	e.huffman.Reuse, e.huffman.WantLogLess = huff0.ReusePolicyNone, 3
	packed, _, err := huff0.Compress4X(symbols, &e.huffman)
	if err != nil {
		return nil
	}
	return packed
}

// isSkewed judges by a sample whether some bytes are much commoner than others. Most
// planes are random, and finding that out by building a code would cost ten times as much.
func isSkewed(plane []byte) bool {
	const samples, evenSymbols = 256, 110
	var seen [256]uint16
	pairs, n := 0, 0 // of equal bytes
	for i := 0; i < len(plane); i += len(plane)/samples + 1 {
		pairs += int(seen[plane[i]])
		seen[plane[i]]++
		n++
	}
	return pairs*evenSymbols > n*(n-1)/2
}

// appendRuns appends (byte, length) pairs, unless they take more than about a bit a byte.
func appendRuns(w wire.Writer, plane []byte) ([]byte, bool) {
	for start, end := 0, 0; start < len(plane); start = end {
		for end < len(plane) && plane[end] == plane[start] {
			end++
		}
		w.Byte(plane[start])
		w.Len(end - start)
		if len(w) > len(plane)/8+3 || len(w) > end/2+64 {
			return nil, false
		}
	}
	return w, len(w) < len(plane)
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxBlobBytes))
	must(err) // the options are constant
	return decoder
})

func (d *Decoder) unpack(b blob) []byte {
	if b.method == rawMethod {
		return b.data
	}
	var out []byte
	var err error
	switch b.method {
	case runsMethod:
		out = d.bytes.take(b.size)
		r, rest := wire.NewReader(b.data), out
		for len(rest) > 0 && r.Err() == nil {
			symbol, length := r.Byte(), r.Below(len(rest)+1)
			fill(rest[:length], symbol)
			rest = rest[length:]
		}
		err = r.Err()
	case huffmanMethod:
		var coded []byte
		d.huffman, coded, err = huff0.ReadTable(b.data, d.huffman)
		must(err)
		out, err = d.huffman.Decoder().Decompress4X(d.bytes.take(b.size)[:0], coded)
	case zstdMethod:
		const slack = 32 // lets zstd copy in whole words
		out, err = zstdDecoder().DecodeAll(b.data, d.bytes.take(b.size + slack)[:0])
	}
	must(err)
	return out[:b.size:len(out)]
}
