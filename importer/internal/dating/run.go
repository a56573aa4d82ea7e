package dating

import (
	"bytes"
	"time"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/when"
)

// Run dates the records that one call of [Source.Plan] took.
type Run struct {
	clock
	lastTimed int   // the last record with a time of its own
	after     int64 // the records after that one were written by then

	nextTimed int // the next record with a time of its own, once one without has had to look for it
	nextTime  int64
}

// Parse returns the run's records, each once and in order, with Nanos set. HasTime says whether that is their own.
func (run *Run) Parse(parse Parse, i int) (*syntax.Parsed, error) {
	r, err := parse(i)
	if err != nil || run.date(r) {
		return r, err
	}
	latest := run.after
	if i < run.lastTimed {
		if run.nextTimed < i {
			run.nextTimed, run.nextTime = run.findNext(parse, i+1)
			if r, err = parse(i); err != nil {
				return nil, err
			}
		}
		latest = run.nextTime
	}
	run.lend(r, latest)
	return r, nil
}

// findNext returns the first record from i on that has a time, and that time. The run stays where it is.
func (run *Run) findNext(parse Parse, i int) (int, int64) {
	for ahead := run.clock; i <= run.lastTimed; i++ {
		if r, err := parse(i); err == nil && ahead.date(r) {
			return i, r.Nanos
		}
	}
	return run.lastTimed, run.after
}

// lend dates a record that has no time. It was written between the record before it and latest,
// and takes the later of the two, so that retention cannot delete it early.
func (run *Run) lend(r *syntax.Parsed, latest int64) {
	for _, guess := range r.Guesses {
		if time.Duration(latest-guess.Stamp.Nanos).Abs() <= time.Duration(near) {
			r.SetTime(guess.Stamp)
			r.Roles.Time = guess.Slot
			return
		}
	}
	if r.Stamp.Lacks&when.NoOrder != 0 {
		r.UnreadTime = r.Roles.Time
	}
	r.Nanos, r.HasTime, r.Roles.Time = latest, false, record.NoSlot
	switch {
	case run.timed && run.last > latest:
		r.Nanos = run.last
	case run.current && r.Shape.Syntax != record.Object && isTorn(r.Line):
		r.Nanos = min(max(run.last, run.latestIn(r.Line)), latest)
	}
}

// isTorn recognises a piece of a JSON record, as a crash or a cut leaves beside whole ones.
func isTorn(line []byte) bool {
	return bytes.HasPrefix(line, []byte(`{"`)) != bytes.HasSuffix(line, []byte("}")) && bytes.Contains(line, []byte(`":`))
}

// latestIn returns the latest time that can still be read in a torn record, or 0.
func (run *Run) latestIn(line []byte) (latest int64) {
	for value := range bytes.SplitSeq(line, []byte(`"`)) {
		latest = max(latest, run.times.Value(bytes.Trim(value, ":, }")).Nanos)
	}
	return latest
}
