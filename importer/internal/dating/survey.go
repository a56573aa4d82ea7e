package dating

import (
	"iter"
	"math/bits"
	"slices"
	"time"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/when"
)

// doubt is a set of questions that only looking ahead through a source can answer.
type doubt uint8

const (
	whichOrder doubt = 1 << iota // of day and month
	whichField                   // if any, holds the time
	whichDay                     // the first time of day lies on
	whichYear                    // the first time without a year lies in
)

func (s *Source) doubtsOf(r *syntax.Parsed) doubt {
	switch {
	case r.Stamp.Orders != 0 && !s.knowsOrder():
		return whichOrder
	case r.Stamp.Lacks&when.NoDate != 0 && !s.current:
		return whichDay
	case r.Stamp.Lacks&when.NoYear != 0:
		return whichYear
	case len(r.Guesses) > 0 && s.field == 0:
		return whichField
	}
	return 0
}

func (s *Source) knowsOrder() bool { return bits.OnesCount8(uint8(when.AnyOrder&^s.ruledOut)) <= 1 }

func (s *Source) survey(doubts doubt, all iter.Seq[*syntax.Parsed]) {
	if doubts&whichOrder != 0 {
		s.findOrder(all)
	}
	if doubts&whichField != 0 {
		s.findField(all)
	}
	if doubts&whichYear != 0 {
		s.countRounds(all)
	}
	if doubts&whichDay != 0 {
		s.findFirstDay(all)
	}
}

// findOrder looks for a date that can be read in only one way, such as a 13th.
func (s *Source) findOrder(all iter.Seq[*syntax.Parsed]) {
	for r := range all {
		if r.Stamp.Orders != 0 {
			s.ruledOut |= when.AnyOrder &^ r.Stamp.Orders
		}
		if s.knowsOrder() {
			return
		}
	}
}

// findFirstDay counts the midnights up to the first whole time, or else to when the source was written, and goes back from there.
func (s *Source) findFirstDay(all iter.Seq[*syntax.Parsed]) {
	var first, last when.Stamp
	days, limit := 0, s.written
	for r := range all {
		stamp, _ := s.stampOf(r)
		if stamp.Dated() {
			limit = stamp.Nanos
			break
		}
		if !stamp.Found() {
			continue
		}
		if !first.Found() {
			first, last = stamp, stamp
		}
		days += daysPassed(stamp.Clock() - last.Clock())
		last = stamp
	}
	if !first.Found() {
		return
	}
	end := s.times.NoLaterThan(&last, limit+clockSlack)
	if start := s.times.OnDayOf(&first, end.Nanos, -days); start.Found() {
		if start.Repeat > 0 && s.isSecondTime(&start) {
			start.Nanos += int64(start.Repeat)
		}
		s.last, s.timed, s.current = start.Nanos, true, true
	}
}

// findField looks for a field that behaves as a log's time does: nearly every record has it, and it moves on steadily.
func (s *Source) findField(all iter.Seq[*syntax.Parsed]) {
	const enough, maxFields = 2000, 32
	type series struct {
		field uint64
		times []int64
	}
	var fields []series // in the order of the guesses, best first
	count, structured := 0, 0
	for r := range all {
		for _, guess := range r.Guesses {
			field := fieldOf(r, guess.Slot)
			if at := slices.IndexFunc(fields, func(s series) bool { return s.field == field }); at >= 0 {
				fields[at].times = append(fields[at].times, guess.Stamp.Nanos)
			} else if len(fields) < maxFields {
				fields = append(fields, series{field, []int64{guess.Stamp.Nanos}})
			}
		}
		if r.Shape.Syntax != record.Plain {
			structured++
		}
		if count++; count == enough {
			break
		}
	}
	// Of several, the latest is the one at which the record was written.
	var latest int64
	for _, f := range fields {
		end, among := slices.Max(f.times), structured
		if f.field == fieldOf(nil, record.NoSlot) {
			among = count
		}
		if isMost(len(f.times), among) && end <= s.written+yearSlack && movesSteadily(f.times) && end > latest+clockSlack {
			s.field, latest = f.field, end
		}
	}
}

func isMost(part, whole int) bool { return 5*part >= 4*whole }

// movesSteadily reports whether times run one way, but for small steps back. The dates of payloads jump about, or
// stand still. A few may be in order by chance, so the fewer there are, the closer together they must be.
func movesSteadily(times []int64) bool {
	const jitter = 10 * time.Minute
	times = slices.Compact(slices.Clone(times))
	longest := time.Hour
	switch {
	case len(times) >= 20:
		longest = 31 * 24 * time.Hour
	case len(times) >= 5:
		longest = 25 * time.Hour
	}
	forward, backward := 0, 0
	for i := 1; i < len(times); i++ {
		step := time.Duration(times[i] - times[i-1])
		if -jitter <= step && step <= longest {
			forward++
		}
		if -longest <= step && step <= jitter {
			backward++
		}
	}
	return len(times) > 1 && isMost(max(forward, backward), len(times)-1)
}
