package column

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/shardlog/shardlog/engine/wire"
)

// plain is values with nothing in common but words: one to a line, under zstd.
type plain struct {
	common
	blob   blob
	joined []byte
	starts []uint32 // of each value, and one more
	picks  int
}

func (e *Encoder) plain(w *wire.Writer, values [][]byte, summary *Summary) {
	total := 0
	for _, v := range values {
		total += len(v)
	}
	if total >= 2*pageBytes {
		e.paged(w, values, total, summary)
		return
	}
	w.Byte(plainEncoding)
	e.lines(w, values)
	summary.Alphabet = alphabetOf(e.text)
	summary.addFilter(values, textFilterBits)
}

// lines appends values as one blob, and leaves its text in e.text.
func (e *Encoder) lines(w *wire.Writer, values [][]byte) { e.Text(w, e.join(values), 0) }

// join returns the values, each with a newline, and keeps that text in e.text.
func (e *Encoder) join(values [][]byte) []byte {
	text := e.text[:0]
	for _, v := range values {
		text = append(append(text, v...), '\n')
	}
	e.text = text
	return text
}

func (p *plain) unpack() []byte {
	if p.joined == nil {
		p.joined = p.decoder.unpack(p.blob)
	}
	return p.joined
}

func (p *plain) value(i int) []byte {
	if p.starts == nil {
		return p.pick(i)
	}
	return p.joined[p.starts[i] : p.starts[i+1]-1]
}

// pick counts its way to one value, until that has been asked often enough to find them all.
func (p *plain) pick(i int) []byte {
	const stride, valuesPerPick = 512, 128
	if p.picks++; p.picks > p.count/valuesPerPick {
		p.findStarts()
		return p.value(i)
	}
	rest := p.unpack()
	for len(rest) > stride {
		passed := bytes.Count(rest[:stride], []byte{'\n'})
		if passed >= i {
			break
		}
		rest, i = rest[stride:], i-passed
	}
	for range i {
		rest = rest[bytes.IndexByte(rest, '\n')+1:]
	}
	return rest[:bytes.IndexByte(rest, '\n')]
}

// findStarts looks at eight bytes at a time: most values are too short for bytes.IndexByte to pay.
func (p *plain) findStarts() {
	joined, starts := p.unpack(), p.decoder.indexes.zeros(p.count + 1)[:1]
	at := 0
	for ; at+8 <= len(joined); at += 8 {
		for found := bytesEqual(binary.LittleEndian.Uint64(joined[at:]), '\n'); found != 0; found &= found - 1 {
			starts = append(starts, uint32(at+bits.TrailingZeros64(found)/8+1))
		}
	}
	for ; at < len(joined); at++ {
		if joined[at] == '\n' {
			starts = append(starts, uint32(at+1))
		}
	}
	p.starts = starts
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// bytesEqual sets the high bit of each byte of word that is b.
func bytesEqual(word uint64, b byte) uint64 {
	word ^= ones * uint64(b)
	return ^(word&^highs + ones*0x7f | word) & highs
}

func (p *plain) Append(dst []byte, i int) []byte { return append(dst, p.value(i)...) }

func (p *plain) Numbers() []float64 { return p.numbersOfEach(p) }

func (p *plain) Encoding() string { return "text" }

func (p *plain) tally(marks Marks, counter *Counter) { p.tallyEach(p, marks, counter) }
