package column

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shardlog/shardlog/engine/wire"
)

// clock is values that spell their entry's own time. It stores only the spelling.
type clock struct {
	common
	layout layout
	load   func() []int64
	times  []int64
}

// layout is a way to spell a time: an epoch, or a date and a clock time at a fixed offset.
type layout struct {
	unit      int64 // nanoseconds in the epoch's unit, or for a date, minus its place in dateLayouts
	offset    int64 // nanoseconds east of UTC
	separator byte  // between date and time
	point     byte  // before the fraction
	digits    int   // of the fraction
	trim      bool  // the fraction drops its trailing zeros
	suffix    []byte

	day  int64 // of the last time that was spelled
	date []byte
}

// dateLayouts are the ways in which logs spell a day. Each has a fixed width, and their order is part of the storage format.
var dateLayouts = [...]string{time.DateOnly, "02/Jan/2006", "Jan _2", "Jan 02", "2006/01/02", "0102", "Mon Jan 02", "02 Jan 2006", "02-Jan-2006"}

const (
	nanoDigits = 9
	second     = int64(time.Second)
	dayNanos   = 24 * int64(time.Hour)
)

// clock gives up, having written nothing, unless one layout spells every value.
func (e *Encoder) clock(w *wire.Writer, values [][]byte, times []int64, summary *Summary) bool {
	for _, l := range guessLayouts(values[0], times[0]) {
		fits := true
		for i := 0; fits && i < len(values); i++ {
			e.text = l.append(e.text[:0], times[i])
			fits = bytes.Equal(e.text, values[i])
		}
		if fits {
			w.Byte(clockEncoding)
			l.write(w)
			summary.Alphabet = alphabetOf(slices.Concat([]byte(decimalDigitSet), []byte{l.point}, values[0]))
			if l.namesMonth() {
				summary.Alphabet |= alphabetOf([]byte(" JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun"))
			}
			return true
		}
	}
	return false
}

func guessLayouts(value []byte, nanos int64) []layout {
	l := layout{point: '.'}
	rest := bytes.TrimLeft(value, decimalDigitSet)
	if len(value) >= len("0102 15:04:05") && bytes.IndexByte(value, ':') >= 0 {
		var ok bool
		if rest, ok = l.guessDate(value, nanos); !ok {
			return nil
		}
	} else {
		const secondDigits = 10
		l.unit = int64(powersOfTen[nanoDigits-min(max(len(value)-len(rest)-secondDigits+1, 0)/3*3, nanoDigits)])
	}
	l.suffix = rest
	if len(rest) > 0 && (rest[0] == '.' || rest[0] == ',') {
		l.point, l.suffix = rest[0], bytes.TrimLeft(rest[1:], decimalDigitSet)
		l.digits = min(len(rest)-1-len(l.suffix), nanoDigits)
	}
	trimmed := l
	trimmed.digits, trimmed.trim = nanoDigits, true
	return []layout{l, trimmed}
}

// guessDate sets all up to the seconds, and returns what follows them.
func (l *layout) guessDate(value []byte, nanos int64) (rest []byte, ok bool) {
	for i, date := range dateLayouts {
		end := len(date) + 1 + len(time.TimeOnly)
		if len(value) < end {
			continue
		}
		wall, err := time.Parse(date+" "+time.TimeOnly, string(value[:len(date)])+" "+string(value[len(date)+1:end]))
		if err != nil {
			continue
		}
		if wall.Year() == 0 {
			wall = wall.AddDate(time.Unix(0, nanos).UTC().Year(), 0, 0)
		}
		if wall.Format(date) == string(value[:len(date)]) {
			l.unit, l.separator, l.offset = int64(-i), value[len(date)], wall.UnixNano()-(nanos-nanos%second)
			return value[end:], true
		}
	}
	return nil, false
}

func (l *layout) namesMonth() bool {
	return l.unit < 0 && strings.Contains(dateLayouts[-l.unit], "Jan")
}

// append spells a time. Before 1970 it spells nonsense, which the encoder's comparison rejects.
func (l *layout) append(dst []byte, nanos int64) []byte {
	var fraction int64 // in billionths of the unit
	if l.unit > 0 {
		dst = appendDecimal(dst, uint64(nanos/l.unit), 0)
		fraction = nanos % l.unit * (second / l.unit)
	} else {
		nanos += l.offset
		if day := nanos / dayNanos; day != l.day || l.date == nil {
			l.day, l.date = day, time.Unix(0, nanos).UTC().AppendFormat(l.date[:0], dateLayouts[-l.unit])
		}
		seconds := uint32(nanos % dayNanos / second)
		h, m, s := seconds/3600, seconds/60%60, seconds%60
		dst = append(append(dst, l.date...), l.separator, '0'+byte(h/10), '0'+byte(h%10), ':',
			'0'+byte(m/10), '0'+byte(m%10), ':', '0'+byte(s/10), '0'+byte(s%10))
		fraction = nanos % second
	}
	if l.digits > 0 && (fraction != 0 || !l.trim) {
		dst = appendDecimal(append(dst, l.point), uint64(uint32(fraction)/uint32(powersOfTen[nanoDigits-l.digits])), l.digits)
		for l.trim && dst[len(dst)-1] == '0' {
			dst = dst[:len(dst)-1]
		}
	}
	return append(dst, l.suffix...)
}

func (l *layout) write(w *wire.Writer) {
	w.Int(l.unit)
	w.Int(l.offset)
	w.Byte(l.separator)
	w.Byte(l.point)
	w.Len(l.digits)
	w.Bool(l.trim)
	w.Bytes(l.suffix)
}

func readLayout(r *wire.Reader) layout {
	return layout{unit: r.Int(), offset: r.Int(), separator: r.Byte(), point: r.Byte(),
		digits: r.Below(nanoDigits + 1), trim: r.Bool(), suffix: r.Bytes()}
}

func (c *clock) Append(dst []byte, i int) []byte {
	if c.times == nil {
		c.times = c.load()
	}
	return c.layout.append(dst, c.times[i])
}

// Narrow spells all the times into one text, which is quicker to search than each is to test.
func (c *clock) Narrow(marks Marks, probe *Probe) {
	if !probe.paysToSearch(marks) {
		c.narrowEach(c, marks, probe)
		return
	}
	if !c.layout.mayHold(probe.Needle) {
		clear(marks)
		return
	}
	const longest = len(time.RFC3339Nano)
	spelled := plain{common: c.common, joined: c.decoder.bytes.take(c.count * longest)[:0]}
	for i := range c.count {
		spelled.joined = append(c.Append(spelled.joined, i), '\n')
	}
	spelled.Narrow(marks, probe)
}

// mayHold reports whether a needle's digits and other characters fall as they do in some time.
func (l *layout) mayHold(needle string) bool {
	if l.unit > 0 || l.namesMonth() || bytes.ContainsRune(l.suffix, '\\') {
		return true
	}
	pattern := func(text []byte) []byte {
		return bytes.Map(func(r rune) rune {
			if isNotDigit(r) {
				return unicode.ToLower(r)
			}
			return '0'
		}, text)
	}
	// A trimmed fraction has any length, so try one of each, just after the zone's first midnight of 1970.
	wanted := pattern([]byte(needle))
	return slices.ContainsFunc(powersOfTen[:nanoDigits+1], func(nanos uint64) bool {
		return bytes.Contains(pattern(l.append(nil, int64(nanos)-l.offset)), wanted)
	})
}

func (c *clock) Numbers() []float64 { return c.numbersOfEach(c) }

func (c *clock) Encoding() string { return "time" }

func (c *clock) tally(marks Marks, counter *Counter) { c.tallyEach(c, marks, counter) }
