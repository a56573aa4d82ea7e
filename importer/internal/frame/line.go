package frame

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/syntax"
)

const byteOrderMark = "\xef\xbb\xbf"

// maxPieceBytes bounds the text that is looked at before any of it is consumed.
const maxPieceBytes = 4 * syntax.MaxLineBytes

// line takes the line at pos.
func (f *Framer) line() outcome {
	n, whole := f.lineLength()
	if !whole && n > syntax.MaxLineBytes+len("\r") {
		f.dropping = true
		return skipped
	}
	text := trimLine(f.buf[f.pos : f.pos+n])
	if f.opensObject(text) {
		if step, ok := f.prettyObject(); ok {
			return step
		}
		text = trimLine(f.buf[f.pos : f.pos+n])
	}
	if len(text) > 0 && text[len(text)-1] == ',' && syntax.IsObject(text[:len(text)-1]) {
		text = text[:len(text)-1] // an element of an array that was never opened
	}
	r := &f.record
	*r = Record{Line: f.lines + 1}
	known := len(text) <= f.fragment || isBlank(text)
	if !whole {
		complete := syntax.IsObject(text)
		if known || !complete && !f.atEnd() {
			return starved
		}
		r.Torn = !complete
	}
	if r.Torn {
		f.fragment, f.plainUntil = n, 0
	} else {
		f.endLine(n)
	}
	if known {
		return skipped
	}
	switch {
	case r.Torn || f.framing >= inArray:
	case !whole && f.framing == atDocument:
		f.framing = afterDocument // more objects may adjoin this one
	default:
		f.framing = inLines
	}
	switch {
	case len(text) > syntax.MaxLineBytes:
		r.Refusal = syntax.ErrTooLong
	case len(text) > syntax.MaxDepth && !bytes.HasPrefix(text, []byte(`{"`)) && opensTooDeep(text):
		r.Refusal = syntax.ErrTooDeep
	default:
		r.Text = text
	}
	return found
}

// dropLine passes over the rest of a line that is too long to keep.
func (f *Framer) dropLine() outcome {
	n, whole := f.lineLength()
	if !whole && f.err == nil {
		f.advance(n - 1) // the last byte may be half of a run of NULs
		return skipped
	}
	if !whole && !f.atEnd() {
		return starved
	}
	f.record = Record{Line: f.lines + 1, Refusal: syntax.ErrTooLong}
	f.endLine(n)
	f.dropping, f.framing = false, inLines
	return found
}

// lineLength reads until the line at pos ends, the text does, or the line is past the limit.
func (f *Framer) lineLength() (n int, whole bool) {
	for {
		rest := f.buf[f.pos:]
		if f.hasNUL {
			if n = indexLineEnd(rest, f.searched); n >= 0 {
				return n, true
			}
		} else if n = bytes.IndexByte(rest[f.searched:], '\n'); n >= 0 {
			return f.searched + n, true
		}
		f.searched = max(len(rest)-1, 0)
		if len(rest) > syntax.MaxLineBytes+len("\r") || !f.fill() {
			return len(f.buf) - f.pos, false
		}
	}
}

// indexLineEnd also takes a run of NULs for a line end, as a crash leaves one between a torn
// line and the next. A lone NUL is content, unless it ends a record.
func indexLineEnd(text []byte, from int) int {
	for i := from; i < len(text); i++ {
		if text[i] == '\n' || text[i] == 0 && (i+1 < len(text) && text[i+1] == 0 || i > 0 && text[i-1] == '}') {
			return i
		}
	}
	return -1
}

func (f *Framer) endLine(n int) {
	if f.pos+n < len(f.buf) && f.buf[f.pos+n] == '\n' {
		n++
		f.lines++
	}
	f.advance(n)
}

func trimLine(line []byte) []byte {
	for len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return line
}

func isBlank(line []byte) bool {
	for _, c := range line {
		if !isSpace(c) {
			return false
		}
	}
	return true
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n') }
