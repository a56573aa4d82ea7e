package when

import "time"

// Lack is a set of things that a timestamp leaves open.
type Lack uint8

// What a timestamp may lack.
const (
	NoZone  Lack = 1 << iota // it was read in the reader's zone
	NoYear                   // as in syslog; the latest year that is not in the future was taken
	NoDate                   // it is a time of day alone
	NoOrder                  // its day and month could be the other way round, as in 02/10/2026
)

// Order is a set of ways to read a date of three numbers.
type Order uint8

// The orders of a date's numbers.
const (
	DayFirst   Order = 1 << iota // 10/02/2026
	MonthFirst                   // 02/10/2026
	YearFirst                    // 26/02/10

	AnyOrder = DayFirst | MonthFirst | YearFirst
)

// Stamp is a timestamp as a log wrote it. The zero value stands for none.
type Stamp struct {
	Nanos int64 // the likeliest instant, if the stamp is [Stamp.Dated]

	// Repeat is how much later the same clock time came again, when the clocks were put back.
	Repeat time.Duration
	Lacks  Lack
	Orders Order // in which its date is possible, if it is written as three numbers

	found   bool
	written written
}

// written holds what it takes to read a stamp again, once more is known.
type written struct {
	numbers [3]uint16 // the year, month and day; or with Orders, as they stand
	offset  int32
	clock   time.Duration
}

func instant(nanos int64) Stamp { return Stamp{Nanos: nanos, found: true} }

// Found reports whether there was a timestamp.
func (s *Stamp) Found() bool { return s.found }

// Dated reports whether the stamp names a day without help from other lines.
func (s *Stamp) Dated() bool { return s.found && s.Lacks&(NoDate|NoOrder) == 0 }

// Clock returns the time of day of a stamp that has [NoDate].
func (s *Stamp) Clock() time.Duration { return s.written.clock }

// InOrder reads a stamp that has [NoOrder] in one order. The result is not found if that gives no date.
func (r *Reader) InOrder(s *Stamp, order Order) Stamp {
	year, month, day := order.arrange(s.written.numbers)
	return r.on(s, year, month, day, NoOrder)
}

// NoLaterThan puts a stamp that has [NoYear] or [NoDate] on the last day on which it does not come after limit.
func (r *Reader) NoLaterThan(s *Stamp, limit int64) Stamp {
	if s.Lacks&NoDate != 0 {
		for days := 0; ; days-- {
			if placed := r.OnDayOf(s, limit, days); placed.Nanos <= limit || !placed.found {
				return placed
			}
		}
	}
	// Most often, the year that was taken is the right one.
	if age := time.Duration(limit - s.Nanos); age >= 0 && age < 364*24*time.Hour {
		return *s
	}
	const leapCycle = 8
	last := time.Unix(0, limit).UTC().Year() + 1
	for year := last; year >= last-leapCycle; year-- {
		if placed := r.on(s, year, int(s.written.numbers[1]), int(s.written.numbers[2]), 0); placed.found && placed.Nanos <= limit {
			return placed
		}
	}
	return *s
}

// OnDayOf puts a stamp that has [NoDate] on the day of an instant, or so many days later.
func (r *Reader) OnDayOf(s *Stamp, nanos int64, days int) Stamp {
	at := time.Unix(0, nanos).In(r.Zone)
	if s.Lacks&NoZone == 0 {
		at = at.UTC().Add(time.Duration(s.written.offset) * time.Second)
	}
	year, month, day := at.Date()
	if days != 0 {
		year, month, day = time.Date(year, month, day+days, 0, 0, 0, 0, time.UTC).Date()
	}
	return r.on(s, year, int(month), day, NoDate)
}

// on returns s at a date, which settles what it lacked.
func (r *Reader) on(s *Stamp, year, month, day int, settled Lack) Stamp {
	if year < firstYear-1 || !validDate(year, month, day) {
		return Stamp{}
	}
	placed := *s
	placed.Lacks &^= settled
	wall := unixDay(year, month, day)*secondsPerDay + int64(s.written.clock/time.Second)
	seconds := wall - int64(s.written.offset)
	if s.Lacks&NoZone != 0 {
		seconds, placed.Repeat = r.local(wall)
	}
	if seconds < 0 || seconds >= endOfTime {
		return Stamp{}
	}
	placed.Nanos = seconds*1e9 + int64(s.written.clock%time.Second)
	return placed
}

// local returns the first instant at which the zone's clocks showed a time, all in seconds.
func (r *Reader) local(wall int64) (seconds int64, repeat time.Duration) {
	if r.steady.from <= wall && wall < r.steady.until {
		return wall - r.steady.offset, 0
	}
	offsetAt := func(seconds int64) int64 {
		_, offset := time.Unix(seconds, 0).In(r.Zone).Zone()
		return int64(offset)
	}
	before, after := offsetAt(wall-secondsPerDay), offsetAt(wall+secondsPerDay)
	switch {
	case before == after:
		const span = secondsPerDay / 4 // with any offset, it stays between the two instants just tried
		r.steady.from, r.steady.until, r.steady.offset = wall-span, wall+span, before
	case offsetAt(wall-after) != after: // before the change, or in the hour that it skips
	case offsetAt(wall-before) != before:
		return wall - after, 0
	default:
		repeat = time.Duration(before-after) * time.Second
	}
	return wall - before, repeat
}

// arrange returns the date that three numbers stand for. A number with too many digits for its place gives none.
func (o Order) arrange(numbers [3]uint16) (year, month, day int) {
	a, b, c := int(numbers[0]), int(numbers[1]), int(numbers[2])
	switch o {
	case DayFirst:
		return fullYear(c), b, a
	case MonthFirst:
		return fullYear(c), a, b
	}
	return fullYear(a), b, c
}

// fullYear gives a year of two digits its century, as POSIX does.
func fullYear(year int) int {
	switch {
	case year < 69:
		return 2000 + year
	case year < 100:
		return 1900 + year
	}
	return year
}
