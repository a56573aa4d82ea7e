package when

import (
	"fmt"
	"strconv"
	"time"
)

// Step is the width of a histogram's bucket. Exactly one field is set, or none.
// Days and months follow a zone's calendar, so they vary in length.
type Step struct {
	Fixed  time.Duration
	Days   int
	Months int
}

// ParseStep reads a duration. Whole days, weeks, months and years become calendar steps.
func ParseStep(text string) (Step, error) {
	length, err := ParseDuration(text)
	if err != nil {
		return Step{}, err
	}
	if length == 0 {
		return Step{}, fmt.Errorf("the step %q is empty; use one like 5min, 1h or 1d", text)
	}
	switch unit := unitLength(terms(text)[0].unit); {
	case unit == year && length%year == 0:
		return Step{Months: 12 * int(length/year)}, nil
	case unit == month && length%month == 0:
		return Step{Months: int(length / month)}, nil
	case unit >= day && length%day == 0:
		return Step{Days: int(length / day)}, nil
	}
	return Step{Fixed: length}, nil
}

// RoundStep returns the smallest round step of which so many buckets cover span.
func RoundStep(span time.Duration, buckets int) Step {
	const ms, s, m, h = time.Millisecond, time.Second, time.Minute, time.Hour
	least := (span-1)/time.Duration(max(buckets, 1)) + 1
	for _, fixed := range []time.Duration{
		ms, 2 * ms, 5 * ms, 10 * ms, 20 * ms, 50 * ms, 100 * ms, 200 * ms, 500 * ms,
		s, 2 * s, 5 * s, 10 * s, 15 * s, 30 * s, m, 2 * m, 5 * m, 10 * m, 15 * m, 30 * m, h, 2 * h, 3 * h, 6 * h, 12 * h,
	} {
		if fixed >= least {
			return Step{Fixed: fixed}
		}
	}
	for _, days := range []int{1, 2, 7, 14} {
		if time.Duration(days)*day >= least {
			return Step{Days: days}
		}
	}
	for _, months := range []int{1, 3, 6} {
		if time.Duration(months)*year/12 >= least {
			return Step{Months: months}
		}
	}
	return Step{Months: 12 * int((least-1)/year+1)}
}

// IsZero reports whether no width is set.
func (s Step) IsZero() bool { return s == Step{} }

// String returns what [ParseStep] reads.
func (s Step) String() string {
	switch {
	case s.Months > 0 && s.Months%12 == 0:
		return strconv.Itoa(s.Months/12) + "y"
	case s.Months > 0:
		return strconv.Itoa(s.Months) + "mo"
	case s.Days > 0 && s.Days%7 == 0:
		return strconv.Itoa(s.Days/7) + "w"
	case s.Days > 0:
		return strconv.Itoa(s.Days) + "d"
	case s.Fixed > 0 && s.Fixed%day == 0:
		return strconv.Itoa(int(s.Fixed/time.Hour)) + "h"
	}
	return FormatDuration(s.Fixed)
}

// Floor returns the start of t's bucket. Buckets begin at round times on the clocks of t's location,
// and weeks on Monday. Where the clocks skip such a time, its bucket begins when they change.
func (s Step) Floor(t time.Time) time.Time {
	if s.IsZero() {
		return t
	}
	for {
		bucket, _ := s.bucket(wall(t))
		start := t.Add(bucket.Sub(wall(t)))
		change, _ := t.ZoneBounds()
		// An hour that is repeated is two buckets; a day whose midnight is repeated is one.
		if change.IsZero() || start.After(change) || start.Equal(change) && s.Fixed > 0 {
			return start
		}
		t = change.Add(-1)
		if before, _ := s.bucket(wall(t)); !before.Equal(bucket) {
			return change
		}
	}
}

// Next returns the start of the bucket after t's.
func (s Step) Next(t time.Time) time.Time {
	if s.IsZero() {
		return t
	}
	for {
		_, bucket := s.bucket(wall(t))
		next := t.Add(bucket.Sub(wall(t)))
		_, change := t.ZoneBounds()
		if !change.IsZero() && !change.After(t) { // ZoneBounds ends a leap year a day early
			change = t.Add(time.Hour)
		}
		if change.IsZero() || next.Before(change) {
			return next
		}
		if s.Floor(change).Equal(change) {
			return change
		}
		t = change
	}
}

// wall returns what t's clocks show, as a time in UTC.
func wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// bucket returns the bounds around a wall time. Truncate counts from the year 1, which began on a Monday.
func (s Step) bucket(wall time.Time) (start, end time.Time) {
	if s.Months > 0 {
		months := wall.Year()*12 + int(wall.Month()) - 1
		start = time.Date(0, time.Month(months-months%s.Months+1), 1, 0, 0, 0, 0, time.UTC)
		return start, start.AddDate(0, s.Months, 0)
	}
	width := s.Fixed + time.Duration(s.Days)*day
	start = wall.Truncate(width)
	return start, start.Add(width)
}
