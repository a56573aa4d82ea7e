// Package frame turns bytes into records. It unpacks a file, and cuts its text into log events:
// lines, lines with their stack traces, rows of a table, and the elements of arrays and batches.
//
// It parses no fields and keeps no checkpoints. It tells its caller a [Position] from which the
// text can be read on, and shows a [Sink] the bytes that lead there.
package frame

import (
	"errors"
	"io"
	"time"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

// Options are the choices of one framer.
type Options struct {
	Sink   Sink           // may be nil
	Syntax syntax.Options // what the user has said about the log

	NoContinuations bool // join only the parts of a cut line

	// Patience is how long a container's stream must be silent for its last record to be given while
	// other streams keep the text growing. With 0, only so many of their lines end the wait.
	Patience time.Duration
}

// A Sink is shown each byte of the text once, in order, some time after it has been consumed.
type Sink interface {
	io.Writer
	// AtPosition is called when what has been written ends exactly at the framer's position.
	// Bytes that belong to no record, such as blank lines, may be written after it.
	AtPosition()
}

// A Record is the text of one entry. It is valid until it is accepted.
type Record struct {
	Text    []byte
	Line    int64 // where it starts, from 1
	Refusal error // the limit that it is past, if the framer can tell; it then has no text
	Torn    bool  // its last line is unfinished, and will be given again, whole, if it grows

	Table *syntax.Table // of which it is a row, or nil; it is valid for ever
}

// End says what it means when the text stops.
type End uint8

// The meanings, from the one that holds back most.
const (
	Growing End = iota // more may come at any moment, so the last record is held for its continuation
	Paused             // the writer has gone quiet, so only an unfinished line waits
	Ended              // nothing more will come
)

// A Framer cuts one text into records.
type Framer struct {
	options Options
	end     End
	buffer

	linesOnly  bool           // each line is a record, whatever it holds
	tables     bool           // the text may be a table
	madeParser *syntax.Parser // few texts need one

	dropping bool // the line at pos has lost its start, for being too long
	holding  bool // the record at pos is whole unless more of it comes

	// The text had reached this offset at this time, when a wrapped record was held.
	heldTo    int64
	heldSince time.Time

	framing    framing
	plainUntil int64 // a broken document reaches this far: look for no other in it
	documents  *documentReader

	header  *header // of the table that the text is in, or nil
	piece   piece
	members []span // the lines of the record that is being gathered
	trace   trace
	scratch []byte

	record   Record // the last that was found
	found    bool   // and it has yet to be accepted
	accepted place
}

// New returns a framer for a text from its start. The text is taken to be [Growing].
func New(text io.Reader, o Options) *Framer {
	f := &Framer{options: o, buffer: buffer{in: text}}
	f.linesOnly = o.Syntax.Syntax == record.Plain.String()
	f.tables = o.Syntax.IsTable() || o.Syntax.Syntax == "" && o.Syntax.Pattern == ""
	return f
}

func (f *Framer) parser() *syntax.Parser {
	if f.madeParser == nil {
		f.madeParser = syntax.NewParser(f.options.Syntax)
	}
	return f.madeParser
}

// SetEnd says what a stop of the text means from now on.
func (f *Framer) SetEnd(end End) { f.end = end }

// Err returns the reader's error, such as io.EOF. The framer reads no more until [Framer.Retry].
func (f *Framer) Err() error { return f.err }

// Retry forgets the reader's error, so that a text which has grown is read on.
func (f *Framer) Retry() { f.err = nil }

// Next returns the first record that has not been accepted, or false if there is none for now.
func (f *Framer) Next() (*Record, bool) {
	f.holding = false
	for !f.found {
		var step outcome
		switch {
		case f.piece.unfinished():
			step = f.nextOfPiece()
		case f.dropping:
			step = f.dropLine()
		case f.pos == len(f.buf) && !f.fill():
			step = starved
		case f.header != nil:
			step = f.row()
		case f.seeksTable():
			var inTable bool
			if step, inTable = f.openTable(); !inTable {
				step = f.frame()
			}
		case f.framing == inLines && f.startsLine():
			step = f.line()
		default:
			step = f.frame()
		}
		if step == starved {
			return nil, false
		}
		f.found = step == found
	}
	return &f.record, true
}

// An outcome is the result of one step through the text.
type outcome uint8

const (
	found   outcome = iota // a record
	skipped                // only framing
	starved                // it cannot be told without more text
)

// Holding reports that [Framer.Next] has kept a record back only because the text is [Growing].
func (f *Framer) Holding() bool { return f.holding }

// Pending reports that the text stops inside a record, or after one that is held.
func (f *Framer) Pending() bool {
	rest := f.buf[f.pos:]
	return f.dropping || len(rest) > f.fragment && !isBlank(rest)
}

func (f *Framer) atEnd() bool { return f.end == Ended && errors.Is(f.err, io.EOF) }
