package when

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// The long units are of fixed length, so that an age means the same on every day.
const (
	day   = 24 * time.Hour
	week  = 7 * day
	month = 30 * day
	year  = 365 * day
)

// term is one part of a duration, such as the 30m of 1h30m.
type term struct{ number, unit string }

// terms splits a duration into its parts. It returns none unless all of them are valid.
func terms(text string) []term {
	var all []term
	s := scanner{text: []byte(strings.TrimSpace(text))}
	for s.at < len(s.text) {
		start := s.at
		if len(s.digits()) == 0 {
			return nil
		}
		s.skip('.')
		s.digits()
		number := string(s.text[start:s.at])
		s.skip(' ')
		unit := string(s.letters())
		if unitLength(unit) == 0 {
			return nil
		}
		s.skip(' ')
		all = append(all, term{number, unit})
	}
	return all
}

func unitLength(unit string) time.Duration {
	switch unit {
	case "ns":
		return time.Nanosecond
	case "us":
		return time.Microsecond
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	case "w", "week", "weeks":
		return week
	case "mo", "month", "months":
		return month
	case "y", "year", "years":
		return year
	}
	return 0
}

// ParseDuration reads a length of time such as 90d, 2w, 1y, 1.5h or 1h30min.
// A month (mo) is 30 days, and a year 365.
func ParseDuration(text string) (time.Duration, error) {
	parts := terms(text)
	if parts == nil {
		return 0, fmt.Errorf("%q is not a duration; write a number and a unit, like 30s, 15min, 36h, 90d, 2w, 6mo or 1y", text)
	}
	var total big.Rat // exact in decimals, and cannot overflow
	for _, part := range parts {
		length, _ := new(big.Rat).SetString(part.number)
		total.Add(&total, length.Mul(length, big.NewRat(int64(unitLength(part.unit)), 1)))
	}
	nanos := new(big.Int).Quo(total.Num(), total.Denom())
	if !nanos.IsInt64() {
		return 0, fmt.Errorf("the duration %q is too long; the most is 292y", text)
	}
	return time.Duration(nanos.Int64()), nil
}

// FormatDuration writes d in the largest unit that divides it, so that [ParseDuration] reads it back.
// Minutes are "min", which commands that destroy accept.
func FormatDuration(d time.Duration) string {
	if d == 0 {
		return "0s"
	}
	for _, unit := range []string{"y", "d", "h", "min", "s", "ms", "us"} {
		if length := unitLength(unit); d%length == 0 {
			return strconv.FormatInt(int64(d/length), 10) + unit
		}
	}
	return strconv.FormatInt(int64(d), 10) + "ns"
}

// AmbiguousUnit reports whether a duration, a time or a range uses the unit m, which people also write for months.
func AmbiguousUnit(text string) bool {
	for bound := range strings.SplitSeq(text, "..") {
		for _, part := range terms(ageOf(bound)) {
			if part.unit == "m" {
				return true
			}
		}
	}
	return false
}
