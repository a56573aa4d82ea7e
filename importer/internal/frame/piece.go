package frame

import (
	"io"

	"github.com/shardlog/shardlog/engine/syntax"
)

// A piece is a stretch of text that is consumed at once and may hold several records: a batch, or
// the interleaved lines of a container's streams. A position inside it counts the records given.
type piece struct {
	length  int
	batch   bool
	records []queued
	given   int    // so many of them have been accepted
	joined  []byte // holds their texts, or that of a batch's current one
}

// A queued record waits for its turn. An element of a batch is put together only then.
type queued struct {
	Record
	within *level // nil unless it is such an element
}

func (p *piece) reset() {
	*p = piece{records: p.records[:0], joined: p.joined[:0]}
}

func (p *piece) unfinished() bool { return p.given < len(p.records) }

func (f *Framer) nextOfPiece() outcome {
	p := &f.piece
	next := &p.records[p.given]
	if f.record = next.Record; next.within != nil {
		p.joined = next.within.appendRecord(p.joined[:0], next.Text)
		f.record.Text = p.joined
	}
	return found
}

// reenter cuts up once more the piece that buf holds, and passes over the records that were given.
func (f *Framer) reenter(at place) bool {
	f.lines -= countLines(f.buf)
	f.end, f.err = Ended, io.EOF
	if at.batch > 0 {
		f.openBatch()
	} else if _, first := f.lineAt(0, syntax.MaxLineBytes); first == present {
		f.join()
	}
	f.end, f.err = Growing, nil
	f.piece.given, f.pos = int(at.given), len(f.buf)-int(at.torn)
	return f.piece.length == len(f.buf) && f.piece.unfinished()
}
