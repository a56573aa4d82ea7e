package importer

import "github.com/shardlog/shardlog/engine/wire"

// clock is what a source's lines so far say about the time of the next.
type clock struct {
	timed bool  // some line had a time of its own
	last  int64 // of the last line
}

// encode returns the form in which a checkpoint keeps a clock.
func (c clock) encode() string {
	var w wire.Writer
	if c.timed {
		w.Int(c.last)
	}
	return string(w)
}

func decodeClock(stored string) clock {
	return clock{timed: stored != "", last: wire.NewReader([]byte(stored)).Int()}
}

// lendTime gives a run's leading lines the previous line's time, else the next's, else the source's.
// It usually parses one line: the last.
func (f *feed) lendTime(r *run) {
	clock := &r.source.clock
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
}

func (f *feed) firstTime(from, to, step int) (int64, bool) {
	for i := from; i != to; i += step {
		if nanos, ok := f.parser.ownTime(f.chunk, i); ok {
			return nanos, true
		}
	}
	return 0, false
}
