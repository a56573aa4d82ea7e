package frame

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/shardlog/shardlog/engine/syntax"
)

// ErrPosition says that a text is not the one in which a position was taken.
var ErrPosition = errors.New("its checkpoint does not fit its text; import it with --again")

// A Position is the end of a record, with what it takes to read on from there.
// The zero value is the start of a text.
type Position struct {
	Offset int64  // in the decoded text; records that were cut from one piece of it share theirs
	Lines  int64  // line ends before Offset
	State  string // a few numbers, encoded; it holds no text of the log
}

// A place is a position with its state decoded.
type place struct {
	offset, lines int64
	framing       framing
	torn          int64 // so many bytes before offset are an unfinished line
	plain         int64 // so many bytes after offset belong to a broken document

	// Inside a piece: its length, which ends at offset; how many of its records were given; 1 for a batch.
	piece, given, batch int64

	// Inside a table: where its header lies, and what divides its cells.
	headerOffset, headerLength, delimiter int64
}

// numbers lists the state in the order in which it is stored.
func (p *place) numbers() []*int64 {
	return []*int64{(*int64)(&p.framing), &p.torn, &p.plain, &p.piece, &p.given, &p.batch, &p.headerOffset, &p.headerLength, &p.delimiter}
}

func (p *place) encode() Position {
	var state []byte
	for _, n := range p.numbers() {
		state = binary.AppendUvarint(state, uint64(*n))
	}
	return Position{p.offset, p.lines, string(bytes.TrimRight(state, "\x00"))}
}

func (p Position) decode() (at place, ok bool) {
	at.offset, at.lines = p.Offset, p.Lines
	state := []byte(p.State)
	for _, n := range at.numbers() {
		value, size := binary.Uvarint(state)
		if *n = int64(value); size < 0 || *n < 0 {
			return at, false
		}
		state = state[size:]
	}
	return at, len(state) == 0 && at.framing <= lastFraming && at.reread() <= min(at.offset, 2*maxPieceBytes) &&
		(at.piece == 0 || at.torn <= at.piece) && at.headerLength <= syntax.MaxLineBytes
}

// reread returns how much of the text before offset is needed again.
func (p *place) reread() int64 { return max(p.torn, p.piece) }

// Accept moves the position past the record that [Framer.Next] has returned.
func (f *Framer) Accept() {
	at := &f.accepted
	at.offset = max(at.offset, f.offset()+int64(f.fragment))
	at.lines, at.framing = f.lines, f.framing
	at.torn, at.plain = at.offset-f.offset(), max(f.plainUntil-at.offset, 0)
	at.piece, at.given, at.batch = 0, 0, 0
	if p := &f.piece; p.unfinished() {
		if p.given++; p.unfinished() {
			at.piece, at.given = int64(p.length)+at.offset-f.offset()-int64(f.fragment), int64(p.given)
		}
		if p.unfinished() && p.batch {
			at.batch = 1
		}
	}
	if h := f.header; h != nil {
		at.headerOffset, at.headerLength, at.delimiter = h.offset, int64(len(h.text)), int64(h.table.Delimiter())
	}
	f.found, f.moved = false, true
}

// Position returns where the last accepted record ends, and brings the sink up to there.
func (f *Framer) Position() Position {
	f.reportPosition()
	return f.accepted.encode()
}

// Resume returns a framer that reads on from a position. The reader rest starts at its offset.
// Some positions need a little of the text before them, which earlier must open afresh at an offset.
func Resume(rest io.Reader, from Position, earlier func(offset int64) (io.Reader, error), o Options) (*Framer, error) {
	at, ok := from.decode()
	if !ok {
		return nil, ErrPosition
	}
	f := New(rest, o)
	f.accepted, f.written, f.lines, f.base = at, at.offset, at.lines, at.offset-at.reread()
	var err error
	if f.buf, err = readEarlier(earlier, f.base, at.reread()); err != nil {
		return nil, err
	}
	if at.headerLength > 0 {
		line, err := readEarlier(earlier, at.headerOffset, at.headerLength)
		if err != nil {
			return nil, err
		}
		f.header, _ = newHeader(line, at.headerOffset, byte(at.delimiter))
	}
	f.hasNUL = bytes.IndexByte(f.buf, 0) >= 0
	if at.piece > 0 && !f.reenter(at) {
		return nil, ErrPosition
	}
	f.framing, f.fragment = at.framing, int(at.torn)
	f.plainUntil = f.offset() + at.plain
	return f, nil
}

func readEarlier(earlier func(offset int64) (io.Reader, error), offset, length int64) ([]byte, error) {
	if length == 0 {
		return nil, nil
	}
	r, err := earlier(offset)
	if err != nil {
		return nil, err
	}
	text := make([]byte, length)
	if _, err = io.ReadFull(r, text); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = ErrPosition
	}
	return text, err
}
