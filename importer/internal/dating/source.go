// Package dating gives each record of a source its time, where the record alone does not say it:
// it has no time, no year or no date, its day and month could be swapped, its hour came twice,
// or its only dates may be a payload's.
//
// Retention deletes by these times, so whatever stays in doubt is dated as late as it can have been written.
//
// A [Source] plans runs of records one after another, which for an ordinary log costs two
// records a run. Each [Run] can then be dated on a goroutine of its own.
package dating

import (
	"iter"
	"time"

	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/when"
	"github.com/shardlog/shardlog/engine/wire"
)

// State is what a source's records so far say about the next. A checkpoint keeps it. It holds no text.
type State struct {
	timed bool  // some record had a time of its own
	last  int64 // the last such time

	ruledOut when.Order // the orders of day and month that some date contradicts
	field    uint64     // the hash of a field that proved to hold the records' times, or 0
}

// Encode returns the state as bytes.
func (s State) Encode() string {
	var w wire.Writer
	w.Bool(s.timed)
	w.Int(s.last)
	w.Byte(byte(s.ruledOut))
	w.Uint(s.field)
	return string(w)
}

// Decode undoes [State.Encode]. For "" it returns the state at a source's start.
func Decode(encoded string) State {
	if encoded == "" {
		return State{}
	}
	r := wire.NewReader([]byte(encoded))
	return State{r.Bool(), r.Int(), when.Order(r.Byte()), r.Uint()}
}

// Parse returns a record by its number. The result is valid until the next call.
type Parse func(i int) (*syntax.Parsed, error)

// Source dates one file or stream. The zero value stands at its start.
type Source struct {
	clock
	surveyed doubt  // the doubts for which this reading has looked through the whole source
	waiting  []*Run // they end in records without a time, and no later record has had one
}

// Begin starts a reading, such as an import or a follower's poll, from the state that the last one left.
// Times that name no zone are in zone.
func (s *Source) Begin(state State, zone *time.Location) {
	*s = Source{clock: clock{State: state, times: when.Reader{Zone: zone}, written: s.written, current: s.current && state == s.State}}
}

// Waiting returns how many of the runs planned last wait for a later record's time, since they end in records without one.
func (s *Source) Waiting() int { return len(s.waiting) }

// Release must be called before a run that is [Source.Waiting] is dated.
func (s *Source) Release() { s.waiting = nil }

// Plan takes the source's next records, from and to being their numbers for parse.
// None was written after written: a file's modification time, or the time of their arrival.
// Unless it is nil, rest yields the records that follow them, as often as it is asked.
func (s *Source) Plan(parse Parse, from, to int, written int64, rest iter.Seq[*syntax.Parsed]) *Run {
	written = plausible(written)
	s.written, s.current = written, s.current && written-s.written <= near
	start, end, doubts := s.findTail(parse, from, to)
	if start > from && !s.current {
		doubts |= s.doubtsAtHead(parse, from, start)
	}
	if doubts &^= s.surveyed; doubts != 0 {
		s.survey(doubts, concat(records(parse, from, to), rest))
		if rest != nil {
			s.surveyed |= doubts
		}
		start, end, _ = s.findTail(parse, from, to)
	}
	run := &Run{clock: s.clock, lastTimed: from - 1, nextTimed: from - 1, after: s.written}
	for i := start; i < end; i++ {
		if r, err := parse(i); err == nil && s.date(r) {
			run.lastTimed = i
		}
	}
	if run.lastTimed >= from && len(s.waiting) > 0 {
		_, first := run.findNext(parse, from)
		for _, earlier := range s.waiting {
			earlier.after = first
		}
		s.waiting = nil
	}
	if run.lastTimed < to-1 {
		s.waiting = append(s.waiting, run)
	}
	return run
}

// plausible replaces the modification time that some archives and builds give every file.
func plausible(written int64) int64 {
	if written < time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano() {
		return time.Now().UnixNano()
	}
	return written
}

// findTail returns the records that decide the state after a run: from the last whose time does not
// depend on earlier ones, to the last that may have a time at all.
func (s *Source) findTail(parse Parse, from, to int) (start, end int, doubts doubt) {
	for start, end = to-1, from; start >= from; start-- {
		r, err := parse(start)
		if err != nil {
			continue
		}
		doubts |= s.doubtsOf(r)
		if stamp, _ := s.stampOf(r); stamp.Found() {
			if end = max(end, start+1); stamp.Dated() && stamp.Repeat == 0 && s.rounds == 0 {
				return start, end, doubts
			}
		}
	}
	return from, end, doubts
}

// doubtsAtHead looks at the records up to the first timestamp.
func (s *Source) doubtsAtHead(parse Parse, from, to int) (doubts doubt) {
	for r := range records(parse, from, to) {
		if r.Stamp.Found() {
			return s.doubtsOf(r)
		}
	}
	return 0
}

func records(parse Parse, from, to int) iter.Seq[*syntax.Parsed] {
	return func(yield func(*syntax.Parsed) bool) {
		for i := from; i < to; i++ {
			if r, err := parse(i); err == nil && !yield(r) {
				return
			}
		}
	}
}

func concat(first, rest iter.Seq[*syntax.Parsed]) iter.Seq[*syntax.Parsed] {
	return func(yield func(*syntax.Parsed) bool) {
		for r := range first {
			if !yield(r) {
				return
			}
		}
		if rest != nil {
			rest(yield)
		}
	}
}
