package when

// scanner is a place in a text, with the small steps that the date forms are built from.
type scanner struct {
	text []byte
	at   int
}

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return (b|0x20)-'a' <= 'z'-'a' }

// peek returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

func (s *scanner) skip(b byte) bool {
	if s.peek() != b {
		return false
	}
	s.at++
	return true
}

func (s *scanner) skipText(text string) bool {
	end := s.at + len(text)
	if end > len(s.text) || string(s.text[s.at:end]) != text {
		return false
	}
	s.at = end
	return true
}

// separator skips what divides the parts of a date that names its month.
func (s *scanner) separator() {
	_ = s.skip('/') || s.skip('-') || s.skip(',')
	s.spaces()
}

// spaces skips spaces, and reports whether there were any.
func (s *scanner) spaces() bool {
	start := s.at
	for s.peek() == ' ' {
		s.at++
	}
	return s.at > start
}

func (s *scanner) digits() []byte {
	start := s.at
	for isDigit(s.peek()) {
		s.at++
	}
	return s.text[start:s.at]
}

func (s *scanner) letters() []byte {
	start := s.at
	for isLetter(s.peek()) {
		s.at++
	}
	return s.text[start:s.at]
}

// number reads up to most digits. With fewer than least, it stays where it is.
func (s *scanner) number(least, most int) (int, bool) {
	value, start := 0, s.at
	for s.at-start < most && isDigit(s.peek()) {
		value = value*10 + int(s.text[s.at]-'0')
		s.at++
	}
	if s.at-start < least {
		s.at = start
		return 0, false
	}
	return value, true
}

// field is number for a chain of conditions.
func (s *scanner) field(into *int, least, most int) (ok bool) {
	*into, ok = s.number(least, most)
	return ok
}

var decimalNanos = [...]int{1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// fraction reads the decimals of a second, if there are any, as nanoseconds.
func (s *scanner) fraction() int {
	if b := s.peek(); b != '.' && b != ',' || s.at+1 == len(s.text) || !isDigit(s.text[s.at+1]) {
		return 0
	}
	s.at++
	return s.decimals()
}

// decimals reads the digits after a second's point, as nanoseconds.
func (s *scanner) decimals() (nanos int) {
	for i, b := range s.text[s.at:] {
		if !isDigit(b) {
			break
		}
		if s.at++; i < len(decimalNanos) {
			nanos += int(b-'0') * decimalNanos[i]
		}
	}
	return nanos
}

// offset reads +01, +0100 or +01:00, as seconds east of UTC. Otherwise it stays where it is.
func (s *scanner) offset() (int, bool) {
	start, sign := s.at, 1
	if s.skip('-') {
		sign = -1
	} else if !s.skip('+') {
		return 0, false
	}
	hours, ok := s.number(2, 2)
	afterHours := s.at
	s.skip(':')
	minutes, hasMinutes := s.number(2, 2)
	if !hasMinutes {
		s.at = afterHours
	}
	if !ok || hours > 23 || minutes > 59 || isDigit(s.peek()) {
		s.at = start
		return 0, false
	}
	return sign * (hours*3600 + minutes*60), true
}
