package column

import (
	"bytes"
	"slices"

	"github.com/shardlog/shardlog/engine/wire"
)

// dictionary is values that repeat: a column of the distinct ones, and a code for each value.
type dictionary struct {
	common
	size     int
	distinct Column
	stored   []byte // the distinct values
	codes    ints
}

// dictionary gives up, having written nothing, when more than limit values differ.
func (e *Encoder) dictionary(w *wire.Writer, values [][]byte, limit int, summary *Summary) bool {
	const trial = 512 // values after which next to no repeats mean that it is hopeless
	e.distinct.reset(limit)
	codes := slices.Grow(e.codes[:0], len(values))[:len(values)]
	e.codes = codes
	for i, v := range values {
		if len(v) >= keyBytes && i > 0 && bytes.Equal(v, values[i-1]) {
			codes[i] = codes[i-1]
			continue
		}
		code := int(e.distinct.number(v))
		if code >= limit || code > i-i/16 && i >= trial {
			return false
		}
		codes[i] = uint64(code)
	}
	w.Byte(dictionaryEncoding)
	w.Len(len(e.distinct.values))
	e.Ints(w, codes)
	const worthTemplates = 200
	e.oneByOne(w, e.distinct.values, len(e.distinct.values) >= worthTemplates, summary)
	return true
}

func openDictionary(r *wire.Reader, shared common) *dictionary {
	c := &dictionary{common: shared, size: r.Below(shared.count + 1)}
	c.codes = c.decoder.openInts(r, c.count)
	if rest := r.Rest(); len(rest) > 0 && rest[0] == dictionaryEncoding {
		r.Fail() // no encoder nests them, and a crafted file must not exhaust the stack
	}
	rest := r.Rest()
	c.distinct = c.decoder.Column(r, c.size, c.kind, nil)
	c.stored = rest[:len(rest)-len(r.Rest())]
	return c
}

func (c *dictionary) Append(dst []byte, i int) []byte {
	return c.distinct.Append(dst, int(c.codes.at(i)))
}

func (c *dictionary) Narrow(marks Marks, probe *Probe) {
	passing := c.decoder.AllMarks(c.size)
	c.distinct.Narrow(passing, probe)
	switch passing.Count() {
	case 0:
		clear(marks)
	case c.size:
	default:
		c.codes.keep(marks, passing)
	}
}

func (c *dictionary) Numbers() []float64 {
	distinct, numbers := c.distinct.Numbers(), c.decoder.floats.take(c.count)
	for i, code := range c.codes.all() {
		numbers[i] = distinct[code]
	}
	return numbers
}

func (c *dictionary) Encoding() string { return "dictionary" }

func (c *dictionary) tally(marks Marks, counter *Counter) {
	for code, count := range c.codes.histogram(marks, c.size) {
		if count > 0 {
			counter.Add(c.text(c.distinct, code), int64(count))
		}
	}
}
