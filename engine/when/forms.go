package when

import (
	"bytes"
	"strings"
	"time"
)

// stamp reads a date, and the clock and zone that may follow it.
func (s *scanner) stamp(c *civil) bool {
	if !s.date(c) {
		return false
	}
	afterDate := s.at
	_ = s.skip('T') || s.skip('t') || s.skip(':') || s.skip('_')
	s.separator()
	if !s.clock(c) {
		s.at = afterDate
		c.hour, c.minute = 0, 0
		return c.year != 0
	}
	s.zone(c)
	if c.year == 0 {
		s.trailingYear(c)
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
		if s.skip('.') { // 10.02.2026: with dots, the day comes first everywhere
			return s.field(&c.month, 1, 2) && s.skip('.') && s.year(c)
		}
		s.separator()
		return s.month(c) && s.year(c)
	case 4: // 2026-02-10, 2026/02/10, 2026.02.10
		ok := s.year(c)
		mark := s.peek()
		return ok && (s.skip('-') || s.skip('/') || s.skip('.')) && s.field(&c.month, 1, 2) && s.skip(mark) && s.field(&c.day, 1, 2)
	case 8: // 20260210T080000Z. Eight digits alone may be any number.
		return s.year(c) && s.field(&c.month, 2, 2) && s.field(&c.day, 2, 2) && s.peek() == 'T'
	}
	return false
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
func (s *scanner) trailingYear(c *civil) {
	start := s.at
	if !s.skip(' ') || !s.year(c) || c.year < firstYear || c.year > lastYear || isDigit(s.peek()) || isLetter(s.peek()) {
		s.at, c.year = start, 0
	}
}

func (s *scanner) month(c *civil) bool {
	word := s.letters()
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			c.month = int(month)
			s.separator()
			return true
		}
	}
	return false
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
	afterT := s.at > 0 && s.text[s.at-1] == 'T'
	if !s.field(&c.hour, 1, 2) {
		return false
	}
	colons := s.skip(':')
	if !colons && !afterT || !s.field(&c.minute, 2, 2) {
		return false
	}
	if afterMinute := s.at; s.skip(':') == colons && s.field(&c.second, 2, 2) {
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
	if c.nanos == 0 && s.skip(':') && s.field(&millis, 3, 3) && !isDigit(s.peek()) {
		c.nanos = millis * 1e6
	} else {
		s.at = start
	}
}

func (s *scanner) meridiem(c *civil) {
	start := s.at
	s.skip(' ')
	word := s.letters()
	if len(word) != 2 || word[1]|0x20 != 'm' || c.hour > 12 {
		s.at = start
		return
	}
	switch word[0] | 0x20 {
	case 'a':
		c.hour %= 12
	case 'p':
		c.hour = c.hour%12 + 12
	default:
		s.at = start
	}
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
	if next := s.peek(); !known || next == '-' || next == '+' || isDigit(next) {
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
	return len(word) <= len("CHADT") && bytes.Equal(word, bytes.ToUpper(word)) && (s.at == len(s.text) || s.skipText(" m="))
}
