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
