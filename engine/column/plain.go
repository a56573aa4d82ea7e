package column

import (
	"bytes"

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

func (p *plain) value(i int) []byte {
	if p.starts == nil {
		p.joined = p.decoder.unpack(p.blob)
		p.starts = p.decoder.indexes.take(p.count + 1)
		start := 0
		for i := range p.count {
			p.starts[i] = uint32(start)
			start += bytes.IndexByte(p.joined[start:], '\n') + 1
		}
		p.starts[p.count] = uint32(start)
	}
	return p.joined[p.starts[i] : p.starts[i+1]-1]
}

func (p *plain) Append(dst []byte, i int) []byte { return append(dst, p.value(i)...) }

func (p *plain) Narrow(marks Marks, probe *Probe) { p.narrowEach(p, marks, probe) }

func (p *plain) Numbers() []float64 { return p.numbersOfEach(p) }

func (p *plain) Encoding() string { return "text" }

func (p *plain) tally(marks Marks, counter *Counter) { p.tallyEach(p, marks, counter) }
