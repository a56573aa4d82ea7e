package when

import (
	"fmt"
	"strings"
	"time"
)

// Typed times lie in the years whose nanoseconds fit an int64.
const (
	firstTypedYear = 1678
	lastTypedYear  = 2261
)

// Parse reads a time that a person typed: RFC 3339 or any form that [Log] reads, a month, a year,
// a clock time of today, an age such as 15m, "now", "today" or "yesterday". A period stands for its start.
func Parse(text string, now time.Time, zone *time.Location) (time.Time, error) {
	start, _, err := parsePeriod(text, now.In(zone))
	return start, err
}

// ParseRange reads "a..b", "a.." or "..b", where b is exclusive and a missing bound is the zero time.
// A day, month or year alone is that whole period; any other time alone is "since then".
func ParseRange(text string, now time.Time, zone *time.Location) (since, until time.Time, err error) {
	from, to, isRange := strings.Cut(text, "..")
	if !isRange {
		since, length, err := parsePeriod(text, now.In(zone))
		if err != nil || length.IsZero() {
			return since, time.Time{}, err
		}
		return since, length.Next(since), nil
	}
	bound := func(text string) (time.Time, error) {
		if strings.TrimSpace(text) == "" {
			return time.Time{}, nil
		}
		return Parse(text, now, zone)
	}
	if since, err = bound(from); err != nil {
		return time.Time{}, time.Time{}, err
	}
	if until, err = bound(to); err != nil {
		return time.Time{}, time.Time{}, err
	}
	if !until.IsZero() && !since.Before(until) {
		return time.Time{}, time.Time{}, fmt.Errorf("the range %q is empty; put the earlier time first", text)
	}
	return since, until, nil
}

// parsePeriod also returns the length of the period that text names, which is zero for an instant.
func parsePeriod(text string, now time.Time) (time.Time, Step, error) {
	t, length, ok := typed(strings.TrimSpace(text), now)
	if !ok {
		return time.Time{}, Step{}, fmt.Errorf("%q is not a time; write one like 2026-03-01, \"2026-03-01 14:30\", 2026-03-01T14:30:00Z, 2026-03, 15m, 7d, today or yesterday", text)
	}
	if t.Year() < firstTypedYear || t.Year() > lastTypedYear {
		return time.Time{}, Step{}, fmt.Errorf("the time %q is outside the years %d to %d", text, firstTypedYear, lastTypedYear)
	}
	return length.Floor(t.In(now.Location())), length, nil
}

// typed returns an instant, or some time within the period of the returned length.
// For a period it picks noon, since a change of clocks can skip midnight.
func typed(text string, now time.Time) (time.Time, Step, bool) {
	oneDay, zone := Step{Days: 1}, now.Location()
	switch strings.ToLower(text) {
	case "now":
		return now, Step{}, true
	case "today":
		return now, oneDay, true
	case "yesterday":
		return oneDay.Floor(now).Add(-1), oneDay, true
	}
	if age, err := ParseDuration(ageOf(text)); err == nil {
		return now.Add(-age), Step{}, true
	}
	if nanos, ok := epoch([]byte(strings.TrimPrefix(text, "@"))); ok {
		return time.Unix(0, nanos), Step{}, true
	}
	for layout, months := range map[string]int{"2006": 12, "2006-01": 1} {
		if t, err := time.Parse(layout, text); err == nil {
			return time.Date(t.Year(), t.Month(), 1, 12, 0, 0, 0, zone), Step{Months: months}, true
		}
	}
	c, ok := typedCivil(text, now)
	var length Step
	if !c.hasClock {
		c.hour, length = 12, oneDay
	}
	t, valid := c.resolve(zone)
	return t, length, ok && valid
}

// typedCivil reads a date, or a clock time of today. Unlike a log's, it may not end in an unknown zone word.
func typedCivil(text string, now time.Time) (civil, bool) {
	s := scanner{text: []byte(text)}
	c := civil{year: now.Year(), month: int(now.Month()), day: now.Day()}
	if s.clock(&c) {
		s.zone(&c)
		return c, s.at == len(text)
	}
	s.at, c = 0, civil{}
	ok := s.stamp(&c) && (s.at == len(text) || c.hasOffset && s.finished())
	if c.orders != 0 {
		return c, ok && c.settleOrder()
	}
	if ok && c.year == 0 {
		c.guessYear(now)
	}
	return c, ok
}

// ageOf returns the duration in "15m", "-15m" or "15m ago".
func ageOf(text string) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "-"), " ago")
}
