package frame

import (
	"github.com/shardlog/shardlog/engine/syntax"
)

// A span is a physical line, counted from pos, so that it stays true while the buffer moves.
type span struct {
	start, end int  // without its line end
	next       int  // where the line after it starts
	torn       bool // it is the last, and unfinished
}

func (f *Framer) text(s span) []byte { return f.buf[f.pos+s.start : f.pos+s.end] }

// A search is the result of looking ahead for a line.
type search uint8

const (
	present search = iota
	absent
	awaited // more text must come before it can be told
)

// lineAt looks for a line of up to limit bytes. If it is awaited, the span is what there is of it.
func (f *Framer) lineAt(at, limit int) (span, search) {
	limit = min(limit, maxPieceBytes-at-len("\r\n"))
	searched := 0
	n, whole := f.lineLength(at, limit, &searched)
	raw := f.buf[f.pos+at : f.pos+at+n]
	s := span{start: at, end: at + len(trimLine(raw)), next: at + n}
	switch {
	case s.end-at > limit, !whole && n > limit+len("\r"), f.hasNUL && f.pos+at < len(f.buf) && f.buf[f.pos+at] == 0:
		return s, absent
	case whole:
		if f.buf[f.pos+s.next] == '\n' {
			s.next++
		}
	case syntax.IsObject(raw):
	case !f.atEnd():
		return s, awaited
	case n == 0:
		return s, absent
	default:
		s.torn = true
	}
	return s, present
}
