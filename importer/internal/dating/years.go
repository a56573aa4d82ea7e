package dating

import (
	"iter"
	"time"

	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/when"
)

const (
	day      = int64(24 * time.Hour)
	halfYear = 182 * day
)

// findYear places a time that has no year. It lies in the last twelve months before the source was
// written, or as many years earlier as the source has yet to go round the calendar.
func (c *clock) findYear(stamp *when.Stamp) when.Stamp {
	limit := c.written + yearSlack
	if c.rounds > 0 {
		limit = time.Unix(0, limit).UTC().AddDate(-c.rounds, 0, 0).UnixNano()
	}
	return c.times.NoLaterThan(stamp, limit)
}

// passRound notes a time that begins the next round of the calendar.
func (c *clock) passRound(stamp *when.Stamp) {
	if c.rounds > 0 && c.timed && stamp.Lacks&when.NoYear != 0 && c.findYear(stamp).Nanos < c.last-halfYear {
		c.rounds--
	}
}

// countRounds finds how often a source without years goes round the calendar. That makes lines older,
// so it counts only in a source that moves on in steps of under half a year, and never far back.
// A busy source is not read to its end for it, since those are rotated long before.
func (s *Source) countRounds(all iter.Seq[*syntax.Parsed]) {
	const leastRecords, recordsADay = 2000, 200
	var last, spanned, records int64
	rounds := 0
	s.rounds = 0
	for r := range all {
		if records++; records > leastRecords+spanned/day*recordsADay {
			return
		}
		if r.Stamp.Lacks&when.NoYear == 0 {
			continue
		}
		at := s.findYear(&r.Stamp).Nanos
		for at < s.written-366*day { // a 29 February has been moved to a leap year
			at += 365 * day
		}
		switch step := at - last; {
		case last == 0:
		case step < -halfYear-day:
			rounds++
		case step < -yearSlack, step >= halfYear:
			return
		default:
			spanned += step
		}
		last = at
	}
	s.rounds = rounds
}
