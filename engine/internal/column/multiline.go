package column

import (
	"bytes"
	"slices"
	"strings"

	"github.com/shardlog/shardlog/engine/wire"
)

// multiline is values that may hold newlines, which end a value in the other encodings.
// It is a column of the same values with their newlines escaped.
type multiline struct {
	common
	escaped   Column // of kind Text
	unescaped []byte
}

// A newline is escaped with a space at its end, so that it still parts two words.
const (
	escapeByte     = "\x7f"
	escapedNewline = escapeByte + " "
)

// Multiline is [Encoder.Column] for values that may hold newlines.
func (e *Encoder) Multiline(w *wire.Writer, values [][]byte) Summary {
	const spareCapacity = 16
	size := spareCapacity
	for _, v := range values {
		size += len(v) + bytes.Count(v, []byte("\n")) + bytes.Count(v, []byte(escapeByte))
	}
	escaped, text := make([][]byte, len(values)), make([]byte, 0, size)
	for i, v := range values {
		start := len(text)
		text = appendEscaped(text, v)
		escaped[i] = text[start:]
	}
	w.Byte(multilineEncoding)
	summary := e.Column(w, escaped, nil)
	summary.Word, summary.Filter = summary.Longest, nil // both were about the escaped text
	return summary
}

func appendEscaped(dst, value []byte) []byte {
	if bytes.IndexByte(value, escapeByte[0]) >= 0 {
		value = bytes.ReplaceAll(value, []byte(escapeByte), []byte(escapeByte+escapeByte))
	}
	for {
		end := bytes.IndexByte(value, '\n')
		if end < 0 {
			return append(dst, value...)
		}
		dst, value = append(append(dst, value[:end]...), escapedNewline...), value[end+1:]
	}
}

// unescape works in place.
func unescape(text []byte) []byte {
	done := text[:0]
	for {
		at := bytes.IndexByte(text, escapeByte[0])
		if at < 0 {
			return append(done, text...)
		}
		meant := byte('\n')
		if text[at+1] == escapeByte[0] {
			meant = escapeByte[0]
		}
		done, text = append(append(done, text[:at]...), meant), text[at+2:]
	}
}

func (c *multiline) Append(dst []byte, i int) []byte {
	start := len(dst)
	dst = c.escaped.Append(dst, i)
	return dst[:start+len(unescape(dst[start:]))]
}

// decode takes a value of the escaped column, or a word of one, which may end in half an escape.
func (c *multiline) decode(escaped []byte) []byte {
	c.unescaped = append(c.unescaped[:0], escaped...)
	if halves := len(escaped) - len(bytes.TrimRight(escaped, escapeByte)); halves%2 == 1 {
		c.unescaped = append(c.unescaped, ' ')
	}
	return c.kind.Decode(&c.decoder.decoded, unescape(c.unescaped))
}

func (c *multiline) Narrow(marks Marks, probe *Probe) {
	escapes := func(text string) bool { return strings.ContainsAny(text, "\n"+escapeByte) }
	if escapes(probe.Needle) || slices.ContainsFunc(probe.Exact, escapes) {
		c.narrowEach(c, marks, probe)
		return
	}
	inner := *probe
	inner.Match = func(escaped []byte) bool { return probe.Match(c.decode(escaped)) }
	inner.Sufficient = probe.Sufficient && !strings.HasPrefix(probe.Needle, " ") // that space may be a newline's
	c.escaped.Narrow(marks, &inner)
}

func (c *multiline) Numbers() []float64 { return c.escaped.Numbers() }

func (c *multiline) Encoding() string { return c.escaped.Encoding() }

func (c *multiline) tally(marks Marks, counter *Counter) {
	inner := Counter{ByForm: counter.ByForm, Add: func(escaped []byte, count int64) { counter.Add(c.decode(escaped), count) }}
	c.escaped.tally(marks, &inner)
	inner.Flush()
}

func (c *multiline) keep(e *Encoder, w *wire.Writer, marks Marks, summary *Summary) {
	w.Byte(multilineEncoding)
	c.escaped.keep(e, w, marks, summary)
	summary.Word = summary.Longest
}
