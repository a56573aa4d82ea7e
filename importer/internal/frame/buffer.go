package frame

import (
	"bytes"
	"io"
	"slices"
	"sync"
)

// readBytes is small enough for a read to be hashed and cut into lines while it is in the cache.
const readBytes = 128 << 10

type window = [2 * readBytes]byte

var windows = sync.Pool{New: func() any { return new(window) }}

// A buffer holds the text that a framer has read and not yet consumed.
type buffer struct {
	in  io.Reader
	err error // why in has no more for now

	buf    []byte
	pos    int   // buf[pos:] is unread
	base   int64 // the offset of buf[0] in the text
	hasNUL bool  // somewhere in buf[pos:]
	lines  int64 // line ends before pos

	searched int // so much of the line at pos holds no line end
	fragment int // so much of the line at pos was given while it was torn

	written int64 // the sink has the text up to this offset
	moved   bool  // the sink has not heard of the last accepted record
}

func (b *buffer) offset() int64 { return b.base + int64(b.pos) }

func (b *buffer) advance(n int) {
	b.pos += n
	b.searched, b.fragment = 0, 0
}

// skip advances over text that may hold line ends.
func (b *buffer) skip(n int) {
	b.lines += countLines(b.buf[b.pos : b.pos+n])
	b.advance(n)
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte("\n"))) }

// have reads until n bytes are unread, or there are no more.
func (f *Framer) have(n int) bool {
	for len(f.buf)-f.pos < n {
		if !f.fill() {
			return false
		}
	}
	return true
}

// fill reads more. It keeps what is unread, but may move it.
func (f *Framer) fill() bool {
	if f.err != nil {
		return false
	}
	f.makeRoom()
	n, fresh := 0, f.buf[len(f.buf):len(f.buf)+readBytes]
	for n == 0 && f.err == nil {
		n, f.err = f.in.Read(fresh)
	}
	f.hasNUL = f.hasNUL || bytes.IndexByte(fresh[:n], 0) >= 0
	f.buf = f.buf[:len(f.buf)+n]
	return n > 0
}

func (f *Framer) makeRoom() {
	if cap(f.buf)-len(f.buf) >= readBytes {
		return
	}
	unread := f.discardRead()
	switch {
	case len(unread) > readBytes && cap(f.buf) < len(unread)+readBytes:
		f.buf = make([]byte, 0, 2*len(unread))
	case cap(f.buf) < len(window{}):
		f.buf = windows.Get().(*window)[:]
	}
	f.buf = append(f.buf[:0], unread...)
	f.hasNUL = f.hasNUL && bytes.IndexByte(f.buf, 0) >= 0
}

// discardRead gives the sink what has been consumed, and returns the rest, which must become buf.
func (f *Framer) discardRead() []byte {
	f.reportPosition()
	f.writeTo(f.offset())
	unread := f.buf[f.pos:]
	f.base, f.pos = f.offset(), 0
	return unread
}

func (f *Framer) reportPosition() {
	if f.moved && f.options.Sink != nil {
		f.writeTo(f.accepted.offset)
		f.options.Sink.AtPosition()
	}
	f.moved = false
}

func (f *Framer) writeTo(offset int64) {
	if offset > f.written && f.options.Sink != nil {
		_, _ = f.options.Sink.Write(f.buf[f.written-f.base : offset-f.base])
		f.written = offset
	}
}

// Park gives up the buffers, so that any number of framers can wait for their files to grow.
// It does nothing while a record waits to be accepted.
func (f *Framer) Park() {
	if f.found || f.piece.unfinished() {
		return
	}
	buf := f.buf
	f.buf, f.documents, f.record = slices.Clip(bytes.Clone(f.discardRead())), nil, Record{}
	f.piece, f.members, f.scratch, f.madeParser = piece{}, nil, nil, nil
	if cap(buf) == len(window{}) {
		windows.Put((*window)(buf[:cap(buf)]))
	}
}
