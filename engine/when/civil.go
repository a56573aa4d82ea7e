package when

import "time"

const secondsPerDay = 24 * 60 * 60

// civil is a time as it was written.
type civil struct {
	year, month, day            int // year is 0 where the form has none, as in syslog
	hour, minute, second, nanos int
	hasClock                    bool

	hasOffset bool
	offset    int    // seconds east of UTC
	zoneWord  []byte // such as CEST, where it gave the offset
}

// logged resolves a log's time, if it is plausible.
func (c *civil) logged(zone *time.Location) Stamp {
	stamp := Stamp{found: true}
	if !c.hasOffset {
		stamp.Lacks |= NoZone
	}
	if c.year == 0 {
		stamp.Lacks |= NoYear
		c.guessYear(time.Now())
	}
	t, ok := c.resolve(zone)
	if !ok || t.Unix() < 0 || t.Unix() >= endOfTime {
		return Stamp{}
	}
	stamp.Nanos = t.UnixNano()
	return stamp
}

// guessYear takes the latest year that does not put the time in the future, in any zone.
func (c *civil) guessYear(now time.Time) {
	const leapCycle = 8
	tomorrow := now.Unix()/secondsPerDay + 1
	for c.year = now.Year() + 1; c.year > now.Year()-leapCycle; c.year-- {
		if validDate(c.year, c.month, c.day) && unixDay(c.year, c.month, c.day) <= tomorrow {
			return
		}
	}
}

func (c *civil) resolve(zone *time.Location) (time.Time, bool) {
	// A leap second becomes the next second, as in Unix time.
	if !validDate(c.year, c.month, c.day) || c.hour > 23 || c.minute > 59 || c.second > 60 {
		return time.Time{}, false
	}
	if !c.hasOffset || c.zoneWord != nil {
		local := time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, c.second, c.nanos, zone)
		// CST and IST mean several things. To somebody who lives in one, they mean that one.
		if name, _ := local.Zone(); !c.hasOffset || name == string(c.zoneWord) {
			return local, true
		}
	}
	seconds := unixDay(c.year, c.month, c.day)*secondsPerDay + int64(c.hour*3600+c.minute*60+c.second-c.offset)
	return time.Unix(seconds, int64(c.nanos)), true
}

func validDate(year, month, day int) bool {
	if month < 1 || month > 12 || day < 1 {
		return false
	}
	return day <= 28 || unixDay(year, month, day) < unixDay(year, month+1, 1)
}

// unixDay counts days from 1970-01-01. Its years begin in March, which puts the leap day last.
// Month 13 is the next January.
func unixDay(year, month, day int) int64 {
	if month < 3 {
		year, month = year-1, month+12
	}
	y := uint32(year)
	const daysTo1970 = 719469
	return int64(365*y+y/4-y/100+y/400+uint32(153*(month-3)+2)/5) + int64(day) - daysTo1970
}
