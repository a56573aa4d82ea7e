// Package when is the only parsing of times and durations: those in logs, and those that people type.
package when

import (
	"bytes"
	"time"
)

// A log's times lie in these years. Anything else is a zero value or a "never", not the time of an event.
const (
	firstYear = 1970
	lastYear  = 2199
	endOfTime = 7258118400 // the first second after lastYear
)

// Reader reads the timestamps of a log, for one goroutine.
type Reader struct {
	Zone   *time.Location // of times that name none
	Format *Format        // unless nil, it is tried before the usual forms

	lastAt, lastValue sameHour

	named   *Reader // for the zone that a time last named
	namedAs string
	steady  struct{ from, until, offset int64 } // clock times between which the zone's offset does not change
	seasons struct {
		year    int
		words   [2]string
		offsets [2]int
	}
}

// Log reads a value that is wholly a time and names its day.
func Log(text []byte, zone *time.Location) (nanos int64, assumedZone, ok bool) {
	stamp := (&Reader{Zone: zone}).Value(text)
	return stamp.Nanos, stamp.Lacks&NoZone != 0, stamp.Dated()
}

// Value reads a value that is wholly a time: an epoch, or a date in any usual spelling.
func (r *Reader) Value(text []byte) Stamp {
	if r.Format != nil {
		if stamp, length := r.formatted(text); length > 0 && (&scanner{text, length}).finished() {
			return stamp
		}
	}
	if nanos, length := rfc3339(text); length > 0 && length == len(text) {
		return instant(nanos)
	}
	if nanos, ok := epoch(text); ok {
		return instant(nanos)
	}
	var stamp Stamp
	if length := r.lastValue.recall(text, &stamp); length > 0 && length == len(text) {
		return stamp
	}
	s := scanner{text: bytes.Trim(text, " []")}
	if s.skipText("/Date(") { // .NET's milliseconds, which an offset after them does not move
		nanos, ok := epoch(s.digits())
		return Stamp{Nanos: nanos, found: ok}
	}
	var c civil
	if !s.anyStamp(&c) {
		return Stamp{}
	}
	if !c.hasOffset && s.skip('[') {
		return r.inNamedZone(&c, s.text[s.at:])
	}
	if !s.finished() {
		return Stamp{}
	}
	stamp = r.stampOf(&c)
	r.remember(&r.lastValue, text, len(text), stamp)
	return stamp
}

// inNamedZone reads the end of "2026-02-10 09:00:00[Europe/Paris]", where an offset or a zone word may stand too.
func (r *Reader) inNamedZone(c *civil, name []byte) Stamp {
	s := scanner{text: name}
	if s.zone(c); c.hasOffset && s.at == len(name) {
		return r.stampOf(c)
	}
	if c.hasOffset, c.zoneWord = false, nil; r.namedAs != string(name) {
		r.named, r.namedAs = nil, string(name)
		if zone, err := Zone(r.namedAs); err == nil {
			r.named = &Reader{Zone: zone}
		}
	}
	if r.named == nil {
		return r.stampOf(c)
	}
	stamp := r.named.stampOf(c)
	if stamp.Lacks == NoZone {
		stamp.Lacks = 0
	}
	return stamp
}

func (s *scanner) anyStamp(c *civil) bool {
	start := s.at
	if s.timeOfDay(c) {
		return true
	}
	s.at, *c = start, civil{}
	return s.stamp(c)
}

func (r *Reader) formatted(text []byte) (stamp Stamp, length int) {
	s, c := scanner{text: text}, civil{}
	if r.Format.read(&s, &c) {
		if stamp = r.stampOf(&c); stamp.found {
			return stamp, s.at
		}
	}
	return Stamp{}, 0
}

// At reads the timestamp that begins text, and returns its length, or 0 where none does.
// It takes only what has a clock time, or is an epoch with a fraction: a day or a whole number may be anything.
func (r *Reader) At(text []byte) (stamp Stamp, length int) {
	if r.Format != nil {
		if stamp, length = r.formatted(text); length > 0 {
			return stamp, length
		}
	}
	if nanos, length := rfc3339(text); length > 0 {
		return instant(nanos), length
	}
	if length = r.lastAt.recall(text, &stamp); length > 0 {
		return stamp, length
	}
	s := scanner{text: text}
	if nanos, ok := s.leadingEpoch(); ok {
		return instant(nanos), s.at
	}
	var c civil
	if s.at = 0; !s.anyStamp(&c) || !c.hasClock {
		return Stamp{}, 0
	}
	if name := s.zoneName(); name != nil && !c.hasOffset {
		if stamp = r.inNamedZone(&c, name); stamp.found {
			return stamp, s.at + len(" ") + len(name)
		}
	}
	if stamp = r.stampOf(&c); !stamp.found {
		return Stamp{}, 0
	}
	r.remember(&r.lastAt, text, s.at, stamp)
	return stamp, s.at
}

// zoneName looks ahead for the " Europe/Berlin]" with which PHP ends a time.
func (s *scanner) zoneName() []byte {
	const maxBytes = 40
	ahead := scanner{text: s.text[:min(len(s.text), s.at+maxBytes)], at: s.at}
	if !ahead.skip(' ') || len(ahead.letters()) < len("Etc") || ahead.peek() != '/' {
		return nil
	}
	name, _, closed := bytes.Cut(ahead.text[s.at+len(" "):], []byte("]"))
	if !closed || bytes.ContainsAny(name, " [") {
		return nil
	}
	return name
}

// leadingEpoch reads seconds with a fraction, as Squid writes them, or with an exponent, as zap does. A whole number may be an id.
func (s *scanner) leadingEpoch() (int64, bool) {
	const point = len("1770710400")
	switch {
	case len(s.text) <= point:
		return 0, false
	case s.text[point] == '.' && s.text[1] != '.':
		s.at = point + 1
		s.digits()
	case s.skipText("1.") && len(s.digits()) > 0 && s.skipText("e+09") && s.peek() == '\t':
	default:
		return 0, false
	}
	return epoch(s.text[:s.at])
}

// rfc3339 is the fast path: seconds, any fraction, and Z or a full offset.
func rfc3339(text []byte) (nanos int64, length int) {
	const clockEnd = len("2006-01-02T15:04:05")
	if len(text) <= clockEnd || text[4] != '-' || text[7] != '-' || text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return 0, 0
	}
	century, year, month, day := pair(text, 0), pair(text, 2), pair(text, 5), pair(text, 8)
	hour, minute, second := pair(text, 11), pair(text, 14), pair(text, 17)
	year += century * 100
	if year-century*100 > 99 || year <= firstYear || year >= lastYear || !validDate(year, month, day) || hour > 23 || minute > 59 || second > 59 {
		return 0, 0
	}
	seconds := unixDay(year, month, day)*secondsPerDay + int64(hour*3600+minute*60+second)
	if rest := text[clockEnd:]; len(rest) >= len(".000Z") && rest[0] == '.' && rest[4] == 'Z' && isDigit(rest[3]) {
		if hundredths := pair(rest, 1); hundredths < 100 { // the commonest ending needs no loop
			return seconds*1e9 + int64(hundredths*10+int(rest[3]-'0'))*1e6, clockEnd + len(".000Z")
		}
	}
	s := scanner{text: text, at: clockEnd}
	fraction, offset := s.fraction(), 0
	if !s.skip('Z') {
		var ok bool
		if offset, ok = s.offset(); !ok {
			return 0, 0
		}
	}
	return (seconds-int64(offset))*1e9 + int64(fraction), s.at
}

// pair reads two digits, or gives a number that no part of a date can be.
func pair(text []byte, at int) int {
	tens, ones := text[at]-'0', text[at+1]-'0'
	if tens > 9 || ones > 9 {
		return 100
	}
	return int(tens)*10 + int(ones)
}
