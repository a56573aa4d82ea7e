package when

import "time"

const secondsPerDay = 24 * 60 * 60

// civil is a time as it was written.
type civil struct {
	year, month, day            int // year is 0 where the form has none, as in syslog, and month too in a time of day
	hour, minute, second, nanos int
	hasClock                    bool

	orders  Order // unless 0, the date is numbers, in one of these orders
	numbers [3]uint16

	hasOffset bool
	offset    int    // seconds east of UTC
	zoneWord  []byte // such as CEST; where it is not known, there is no offset
}

func (c *civil) setUTC(seconds int64) {
	t := time.Unix(seconds, 0).UTC()
	*c = civil{year: t.Year(), month: int(t.Month()), day: t.Day(), hasClock: true, hasOffset: true}
	c.hour, c.minute, c.second = t.Clock()
}

func (c *civil) setMeridiem(afternoon bool) {
	if c.hour %= 12; afternoon {
		c.hour += 12
	}
}

// validClock lets a leap second pass, which becomes the next second, as in Unix time.
func (c *civil) validClock() bool { return c.hour <= 23 && c.minute <= 59 && c.second <= 60 }

// settleOrder keeps the orders that give a date. It reports whether they all give the same one, which it sets.
func (c *civil) settleOrder() (settled bool) {
	possible, settled := Order(0), true
	for order := DayFirst; order <= YearFirst; order <<= 1 {
		year, month, day := order.arrange(c.numbers)
		if c.orders&order == 0 || !validDate(year, month, day) {
			continue
		}
		// Of 31/12/25, the reading that lies years ahead is none.
		if c.numbers[2] < 100 && c.orders != order && year > time.Now().Year()+1 {
			continue
		}
		settled = settled && (possible == 0 || year == c.year && month == c.month && day == c.day)
		possible, c.year, c.month, c.day = possible|order, year, month, day
	}
	c.orders = possible
	return settled && possible != 0
}

// stampOf resolves a log's time as far as it can be, if it is plausible.
func (r *Reader) stampOf(c *civil) Stamp {
	s := Stamp{found: true}
	switch {
	case !c.validClock():
		return Stamp{}
	case c.orders != 0:
		if !c.settleOrder() {
			s.Lacks = NoOrder
		}
		if s.Orders = c.orders; s.Orders == 0 {
			return Stamp{}
		}
	case c.month == 0 && c.year == 0 && c.day == 0:
		s.Lacks = NoDate
	case c.year == 0:
		s.Lacks = NoYear
		c.guessYear(time.Now())
		fallthrough
	default:
		c.numbers = [3]uint16{uint16(c.year), uint16(c.month), uint16(c.day)}
	}
	if c.zoneWord != nil {
		r.adoptZoneWord(c)
	}
	if !c.hasOffset {
		s.Lacks |= NoZone
	}
	s.written = written{c.numbers, int32(c.offset), time.Duration(c.hour*3600+c.minute*60+c.second)*time.Second + time.Duration(c.nanos)}
	if !s.Dated() {
		return s
	}
	return r.on(&s, c.year, c.month, c.day, 0)
}

// adoptZoneWord gives a word the meaning that it has in the reader's zone, in either season.
// CST and IST mean several things, but to somebody who lives in one, they mean that one.
func (r *Reader) adoptZoneWord(c *civil) {
	year := c.year
	if year == 0 {
		year = time.Now().Year()
	}
	if r.seasons.year != year {
		r.seasons.year = year
		for i, month := range [...]time.Month{time.January, time.July} {
			r.seasons.words[i], r.seasons.offsets[i] = time.Date(year, month, 15, 0, 0, 0, 0, r.Zone).Zone()
		}
	}
	for i, word := range r.seasons.words {
		if word == string(c.zoneWord) {
			c.offset, c.hasOffset = r.seasons.offsets[i], true
		}
	}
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

// resolve returns the instant of a time that a person typed.
func (c *civil) resolve(zone *time.Location) (time.Time, bool) {
	if !validDate(c.year, c.month, c.day) || !c.validClock() {
		return time.Time{}, false
	}
	if c.zoneWord != nil {
		(&Reader{Zone: zone}).adoptZoneWord(c)
	}
	if c.hasOffset {
		zone = time.FixedZone("", c.offset)
	}
	return time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, c.second, c.nanos, zone), true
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
