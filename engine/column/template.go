package column

import (
	"math"

	"github.com/shardlog/shardlog/engine/wire"
)

// template is values that differ mostly in their numbers: ids, addresses, paths, messages,
// and numbers themselves. Each value has the code of its form, and each form has a
// stream for each of its variables.
type template struct {
	common
	forms []form
	codes ints
	ranks []uint32 // each value's place among those of its form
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
	c.forms = make([]form, r.Below(min(c.count, len(r.Rest()))))
	texts := plain{common: common{decoder: d, count: len(c.forms)}, blob: readBlob(r)}
	c.codes = d.openInts(r, c.count)
	for code := range c.forms {
		must(r.Err())
		f := &c.forms[code]
		f.text, f.count = texts.value(code), r.Below(c.count+1)
		done := 0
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
		dst = append(dst, s.before...)
		if s.marker == decimalMarker {
			dst = appendDecimal(dst, s.values.at(rank), s.width(rank))
		} else {
			dst = appendHex(dst, s.values.at(rank), int(s.marker-hexMarker)+1)
		}
	}
	return append(dst, f.tail...)
}

// width returns how many digits a decimal has, or 0 for as many as it needs.
func (s *slot) width(rank int) int {
	if s.widths.constant() {
		return int(s.widths.base)
	}
	return int(s.widths.at(rank))
}

func (c *template) Numbers() []float64 {
	numbers := c.decoder.floats.take(c.count)
	for i := range numbers {
		numbers[i] = c.number(i)
	}
	return numbers
}

// number works a plain decimal out from its variables, to the bit that parsing it would give.
func (c *template) number(i int) float64 {
	const exactDigits, exactLimit = 15, 1e15 // a float64 holds these whole
	f, rank := c.locate(i)
	sign, text := 1.0, f.text
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if string(text) != "\x00" && string(text) != "\x00.\x00" || f.slots[0].width(rank) != 0 {
		return c.numberOf(c, i)
	}
	scaled, scale := float64(f.slots[0].values.at(rank)), 1.0
	if len(f.slots) == 2 {
		fraction, digits := f.slots[1].values.at(rank), f.slots[1].width(rank)
		if digits == 0 {
			for rest := fraction; digits == 0 || rest > 0; rest /= 10 {
				digits++
			}
		}
		if digits > exactDigits {
			return c.numberOf(c, i)
		}
		scale = math.Pow10(digits)
		scaled = scaled*scale + float64(fraction)
	}
	if scaled >= exactLimit {
		return c.numberOf(c, i)
	}
	return sign * scaled / scale
}

func (c *template) Encoding() string { return "template" }
