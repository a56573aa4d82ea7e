package importer

import (
	"context"
	"errors"
	"fmt"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/importer/internal/frame"
)

// maxHeld is how many chunks of lines without a time wait for the first line that has one.
const maxHeld = 2

// ErrNotJSON ends a strict import.
var ErrNotJSON = errors.New("not a JSON record")

// A source is a file or a stream, as far as it has been read.
type source struct {
	path   string
	marked bool
	place         // as far as the feed has come
	stored place  // as far as is committed; only the committer sets it
	origin prefix // the mark from which it took over, until it moves that
	now    int64  // the time of its lines, if none has any
	done   int64  // bytes that progress has counted
}

// A place is a mark with its key.
type place struct {
	key string
	mark
}

func (s *source) name() string {
	if s.path == Stdin {
		return ""
	}
	return s.path
}

// A feed is the serial part of an import. It copies entries into chunks, and gives each run
// the time to start from, so that the chunks can be parsed independently.
type feed struct {
	*pipeline
	marks  *ledger // ahead of the store's by what is on its way there
	parser *parser

	chunk *chunk
	open  run      // its source is nil between sources
	held  []*chunk // each ends in a run of the open source that has no time yet
	sent  bool     // any entry at all
	dirty bool     // there is something to commit
}

// startFeed takes the store's marks; a stream needs none.
func (j *job) startFeed(ctx context.Context, marks map[string][]byte) (*feed, error) {
	p, err := j.startPipeline(ctx, newLedger(marks))
	if err != nil {
		return nil, err
	}
	return &feed{pipeline: p, marks: newLedger(marks), parser: newParser(&j.Options), chunk: <-p.free}, nil
}

// finish commits what was read. The error is that of any commit.
func (f *feed) finish() error {
	f.flush()
	return f.stop()
}

// read takes all the entries that s has for now. Offset tells how much of the source's bytes that used.
func (f *feed) read(src *source, s *scanner, offset func() int64) error {
	f.open = run{source: src, from: len(f.chunk.ends)}
	defer func() {
		f.closeRun(s)
		f.release()
		f.report.advance(src, offset(), 0)
	}()
	for {
		it, ok := s.Next()
		if !ok {
			return nil
		}
		if f.Strict {
			if err := f.insist(it); err != nil {
				return fmt.Errorf("%s: %w", Problem{Path: src.path, Line: it.Line}.where(), err)
			}
		}
		if !f.chunk.fits(it.Text) {
			f.closeRun(s)
			f.report.advance(src, offset(), 0)
			f.dispatch(!src.timed && len(f.held) < maxHeld)
			f.open = run{source: src}
		}
		if it.Refusal != nil {
			f.open.tally.reject(it.Line, it.Refusal)
		} else {
			f.chunk.add(it)
		}
		s.accept()
	}
}

func (f *feed) insist(it *frame.Record) error {
	if it.Refusal != nil {
		return it.Refusal
	}
	r, err := f.parser.Parse(it.Text)
	if err == nil && r.Shape.Syntax == record.Plain {
		return ErrNotJSON
	}
	return err
}

// closeRun moves the open source's place to the end of what s has given.
func (f *feed) closeRun(s *scanner) {
	r, src := f.open, f.open.source
	if r.to = len(f.chunk.ends); r.to == r.from && r.tally.Rejected == 0 {
		return
	}
	f.lendTime(&r)
	from := src.position
	src.position = s.position()
	if src.marked {
		to := src.mark
		r.move = &move{from: from, to: &to, stop: src.origin}
		src.origin = prefix{}
	}
	f.report.advance(src, src.done, int64(r.to-r.from))
	f.addRun(r)
}

// skip records that the instance already holds a source up to a place.
func (f *feed) skip(src *source, to place, m *move) {
	r := run{source: src, move: m}
	r.tally.Skipped = to.entries
	if src.key == to.key { // part of it may be this import's own work
		r.tally.Skipped = max(to.entries-src.entries, 0)
	}
	if src.place = to; r.tally.Skipped > 0 || m != nil {
		f.addRun(r)
	}
}

func (f *feed) addRun(r run) {
	r.place = r.source.place
	if r.move != nil {
		f.marks.apply(r.place.key, *r.move)
	}
	f.chunk.runs = append(f.chunk.runs, r)
	f.dirty = true
}

// lendTime gives a run's leading lines the previous line's time, else the next's, else the source's.
// It usually parses one line: the last.
func (f *feed) lendTime(r *run) {
	clock := &r.source.clock
	if r.source.entries == 0 {
		clock.earliest = r.source.now
	}
	if !clock.timed {
		clock.last = r.source.now
	}
	r.lent = clock.last
	last, ok := f.firstTime(r.to-1, r.from-1, -1)
	if ok && !clock.timed {
		r.lent, _ = f.firstTime(r.from, r.to, +1)
		for _, c := range f.held {
			c.runs[len(c.runs)-1].lent = r.lent
		}
	}
	if ok {
		clock.timed, clock.last = true, last
	}
	clock.earliest = min(clock.earliest, r.lent)
}

func (f *feed) firstTime(from, to, step int) (int64, bool) {
	for i := from; i != to; i += step {
		if nanos, ok := f.parser.ownTime(f.chunk.entry(i)); ok {
			return nanos, true
		}
	}
	return 0, false
}

// dispatch starts a new chunk. The old one may be held, if it ends in a run of the open source.
func (f *feed) dispatch(mayHold bool) {
	c := f.chunk
	if f.Eager && !f.sent {
		c.commit = true
	}
	f.sent = f.sent || len(c.ends) > 0
	if mayHold && !c.huge() && c.runs[len(c.runs)-1].source == f.open.source {
		f.held = append(f.held, c)
	} else {
		f.release()
		f.send(c)
	}
	f.chunk = <-f.free
}

func (f *feed) release() {
	for _, c := range f.held {
		f.send(c)
	}
	f.held = f.held[:0]
}

// flush has what was read committed, without waiting for that.
func (f *feed) flush() {
	if f.dirty {
		f.chunk.commit, f.dirty = true, false
		f.dispatch(false)
	}
}

// sync waits until what was read is in the store.
func (f *feed) sync() {
	stored := make(chan struct{})
	f.chunk.stored, f.dirty = stored, true
	f.flush()
	<-stored
}
