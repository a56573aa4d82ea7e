package column

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/wire"
)

// template is values that differ mostly in their numbers: ids, addresses, paths, messages,
// and numbers themselves. Each value has the code of its form, and each form has a
// stream for each of its variables.
type template struct {
	common
	forms   []form
	codes   ints
	ranks   []uint32 // each value's place among those of its form
	lookUps int      // that have done without ranks
}

// form is one template, with the numbers of the values that follow it.
type form struct {
	text  []byte
	count int
	slots []slot
	tail  []byte // the text after the last variable
}

// slot is a variable of a form.
type slot struct {
	before []byte
	marker byte
	values ints
	widths ints
}

func openTemplate(r *wire.Reader, shared common) *template {
	c := &template{common: shared}
	d := c.decoder
	c.forms = d.forms.zeros(r.Below(min(c.count+1, len(r.Rest()))))
	texts := plain{common: common{decoder: d, count: len(c.forms)}, blob: readBlob(r)}
	c.codes = d.openInts(r, c.count)
	for code := range c.forms {
		must(r.Err())
		f := &c.forms[code]
		f.text, f.count = texts.value(code), r.Below(c.count+1)
		done := 0
		f.slots = d.slots.take(min(countMarkers(f.text), len(r.Rest())))[:0]
		for i, b := range f.text {
			if !isMarker(b) {
				continue
			}
			s := slot{before: f.text[done:i], marker: b, values: d.openInts(r, f.count)}
			if b == decimalMarker {
				s.widths = d.openInts(r, f.count)
			}
			must(r.Err())
			f.slots, done = append(f.slots, s), i+1
		}
		f.tail = f.text[done:]
	}
	return c
}

func countMarkers(text []byte) (count int) {
	for _, b := range text {
		if isMarker(b) {
			count++
		}
	}
	return count
}

// locate returns the form of value i, and the value's place in that form's streams.
func (c *template) locate(i int) (*form, int) {
	if len(c.forms) == 1 {
		return &c.forms[0], i
	}
	f := &c.forms[c.codes.at(i)]
	if len(f.slots) == 0 {
		return f, 0
	}
	if c.ranks == nil {
		const fewLookUps = 16
		if codes := c.codes.small(); codes != nil && c.lookUps < fewLookUps {
			c.lookUps++
			return f, bytes.Count(codes[:i], codes[i:i+1])
		}
		c.ranks = c.decoder.indexes.take(c.count)
		seen := c.decoder.indexes.zeros(len(c.forms))
		for i, code := range c.codes.all() {
			c.ranks[i] = seen[code]
			seen[code]++
		}
	}
	return f, int(c.ranks[i])
}

func (c *template) Append(dst []byte, i int) []byte {
	f, rank := c.locate(i)
	for n := range f.slots {
		s := &f.slots[n]
		if len(s.before) == 1 {
			dst = append(dst, s.before[0]) // without a call
		} else if len(s.before) > 1 {
			dst = append(dst, s.before...)
		}
		dst = s.append(dst, s.values.at(rank), rank)
	}
	if len(f.tail) == 0 {
		return dst
	}
	return append(dst, f.tail...)
}

func (s *slot) append(dst []byte, number uint64, rank int) []byte {
	if s.marker == decimalMarker {
		return appendDecimal(dst, number, s.width(rank))
	}
	return appendHex(dst, number, int(s.marker-hexMarker)+1)
}

// width returns how many digits a decimal has, or 0 for as many as it needs.
func (s *slot) width(rank int) int {
	if s.widths.constant() {
		return int(s.widths.base)
	}
	return int(s.widths.at(rank))
}

func (c *template) Numbers() []float64 {
	numbers, _ := c.numbers(false)
	return numbers
}

// numbers is Numbers. With mayBeRough it does not parse long decimals, and reports
// whether some may therefore be off in their last few bits.
func (c *template) numbers(mayBeRough bool) (_ []float64, rough bool) {
	byForm := make([][]float64, len(c.forms))
	for code := range c.forms {
		if numbers, exact := c.forms[code].numbers(c.decoder); exact || mayBeRough && numbers != nil {
			byForm[code], rough = numbers, rough || !exact
		}
	}
	if len(c.forms) == 1 && byForm[0] != nil {
		return byForm[0], rough
	}
	numbers, seen := c.decoder.floats.take(c.count), c.decoder.indexes.zeros(len(c.forms))
	for i, code := range c.codes.all() {
		if known := byForm[code]; known != nil {
			numbers[i] = known[seen[code]]
			seen[code]++
		} else {
			numbers[i] = c.numberOf(c, i)
		}
	}
	return numbers, rough
}

// numbers works plain decimals out from their variables, and returns nil for any other form.
// They are exactly what parsing would give, as long as a float64 holds their digits whole.
func (f *form) numbers(d *Decoder) (numbers []float64, exact bool) {
	const exactLimit = 1e15
	negative, plain := f.isNumber()
	if !plain {
		return nil, false
	}
	numbers, greatest := d.floats.take(f.count), uint64(0)
	for i, whole := range f.slots[0].values.all() {
		numbers[i], greatest = float64(int64(whole)), greatest|whole
	}
	if greatest >= exactLimit {
		return nil, false
	}
	if len(f.slots) == 2 {
		widths := f.slots[1].widths.all()
		for i, fraction := range f.slots[1].values.all() {
			digits := widths[i]
			if digits == 0 {
				digits = uint64(decimalDigits(fraction))
			}
			scale := float64(powersOfTen[digits])
			scaled := numbers[i]*scale + float64(fraction)
			numbers[i], greatest = scaled/scale, max(greatest, uint64(int64(min(scaled, exactLimit))))
		}
	}
	for i := 0; negative && i < len(numbers); i++ {
		numbers[i] = -numbers[i]
	}
	return numbers, greatest < exactLimit
}

func (c *template) Encoding() string { return "template" }
