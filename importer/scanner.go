package importer

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/shardlog/shardlog/engine/syntax"
)

// readBytes is small enough for a read to be hashed and cut into lines while it is in the cache.
const readBytes = 128 << 10

const byteOrderMark = "\xef\xbb\xbf"

type window = [2 * readBytes]byte

var windows = sync.Pool{New: func() any { return new(window) }}

// An item is the text of one entry. It is valid until its scanner's next call.
type item struct {
	text    []byte
	line    int64 // where it starts, from 1
	refusal error // the limit that it is past, if the scanner can tell; it then has no text
	torn    int   // the length of an unfinished last line, which may yet grow
}

// A scanner cuts text into entries, and knows the mark of those that were accepted.
type scanner struct {
	in    io.Reader
	ended bool  // in will not grow: its EOF ends the last line
	err   error // why in has no more for now

	buf    []byte
	pos    int   // buf[pos:] is unread
	base   int64 // the offset of buf[0] in the text
	hasNUL bool  // somewhere in buf[pos:]
	lines  int64 // line ends before pos

	searched int  // so much of the line at pos holds no line end
	dropping bool // the line at pos has lost its start, for being too long
	fragment int  // so much of the line at pos was imported while it was torn

	framing    framing
	plainUntil int64 // a broken document reaches this far: look for no other in it
	documents  *documentReader

	item     item // the last that was found
	peeked   bool // and next has yet to return it
	digest   digest
	accepted position
	unhashed bool // accepted lacks its hash
}

// newScanner reads on from a position. The digest holds all of the text that came before in.
func newScanner(in io.Reader, from position, before digest, ended bool) *scanner {
	return &scanner{
		in: in, ended: ended, base: before.length, digest: before, accepted: from,
		lines: from.lines, fragment: from.torn, framing: from.framing,
	}
}

// next returns false when there is no whole entry for now; err says why.
func (s *scanner) next() (*item, bool) {
	if s.peeked {
		s.peeked = false
		return &s.item, true
	}
	for s.pos < len(s.buf) || s.fill() || s.dropping {
		var step outcome
		switch {
		case s.framing == inLines && s.startsRecord():
			step = s.line()
		case s.dropping:
			step = s.dropLine()
		default:
			step = s.frame()
		}
		if step != skipped {
			return &s.item, step == found
		}
	}
	return nil, false
}

// An outcome is the result of one step through the text.
type outcome uint8

const (
	found   outcome = iota // an entry
	skipped                // only framing
	starved                // it cannot be told without more text
)

func (s *scanner) peek() (*item, bool) {
	it, ok := s.next()
	s.peeked = ok
	return it, ok
}

// accept moves the mark past the item that next has just returned.
func (s *scanner) accept() {
	s.accepted.length, s.accepted.lines = s.offset(), s.lines
	s.accepted.framing, s.accepted.torn = s.framing, s.item.torn
	s.accepted.entries++
	s.unhashed = true
}

// position is where the last accepted entry ends.
func (s *scanner) position() position {
	if s.unhashed {
		s.hashTo(s.accepted.length)
		s.accepted.hash, s.accepted.checks, s.unhashed = s.digest.sum(), s.digest.checks, false
	}
	return s.accepted
}

func (s *scanner) hashTo(offset int64) {
	_, _ = s.digest.Write(s.buf[s.digest.length-s.base : offset-s.base])
}

func (s *scanner) offset() int64 { return s.base + int64(s.pos) }
func (s *scanner) atEnd() bool   { return s.ended && errors.Is(s.err, io.EOF) }

// pending reports that the text stops inside an entry.
func (s *scanner) pending() bool {
	rest := s.buf[s.pos:]
	return s.dropping || len(rest) > s.fragment && !isBlank(trimLine(rest))
}

// fill reads more, keeping what is unread.
func (s *scanner) fill() bool {
	if s.err != nil {
		return false
	}
	s.makeRoom()
	n, fresh := 0, s.buf[len(s.buf):len(s.buf)+readBytes]
	for n == 0 && s.err == nil {
		n, s.err = s.in.Read(fresh)
	}
	s.hasNUL = s.hasNUL || bytes.IndexByte(fresh[:n], 0) >= 0
	s.buf = s.buf[:len(s.buf)+n]
	return n > 0
}

func (s *scanner) makeRoom() {
	if cap(s.buf)-len(s.buf) >= readBytes {
		return
	}
	unread := s.discardRead()
	switch {
	case len(unread) > readBytes && cap(s.buf) < len(unread)+readBytes:
		s.buf = make([]byte, 0, 2*len(unread))
	case cap(s.buf) < len(window{}):
		s.buf = windows.Get().(*window)[:]
	}
	s.buf = append(s.buf[:0], unread...)
	s.hasNUL = s.hasNUL && bytes.IndexByte(s.buf, 0) >= 0
}

// discardRead hashes what has been read, and returns the rest, which must become buf.
func (s *scanner) discardRead() []byte {
	s.position()
	s.hashTo(s.offset())
	unread := s.buf[s.pos:]
	s.base, s.pos = s.offset(), 0
	return unread
}

// park gives up the buffers, so that any number of scanners can wait for their files to grow.
func (s *scanner) park() {
	buf := s.buf
	s.buf, s.documents, s.item = slices.Clip(bytes.Clone(s.discardRead())), nil, item{}
	if cap(buf) == len(window{}) {
		windows.Put((*window)(buf[:cap(buf)]))
	}
}

// line takes the line at pos.
func (s *scanner) line() outcome {
	n, whole := s.lineLength()
	if !whole && n > syntax.MaxLineBytes+len("\r") {
		s.dropping = true
		return skipped
	}
	text := trimLine(s.buf[s.pos : s.pos+n])
	if s.opensObject(text) {
		if step, ok := s.prettyObject(); ok {
			return step
		}
		text = trimLine(s.buf[s.pos : s.pos+n])
	}
	if len(text) > 0 && text[len(text)-1] == ',' && syntax.IsObject(text[:len(text)-1]) {
		text = text[:len(text)-1] // an element of an array that was never opened
	}
	it := &s.item
	it.text, it.torn, it.refusal = nil, 0, nil
	known := len(text) <= s.fragment || isBlank(text)
	if !whole {
		complete := syntax.IsObject(text)
		if known || !complete && !s.atEnd() {
			return starved
		}
		if !complete {
			it.torn = n
		}
	}
	it.line = s.lines + 1
	s.endLine(n)
	if known {
		return skipped
	}
	switch {
	case it.torn > 0 || s.framing >= inArray:
	case !whole && s.framing == atDocument:
		s.framing = afterDocument // more objects may adjoin this one
	default:
		s.framing = inLines
	}
	switch {
	case len(text) > syntax.MaxLineBytes:
		it.refusal = syntax.ErrTooLong
	case len(text) > syntax.MaxDepth && !bytes.HasPrefix(text, []byte(`{"`)) && opensTooDeep(text):
		it.refusal = syntax.ErrTooDeep
	default:
		it.text = text
	}
	return found
}

// dropLine passes over the rest of a line that is too long to keep.
func (s *scanner) dropLine() outcome {
	n, whole := s.lineLength()
	if !whole && s.err == nil {
		s.advance(n - 1) // the last byte may be half of a run of NULs
		return skipped
	}
	if !whole && !s.atEnd() {
		return starved
	}
	s.item = item{line: s.lines + 1, refusal: syntax.ErrTooLong}
	s.endLine(n)
	s.dropping, s.framing = false, inLines
	return found
}

// lineLength reads until the line at pos ends, the text does, or the line is past the limit.
func (s *scanner) lineLength() (n int, whole bool) {
	for {
		rest := s.buf[s.pos:]
		if s.hasNUL {
			if n = indexLineEnd(rest, s.searched); n >= 0 {
				return n, true
			}
		} else if n = bytes.IndexByte(rest[s.searched:], '\n'); n >= 0 {
			return s.searched + n, true
		}
		s.searched = max(len(rest)-1, 0)
		if len(rest) > syntax.MaxLineBytes+len("\r") || !s.fill() {
			return len(s.buf) - s.pos, false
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

func (s *scanner) endLine(n int) {
	if s.pos+n < len(s.buf) && s.buf[s.pos+n] == '\n' {
		n++
		s.lines++
	}
	s.advance(n)
}

func (s *scanner) advance(n int) {
	s.pos += n
	s.searched, s.fragment = 0, 0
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
