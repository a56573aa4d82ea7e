package column

import (
	"bytes"
	"math"
)

// isNumber reports a form whose values are plain decimals, alone or as milliseconds.
func (f *form) isNumber() (negative, plain bool) {
	text, negative := bytes.CutPrefix(bytes.TrimSuffix(f.text, []byte("ms")), []byte("-"))
	return negative, string(text) == "\x00" || string(text) == "\x00.\x00"
}

// Range returns bounds of a column's numbers, where those cost much less than the numbers. Otherwise they are infinite.
func Range(c Column) (least, most float64) {
	t, ok := c.(*template)
	if !ok {
		return math.Inf(-1), math.Inf(1)
	}
	least, most = math.Inf(1), math.Inf(-1)
	for code := range t.forms {
		f := &t.forms[code]
		negative, plain := f.isNumber()
		if !plain {
			return math.Inf(-1), math.Inf(1)
		}
		// The whole parts are enough to go by, with room for a fraction and for rounding.
		low, high := uint64(math.MaxUint64), uint64(0)
		for _, whole := range f.slots[0].values.all() {
			low, high = min(low, whole), max(high, whole)
		}
		from, to := float64(low)*(1-1e-15), (float64(high)+1)*(1+1e-15)
		if negative {
			from, to = -to, -from
		}
		least, most = min(least, from), max(most, to)
	}
	return least, most
}

// narrowByWholePart compares plain decimals by their whole parts, as integers, and spells only those next to a bound.
// It reports false, and leaves the marks alone, if that decides too little.
func (c *template) narrowByWholePart(marks Marks, probe *Probe) bool {
	byForm, open := make([][]byte, len(c.forms)), 0
	for code := range c.forms {
		if byForm[code] = c.forms[code].judgeWholeParts(c.decoder, probe); byForm[code] == nil {
			return false
		}
		open += bytes.Count(byForm[code], []byte{byte(somePass)})
	}
	if len(byForm) == 0 || open > c.count/16 {
		return false
	}
	verdicts := byForm[0]
	if len(c.forms) > 1 {
		verdicts = c.decoder.bytes.take(c.count)
		seen := c.decoder.indexes.zeros(len(c.forms))
		for i, code := range c.codes.all() {
			verdicts[i] = byForm[code][seen[code]]
			seen[code]++
		}
	}
	for i := 0; open > 0; open-- {
		i += bytes.IndexByte(verdicts[i:], byte(somePass))
		if verdicts[i] = byte(nonePass); marks[i] == 1 && probe.Match(c.text(c, i)) {
			verdicts[i] = byte(allPass)
		}
	}
	marks.Keep(verdicts)
	return true
}

// judgeWholeParts returns a verdict for each of a form's values, or nil unless they are plain decimals of a usual size.
func (f *form) judgeWholeParts(d *Decoder, probe *Probe) []byte {
	const limit = 1 << 52
	negative, plain := f.isNumber()
	if !plain {
		return nil
	}
	least, most := probe.Least, probe.Most
	if negative {
		least, most = -most, -least
	}
	low, high := int64(math.Ceil(min(max(least, -1), limit))), int64(math.Floor(min(max(most, -1), limit)))
	reach := int64(len(f.slots) - 1) // a fraction may round up to the next whole number
	verdicts, all := d.bytes.take(f.count), uint64(0)
	for i, whole := range f.slots[0].values.all()[:len(verdicts)] {
		// A sign bit says that the number is past a bound, with no branch to guess.
		from, to := int64(whole), int64(whole)+reach
		outside, notInside := byte(uint64((to-low)|(high-from))>>63), byte(uint64((from-low)|(high-to))>>63)
		verdicts[i], all = byte(allPass)+notInside-outside*byte(somePass), all|whole
	}
	if all >= limit {
		return nil
	}
	return verdicts
}
