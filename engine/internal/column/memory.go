package column

import (
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/wire"
)

// inMemory is values that a query has made, and that are never stored.
type inMemory struct {
	common
	values [][]byte
}

// InMemory returns a column of decoded values, which it keeps.
func (d *Decoder) InMemory(values [][]byte) Column {
	return &inMemory{common{d, record.Bare, len(values)}, values}
}

func (c *inMemory) Append(dst []byte, i int) []byte { return append(dst, c.values[i]...) }

func (c *inMemory) Narrow(marks Marks, probe *Probe) { c.narrowEach(c, marks, probe) }

func (c *inMemory) Numbers() []float64 { return c.numbersOfEach(c) }

func (c *inMemory) Encoding() string { return "text" }

func (c *inMemory) tally(marks Marks, counter *Counter) { c.tallyEach(c, marks, counter) }

func (c *inMemory) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	var kept [][]byte
	for i := range marks.All() {
		kept = append(kept, c.values[i])
	}
	*summary = e.Multiline(w, kept)
}
