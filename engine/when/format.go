package when

import (
	"fmt"
	"strings"
)

// Format is a user's description of how a log writes its times, in strftime's letters.
type Format struct {
	layout   string // without flags and shorthands
	hasClock bool
}

const formatLetters = "YymbBhdejaAHkIlMSfLNpPzZs%"

// ParseFormat checks a format such as "%d/%m/%Y %H:%M:%S".
func ParseFormat(text string) (*Format, error) {
	shorthands := map[byte]string{'F': "%Y-%m-%d", 'D': "%m/%d/%y", 'T': "%H:%M:%S", 'R': "%H:%M", 'r': "%I:%M:%S %p", 't': " ", 'n': " "}
	var layout, letters strings.Builder
	for rest := text; rest != ""; rest = rest[1:] {
		if rest[0] != '%' {
			layout.WriteByte(rest[0])
			continue
		}
		// Padding and width say nothing that reading needs.
		if rest = strings.TrimLeft(rest[1:], "-_^:0123456789"); rest == "" {
			return nil, fmt.Errorf("the time format %q ends in %%; write %%%% for that sign", text)
		}
		expanded, isShorthand := shorthands[rest[0]]
		if !isShorthand {
			if expanded = "%" + rest[:1]; !strings.Contains(formatLetters, rest[:1]) {
				return nil, fmt.Errorf("the time format %q has the unknown %%%c; use %%Y %%y %%m %%b %%d %%j %%a %%H %%I %%M %%S %%f %%p %%z %%Z %%s %%F or %%T", text, []rune(rest)[0])
			}
		}
		layout.WriteString(expanded)
		letters.WriteString(expanded)
	}
	has := func(set string) bool { return strings.ContainsAny(letters.String(), set) }
	hasDay, hasClock := has("j") || has("mbBh") && has("de"), has("HkIl")
	if !has("s") && !hasDay && (!hasClock || has("YymbBhde")) {
		return nil, fmt.Errorf("the time format %q needs a month with its day, or a time of day alone; write one like \"%%d/%%m/%%Y %%H:%%M:%%S\"", text)
	}
	return &Format{layout.String(), hasClock}, nil
}

// read reads the time that begins s. What the format does not mention may follow as it usually does:
// a clock time, the decimals of a second, and a zone.
func (f *Format) read(s *scanner, c *civil) bool {
	var reading formatReading
	for rest := f.layout; rest != ""; rest = rest[1:] {
		switch {
		case rest[0] == ' ':
			if !s.spaces() {
				return false
			}
			rest = rest[len(rest)-len(strings.TrimLeft(rest, " "))-1:]
		case rest[0] != '%':
			if !s.skip(rest[0]) {
				return false
			}
		default:
			rest = rest[1:]
			if !reading.letter(s, c, rest[0]) {
				return false
			}
			if rest[0] == 'S' && !strings.HasPrefix(rest[1:], ".") && !strings.HasPrefix(rest[1:], ",") {
				c.nanos = s.fraction()
			}
		}
	}
	reading.finish(c)
	if c.hasClock = f.hasClock || c.hasClock; !c.hasClock {
		s.clockAfterDate(c)
	}
	if c.hasClock && !c.hasOffset {
		s.zone(c)
	}
	return !isDigit(s.peek())
}

// formatReading holds the parts of a time that mean something only beside others.
type formatReading struct {
	dayOfYear int
	meridiem  byte
}

func (r *formatReading) letter(s *scanner, c *civil, letter byte) (ok bool) {
	padded := func(into *int) bool {
		s.skip(' ')
		return s.field(into, 1, 2)
	}
	switch letter {
	case 'Y':
		return s.year(c)
	case 'y':
		ok = s.field(&c.year, 2, 2)
		c.year = fullYear(c.year)
	case 'm':
		return padded(&c.month) && c.month > 0
	case 'b', 'B', 'h':
		c.month = monthOf(s.letters())
		return c.month > 0
	case 'd', 'e':
		return padded(&c.day)
	case 'j':
		return s.field(&r.dayOfYear, 1, 3) && r.dayOfYear > 0
	case 'a', 'A':
		return len(s.letters()) > 0
	case 'H', 'k', 'I', 'l':
		return padded(&c.hour)
	case 'M':
		return s.field(&c.minute, 1, 2)
	case 'S':
		return s.field(&c.second, 1, 2)
	case 'f', 'L', 'N':
		ok = isDigit(s.peek())
		c.nanos = s.decimals()
	case 'p', 'P':
		r.meridiem = s.peek() | 0x20
		return len(s.letters()) == 2 && (r.meridiem == 'a' || r.meridiem == 'p')
	case 'z', 'Z':
		s.zone(c)
		return c.hasOffset || letter == 'Z' && len(s.letters()) > 0
	case 's':
		seconds, ok := s.number(1, 10)
		c.setUTC(int64(seconds))
		c.nanos = s.fraction()
		return ok
	default:
		return s.skip(letter)
	}
	return ok
}

func (r *formatReading) finish(c *civil) {
	if r.meridiem != 0 {
		c.setMeridiem(r.meridiem == 'p')
	}
	if r.dayOfYear == 0 {
		return
	}
	year := max(c.year, 1)
	for c.month, c.day = 1, r.dayOfYear; c.month < 12 && !validDate(year, c.month, c.day); c.month++ {
		c.day -= int(unixDay(year, c.month+1, 1) - unixDay(year, c.month, 1))
	}
}
