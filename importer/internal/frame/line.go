package frame

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/syntax"
)

const byteOrderMark = "\xef\xbb\xbf"

// maxPieceBytes bounds the text that is looked at before any of it is consumed.
const maxPieceBytes = 4 * syntax.MaxLineBytes

// line takes the line at pos, with any that continue it.
func (f *Framer) line() outcome {
	n, whole := f.lineLength(0, syntax.MaxLineBytes, &f.searched)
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
	element := !f.linesOnly && len(text) > 0 && text[len(text)-1] == ',' && syntax.IsObject(text[:len(text)-1])
	if element {
		text = text[:len(text)-1] // its array was never opened
	}
	if len(text) <= f.fragment || isBlank(text) {
		if !whole {
			f.plainUntil = 0 // what looks broken now may be whole once it has grown
			return starved
		}
		f.endLine(n)
		return skipped
	}
	torn := !whole && !syntax.IsObject(text)
	if torn && !f.atEnd() {
		return starved
	}
	if !whole && !f.linesOnly && f.end == Growing {
		f.holding = true // the object is complete, but a trace may follow its line end
		return starved
	}
	refusal := limitPassed(text)
	if whole && refusal == nil && !element && !f.linesOnly && !f.standsAlone(text, n+1) {
		step := f.join()
		if step == found && !f.framing.insideArray() {
			f.framing = inLines
		}
		return step
	}
	if f.record = (Record{Line: f.lines + 1, Refusal: refusal, Torn: torn}); refusal == nil {
		f.record.Text = text
	}
	if torn {
		f.fragment, f.plainUntil = n, 0
		return found
	}
	f.endLine(n)
	switch {
	case f.framing.insideArray():
	case !whole && f.framing == atDocument:
		f.framing = afterObject // more objects may adjoin this one
	default:
		f.framing = inLines
	}
	return found
}

func limitPassed(line []byte) error {
	switch {
	case len(line) > syntax.MaxLineBytes:
		return syntax.ErrTooLong
	case len(line) > syntax.MaxDepth && !startsObject(line) && opensTooDeep(line):
		return syntax.ErrTooDeep
	}
	return nil
}

// dropLine passes over the rest of a line that is too long to keep.
func (f *Framer) dropLine() outcome {
	n, whole := f.lineLength(0, syntax.MaxLineBytes, &f.searched)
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

// lineLength reads until the line at pos+at ends, the text does, or the line is past the limit.
// It keeps in searched how much of the line holds no line end.
func (f *Framer) lineLength(at, limit int, searched *int) (n int, whole bool) {
	for {
		rest := f.buf[f.pos+at:]
		if f.hasNUL {
			if n = indexLineEnd(rest, *searched); n >= 0 {
				return n, true
			}
		} else if n = bytes.IndexByte(rest[*searched:], '\n'); n >= 0 {
			return *searched + n, true
		}
		*searched = max(len(rest)-1, 0)
		if len(rest) > limit+len("\r") || !f.fill() {
			return len(f.buf) - f.pos - at, false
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
