package dating

import (
	"math/bits"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
	"github.com/shardlog/shardlog/engine/when"
)

const (
	// near is how far apart two times may be and still count as the same moment.
	near = int64(time.Minute)

	// A time may seem to lie so far after its file was written, by a clock that is off or a zone that was not named.
	clockSlack = int64(time.Hour)
	yearSlack  = int64(48 * time.Hour)
)

// clock reads records' own times, in order.
type clock struct {
	State
	times   when.Reader
	written int64
	rounds  int  // how often a source without years has yet to go round the calendar
	current bool // no unknown time has passed since last, as it has between two imports
}

// date completes a record's own time, if it has one.
func (c *clock) date(r *syntax.Parsed) bool {
	if r.HasTime && r.Stamp.Lacks&^when.NoZone == 0 && r.Stamp.Repeat == 0 {
		c.last, c.timed, c.current = r.Nanos, true, true
		return true
	}
	c.passRound(&r.Stamp)
	stamp, slot := c.stampOf(r)
	if stamp.Lacks&when.NoDate != 0 {
		stamp = c.findDay(&stamp)
	}
	if !stamp.Dated() {
		return false
	}
	if stamp.Repeat > 0 && c.isSecondTime(&stamp) {
		stamp.Nanos += int64(stamp.Repeat)
	}
	r.SetTime(stamp)
	r.Roles.Time = slot
	c.last, c.timed, c.current = r.Nanos, true, true
	return true
}

// stampOf returns a record's timestamp and its slot, with what the source as a whole has settled.
func (c *clock) stampOf(r *syntax.Parsed) (when.Stamp, int32) {
	switch stamp := &r.Stamp; {
	case stamp.Lacks&when.NoYear != 0:
		return c.findYear(stamp), r.Roles.Time
	case stamp.Lacks&when.NoOrder != 0:
		if order := stamp.Orders &^ c.ruledOut; bits.OnesCount8(uint8(order)) == 1 {
			return c.times.InOrder(stamp, order), r.Roles.Time
		}
	case stamp.Found():
		return *stamp, r.Roles.Time
	case c.field != 0:
		for _, guess := range r.Guesses {
			if fieldOf(r, guess.Slot) == c.field {
				return guess.Stamp, guess.Slot
			}
		}
	}
	return when.Stamp{}, record.NoSlot
}

// fieldOf identifies the field of a guess. A date among the words of a text is that of a field without a name.
func fieldOf(r *syntax.Parsed, slot int32) uint64 {
	if slot == record.NoSlot {
		return xxhash.Sum64String("")
	}
	return xxhash.Sum64String(r.Shape.Slots[slot].Path)
}

// findDay puts a time of day after the last time, and not after the source was written.
func (c *clock) findDay(stamp *when.Stamp) when.Stamp {
	if c.current {
		placed := c.times.OnDayOf(stamp, c.last, 0)
		if days := daysPassed(time.Duration(placed.Nanos - c.last)); days != 0 {
			placed = c.times.OnDayOf(stamp, c.last, days)
		}
		if placed.Nanos <= c.written+clockSlack {
			return placed
		}
	}
	return c.times.NoLaterThan(stamp, c.written+clockSlack)
}

// daysPassed counts the midnights between two records, given how far the time of day moved.
// Threads write a little out of order, even across midnight, and in autumn the clocks go back.
func daysPassed(moved time.Duration) int {
	switch {
	case moved < -time.Hour:
		return 1
	case moved > 24*time.Hour-5*time.Minute:
		return -1
	}
	return 0
}

// isSecondTime decides a time in the hour that comes twice in autumn: the second has begun once the clock has gone back.
func (c *clock) isSecondTime(stamp *when.Stamp) bool {
	return c.timed && stamp.Nanos < c.last-near
}
