package when

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

// stamp reads a date, and the clock and zone that may follow it.
func (s *scanner) stamp(c *civil) bool {
	start := s.at
	if !s.date(c) {
		s.at, *c = start, civil{}
		return s.compactStamp(c)
	}
	if !s.clockAfterDate(c) {
		return c.year != 0 || c.orders != 0
	}
	s.zone(c)
	if c.year == 0 && c.orders == 0 {
		s.trailingYear(c, isLetter(s.text[start]) && isWeekday(s.text[start:start+3]))
	}
	return true
}

func (s *scanner) clockAfterDate(c *civil) bool {
	afterDate := s.at
	_ = s.skip('T') || s.skip('t') || s.skip(':') || s.skip('_') || s.skipText(" -")
	s.separator()
	if !s.clock(c) {
		s.at, c.hour, c.minute = afterDate, 0, 0
	}
	return c.hasClock
}

// timeOfDay reads a clock time alone. Without its seconds it could be a duration or a port,
// and before a colon part of a MAC address.
func (s *scanner) timeOfDay(c *civil) bool {
	rest := s.text[s.at:]
	hasSeconds := len(rest) >= len("8:00:00 AM") && rest[1] == ':' && rest[4] == ':' || len(rest) >= len("08:00:00") && rest[2] == ':' && rest[5] == ':'
	if !hasSeconds || !s.clock(c) || isDigit(s.peek()) || bytes.Count(s.text[len(s.text)-len(rest):s.at], []byte(":")) < 2 {
		return false
	}
	if s.peek() == ':' && s.at+1 < len(s.text) && (isDigit(s.text[s.at+1]) || s.at+3 < len(s.text) && s.text[s.at+3] == ':') {
		return false
	}
	s.zone(c)
	return true
}

// compactStamp reads the forms in which only the clock time shows that the first part is a date:
// Android's "02-10 08:00:00.123", MySQL's "260210  8:00:00" and Hadoop's "260210 080000".
func (s *scanner) compactStamp(c *civil) bool {
	first := s.digits()
	switch {
	case len(first) == 2 && s.skip('-'):
		c.month = pair(first, 0)
		return s.field(&c.day, 2, 2) && s.skip(' ') && s.timeOfDay(c) && c.month > 0
	case len(first) != len("260210") || !s.spaces():
		return false
	}
	c.year, c.month, c.day = fullYear(pair(first, 0)), pair(first, 2), pair(first, 4)
	start := s.at
	if clock := s.digits(); len(clock) == len("080000") {
		c.hour, c.minute, c.second, c.hasClock = pair(clock, 0), pair(clock, 2), pair(clock, 4), true
		return s.at == len(s.text) && start == len("260210 ") || s.peek() == ' '
	}
	s.at = start
	return s.clock(c)
}

// numericDate reads the rest of 02/10/2026, 10-02-2026 or 26/02/10, whose first number is in c.day.
func (s *scanner) numericDate(c *civil) bool {
	mark := s.peek()
	s.at++
	if !s.field(&c.month, 1, 2) || !s.skip(mark) {
		return false
	}
	start := s.at
	last, _ := s.number(2, 4)
	c.numbers, c.orders = [3]uint16{uint16(c.day), uint16(c.month), uint16(last)}, DayFirst|MonthFirst
	switch width := s.at - start; {
	case width != 2 && (width != 4 || last < 1000):
		return false
	case mark == '.': // with dots, the day comes first everywhere
		c.orders = DayFirst
		return width == 4 || s.peek() == ' ' // 10.2.26 alone is a version
	case width == 2:
		c.orders = AnyOrder
	}
	return true
}

func (s *scanner) date(c *civil) bool {
	start := s.at
	if isLetter(s.peek()) {
		word := s.letters()
		if len(word) == 1 {
			return s.klogDate(c, word[0])
		}
		if !isWeekday(word) {
			s.at = start
			return s.monthFirst(c)
		}
		s.separator()
		if isLetter(s.peek()) {
			return s.monthFirst(c)
		}
		start = s.at
	}
	width := len(s.digits())
	s.at = start
	switch width {
	case 1, 2: // 10/Feb/2026, 10 Feb 2026, 10-Feb-2026
		s.field(&c.day, 1, 2)
		if mark := s.peek(); (mark == '/' || mark == '-' || mark == '.') && s.at+1 < len(s.text) && isDigit(s.text[s.at+1]) {
			return s.numericDate(c)
		}
		s.separator()
		return s.month(c) && (s.year(c) || s.peek() != 0 && s.shortYear(c))
	case 4: // 2026-02-10, 2026/02/10, 2026.02.10
		ok := s.year(c)
		mark := s.peek()
		return ok && (s.skip('-') || s.skip('/') || s.skip('.')) && s.field(&c.month, 1, 2) && s.skip(mark) && s.field(&c.day, 1, 2)
	case 8: // 20260210T080000Z. Eight digits alone may be any number.
		return s.year(c) && s.field(&c.month, 2, 2) && s.field(&c.day, 2, 2) && s.clockFollows()
	}
	return false
}

// shortYear reads the end of 10-Feb-26. In "10 Feb 08:00:00" there is no year, and in "10 Feb 26" maybe none.
func (s *scanner) shortYear(c *civil) bool {
	if s.text[s.at-1] == ' ' {
		return true
	}
	ok := s.field(&c.year, 2, 2)
	c.year = fullYear(c.year)
	return ok
}

func (s *scanner) clockFollows() bool {
	rest := s.text[s.at:]
	return s.peek() == 'T' || len(rest) > 3 && (rest[0] == ' ' || rest[0] == '-') && (rest[2] == ':' || rest[3] == ':')
}

// monthFirst reads "Feb 10", "Feb 10 2026" and "February 10, 2026".
func (s *scanner) monthFirst(c *civil) bool {
	if !s.month(c) || !s.field(&c.day, 1, 2) {
		return false
	}
	afterDay := s.at
	s.separator()
	if !s.year(c) {
		s.at = afterDay
	}
	return true
}

// klogDate reads the "0210" of Kubernetes' "I0210 08:00:00".
func (s *scanner) klogDate(c *civil, level byte) bool {
	return strings.IndexByte("IWEF", level) >= 0 && s.field(&c.month, 2, 2) && s.field(&c.day, 2, 2) && s.peek() == ' '
}

func (s *scanner) year(c *civil) bool { return s.field(&c.year, 4, 4) && c.year != 0 }

// trailingYear reads the end of "Tue Feb 10 08:00:00 2026". After a syslog time, a number may be a host.
// A zone word that is not known may stand before the year, where no host's name could.
func (s *scanner) trailingYear(c *civil, afterWeekday bool) {
	start := s.at
	if s.skip(' ') && !c.hasOffset {
		c.zoneWord = s.letters()
	}
	if !isZoneWord(c.zoneWord) || c.hasOffset || !afterWeekday && s.at+len(" 2026") != len(s.text) {
		s.at = start
	}
	if !s.skip(' ') || !s.year(c) || c.year < firstYear || c.year > lastYear || isDigit(s.peek()) || isLetter(s.peek()) {
		if s.at, c.year = start, 0; !c.hasOffset {
			c.zoneWord = nil
		}
	}
}

func (s *scanner) month(c *civil) bool {
	if c.month = monthOf(s.letters()); c.month > 0 {
		s.separator()
	}
	return c.month > 0
}

// monthOf returns the number of a month, or 0.
func monthOf(word []byte) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

func isWeekday(word []byte) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return false
}

func abbreviates(word []byte, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && word[0]&^0x20 == name[0] && strings.EqualFold(string(word), name[:len(word)])
}

// clock reads 08:00, 8:00:00.123 PM, and after a T also 080000.
func (s *scanner) clock(c *civil) bool {
	afterT, afterDash := s.at > 0 && s.text[s.at-1] == 'T', s.at > 0 && s.text[s.at-1] == '-'
	if !s.field(&c.hour, 1, 2) {
		return false
	}
	if afterDash && s.skip('.') { // as IBM writes it: 2026-02-10-08.00.00.123456
		c.hasClock = s.field(&c.minute, 2, 2) && s.skip('.') && s.field(&c.second, 2, 2)
		c.nanos = s.fraction()
		return c.hasClock
	}
	colons := s.skip(':')
	least := 2
	if colons {
		least = 1 // some formats do not pad, which only a clock with seconds can afford
	}
	beforeMinute := s.at
	if !colons && !afterT || !s.field(&c.minute, least, 2) || s.at-beforeMinute == 1 && s.peek() != ':' {
		return false
	}
	if afterMinute := s.at; s.skip(':') == colons && s.field(&c.second, least, 2) {
		c.nanos = s.fraction()
		s.colonMillis(c)
	} else {
		s.at = afterMinute
	}
	s.meridiem(c)
	c.hasClock = true
	return true
}

// colonMillis reads the end of 08:00:00:123.
func (s *scanner) colonMillis(c *civil) {
	start, millis := s.at, 0
	if c.nanos == 0 && s.skip(':') && s.field(&millis, 1, 3) && !isDigit(s.peek()) && (s.at-start == len(":123") || s.peek() == '|') {
		c.nanos = millis * 1e6
	} else {
		s.at = start
	}
}

func (s *scanner) meridiem(c *civil) {
	start := s.at
	// Java since version 20, and browsers, write a narrow space that does not break.
	_ = s.skip(' ') || s.skipText("\u202f") || s.skipText("\u00a0")
	word := s.letters()
	if len(word) != 2 || word[1]|0x20 != 'm' || c.hour > 12 || s.continuesName() {
		s.at = start
		return
	}
	switch word[0] | 0x20 {
	case 'a', 'p':
		c.setMeridiem(word[0]|0x20 == 'p')
	default:
		s.at = start
	}
}

// continuesName reports that the word just read only begins a host's name, such as am1 or cet.example.com.
func (s *scanner) continuesName() bool {
	next := s.peek()
	return isDigit(next) || next == '-' || next == '_' || next == '.' && s.at+1 < len(s.text) && isLetter(s.text[s.at+1])
}

// zone reads Z, an offset, a known zone word, or GMT+0100.
func (s *scanner) zone(c *civil) {
	start := s.at
	s.skip(' ')
	word := s.letters()
	wordOffset, known := zoneWordOffset(word)
	if len(word) == 0 || known && wordOffset == 0 {
		if c.offset, c.hasOffset = s.offset(); c.hasOffset {
			return
		}
	}
	if !known || s.peek() == '+' || s.continuesName() {
		s.at = start
		return
	}
	c.offset, c.hasOffset = wordOffset, true
	if wordOffset != 0 {
		c.zoneWord = word
	}
}

// finished reports that what is left, if anything, only names the zone: an unknown word, or what
// Go ("+0100 CET m=+0.1"), Java ("+01:00[Europe/Paris]") and JavaScript ("(Central…)") add.
func (s *scanner) finished() bool {
	if s.at == len(s.text) || s.skip('[') || s.skipText(" (") {
		return true
	}
	if !s.skip(' ') {
		return false
	}
	word := s.letters()
	if len(word) == 0 {
		s.offset()
	}
	return (len(word) == 0 || isZoneWord(word)) && (s.at == len(s.text) || s.skipText(" m="))
}

// isZoneWord reports whether a word is spelled as zones are, known or not.
func isZoneWord(word []byte) bool {
	capitals := !slices.ContainsFunc(word, func(b byte) bool { return b > 'Z' })
	return len(word) > 0 && len(word) <= len("CHADT") && capitals || string(word) == "ChST"
}
