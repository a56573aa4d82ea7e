package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/importer/internal/checkpoint"
	"github.com/shardlog/shardlog/importer/internal/dating"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// maxHeld is how many chunks that end in lines without a time wait for the next line that has one.
const maxHeld = 2

// ErrUnparsed ends a strict import.
var ErrUnparsed = errors.New("not a record in any known syntax")

// A strictError ends an import at a line, where a file that cannot be read would not.
type strictError struct{ error }

func (e strictError) Unwrap() error { return e.error }

// A source is a file or a stream, as far as it has been read.
type source struct {
	path       string
	reader     *checkpoint.Reader // nil for a stream
	dates      dating.Source
	datesSoFar dating.State // as far as the feed has come
	progress                // as far as the feed has come
	stored     progress     // as far as is committed; only the committer sets it
	now        int64        // by when its lines were written
	done       int64        // bytes that the report has counted
}

// progress is what one import has made of a source.
type progress struct {
	records int64  // taken or skipped
	key     string // of its checkpoint
}

// A recordReader gives the records of a stream, or those of a file that the instance lacks.
type recordReader interface {
	Next() (*frame.Record, bool)
	Accept()
}

func (s *source) name() string {
	if s.path == Stdin {
		return ""
	}
	return s.path
}

// A feed is the serial part of an import. It copies entries into chunks, and gives each run
// what it needs to be dated, so that the chunks can be parsed independently.
type feed struct {
	*pipeline
	checkpoints *checkpoint.Set // ahead of the store's by what is on its way there
	parser      *parser

	chunk *chunk
	open  run            // its source is nil between sources
	held  []*chunk       // each ends in a run of the open source that waits for a later time
	dated *dating.Source // whose run was planned last
	sent  bool           // any entry at all
	dirty bool           // there is something to commit
}

// startFeed takes the store's checkpoints; a stream needs none.
func (j *job) startFeed(ctx context.Context, stored map[string][]byte) (*feed, error) {
	p, err := j.startPipeline(ctx, checkpoint.NewJournal(stored))
	if err != nil {
		return nil, err
	}
	f := &feed{pipeline: p, parser: newParser(&j.Options), chunk: <-p.free}
	options := checkpoint.Options{Encoding: j.Encoding, Frame: j.framing(), Parse: f.parser.inspect}
	if f.checkpoints, err = checkpoint.Load(p.ctx, stored, instance{f}, options); err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return f, nil
}

// finish commits what was read. The error is that of any commit.
func (f *feed) finish() error {
	f.flush()
	return f.stop()
}

// read takes all the entries that s has for now. Offset tells how much of the source's bytes that used.
func (f *feed) read(src *source, s recordReader, offset func() int64) error {
	f.open = run{source: src, from: len(f.chunk.ends)}
	src.dates.Begin(src.datesSoFar, f.Zone)
	defer func() {
		f.closeRun(!f.Follow)
		f.release()
		f.report.advance(src, offset(), 0)
	}()
	for {
		next, ok := s.Next()
		if !ok {
			return nil
		}
		if f.Strict {
			if err := f.insist(next); err != nil {
				return strictError{fmt.Errorf("%s: %w", Problem{Path: src.path, Line: next.Line}.where(), err)}
			}
		}
		if !f.chunk.fits(next.Text) {
			f.closeRun(false)
			f.report.advance(src, offset(), 0)
			f.dispatch(src.dates.Waiting())
			f.open = run{source: src}
		}
		if next.Refusal != nil {
			f.open.result.reject(next.Line, next.Refusal)
		} else {
			f.chunk.add(next)
		}
		s.Accept()
	}
}

func (f *feed) insist(next *frame.Record) error {
	if next.Refusal != nil {
		return next.Refusal
	}
	r, err := f.parser.record(next.Text, next.Table)
	if err == nil && r.Shape.Syntax == record.Plain {
		return ErrUnparsed
	}
	return err
}

// closeRun ends the open run at the last record that was accepted. IsLast says that no more of its source is expected.
func (f *feed) closeRun(isLast bool) {
	r, src := f.open, f.open.source
	r.to = len(f.chunk.ends)
	if r.to > r.from {
		f.planDates(&r)
		f.report.advance(src, src.done, int64(r.to-r.from))
	}
	taken := int64(r.to-r.from) + r.result.Rejected
	src.records += taken
	if reader := src.reader; reader != nil {
		r.change = reader.Save(src.datesSoFar.Encode(), isLast)
		r.result.Skipped = max(reader.Records()-src.records, 0)
		src.progress = progress{reader.Records(), reader.Key()}
	}
	if taken > 0 || r.result.Skipped > 0 || r.change != nil {
		r.progress = src.progress
		f.chunk.runs, f.dirty = append(f.chunk.runs, r), true
	}
	f.open = run{}
}

// putAway stores the rest of what is known of a followed file that will be read no more.
func (f *feed) putAway(src *source) {
	f.open = run{source: src, from: len(f.chunk.ends)}
	f.closeRun(true)
}

// dispatch starts a new chunk. So many of the last chunks, the old one included, should be held.
func (f *feed) dispatch(waiting int) {
	c := f.chunk
	if f.Eager && !f.sent {
		c.commit = true
	}
	f.sent = f.sent || len(c.ends) > 0
	if 0 < waiting && waiting <= maxHeld && !c.huge() {
		for len(f.held) >= waiting {
			f.send(f.held[0])
			f.held = slices.Delete(f.held, 0, 1)
		}
		f.held = append(f.held, c)
	} else {
		f.release()
		f.send(c)
	}
	f.chunk = <-f.free
}

func (f *feed) release() {
	if f.dated != nil {
		f.dated.Release()
	}
	for _, c := range f.held {
		f.send(c)
	}
	f.held = f.held[:0]
}

// flush has what was read committed, without waiting for that.
func (f *feed) flush() {
	if f.dirty {
		f.chunk.commit, f.dirty = true, false
		f.dispatch(0)
	}
}

// sync waits until what was read is in the store.
func (f *feed) sync() {
	open := f.open.source
	if open != nil {
		f.closeRun(false)
	}
	stored := make(chan struct{})
	f.chunk.stored, f.dirty = stored, true
	f.flush()
	f.open = run{source: open}
	<-stored
}
