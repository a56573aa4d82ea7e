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
}

func (e *Encoder) plain(w *wire.Writer, values [][]byte, summary *Summary) {
	w.Byte(plainEncoding)
	e.lines(w, values)
	summary.Alphabet = alphabetOf(e.text)
	summary.addFilter(values)
}

// lines appends values as one blob, and leaves its text in e.text.
func (e *Encoder) lines(w *wire.Writer, values [][]byte) {
	e.text = e.text[:0]
	for _, v := range values {
		e.text = append(append(e.text, v...), '\n')
	}
	e.Text(w, e.text, 0)
}

func (p *plain) unpack() []byte {
	if p.joined == nil {
		p.joined = p.decoder.unpack(p.blob)
	}
	return p.joined
}

func (p *plain) value(i int) []byte {
	if p.starts == nil {
		p.findStarts()
	}
	return p.joined[p.starts[i] : p.starts[i+1]-1]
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

// Narrow searches the whole blob for the needle at once, and tests only the values in which
// that or an odd byte is found.
func (p *plain) Narrow(marks Marks, probe *Probe) {
	if probe.Needle == "" || marks.Count() <= len(marks)/8 {
		p.narrowEach(p, marks, probe)
		return
	}
	passing, folded := p.decoder.NoMarks(p.count), p.decoder.bytes.take(len(p.unpack()))
	needles := [][]byte{[]byte(probe.Needle)}
	if fold(folded, p.joined) {
		needles = append(needles, []byte{oddByte})
	}
	for _, needle := range needles {
		for i, start := 0, 0; ; i++ {
			gap := bytes.Index(folded[start:], needle)
			if gap < 0 {
				break
			}
			skipped := folded[start : start+gap]
			end := start + gap + bytes.IndexByte(folded[start+gap:], '\n')
			i, start = i+bytes.Count(skipped, []byte{'\n'}), start+bytes.LastIndexByte(skipped, '\n')+1
			if marks[i] > passing[i] && probe.Match(p.kind.Decode(&p.decoder.decoded, p.joined[start:end])) {
				passing[i] = 1
			}
			start = end + 1
		}
	}
	copy(marks, passing)
}

// oddByte stands for a byte that decoding or lower-casing may change.
const oddByte = 0xff

// fold lower-cases ASCII, eight bytes at a time, and turns backslashes and all beyond ASCII into oddByte.
func fold(dst, src []byte) (anyOdd bool) {
	var odds uint64
	for i := 0; i < len(src); i += 8 {
		var last [8]byte
		from, to := src[i:], dst[i:]
		if len(from) < 8 {
			copy(last[:], from)
			from, to = last[:], last[:]
		}
		word := binary.LittleEndian.Uint64(from)
		low := word &^ highs
		upper := (low + ones*(0x80-'A')) &^ (low + ones*(0x7f-'Z')) & highs
		odd := word&highs | bytesEqual(word, '\\')
		binary.LittleEndian.PutUint64(to, word|upper>>2|odd>>7*oddByte)
		if odds |= odd; len(src)-i < 8 {
			copy(dst[i:], last[:])
		}
	}
	return odds != 0
}

func (p *plain) Numbers() []float64 { return p.numbersOfEach(p) }

func (p *plain) Encoding() string { return "text" }

func (p *plain) tally(marks Marks, counter *Counter) { p.tallyEach(p, marks, counter) }
