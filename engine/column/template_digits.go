package column

import (
	"bytes"
	"slices"
	"strings"
)

func longestDigits(text string) string {
	return longestOf(strings.FieldsFuncSeq(text, func(r rune) bool { return r < '0' || r > '9' }))
}

// keepHolders unmarks the values of some forms that lack a run of digits. It searches the
// variables' streams, which is several times cheaper than spelling whole values out.
func (c *template) keepHolders(marks, forms Marks, digits []byte) {
	byForm := make([]Marks, len(c.forms))
	for code := range forms.All() {
		if f := &c.forms[code]; f.digitsLieInOneVariable() {
			byForm[code] = c.decoder.NoMarks(f.count)
			for n := range f.slots {
				f.slots[n].markHolders(byForm[code], digits)
			}
		}
	}
	seen := c.decoder.indexes.zeros(len(c.forms))
	for i, code := range c.codes.all()[:len(marks)] {
		if holders := byForm[code]; holders != nil {
			marks[i] &= holders[seen[code]]
			seen[code]++
		}
	}
}

func (f *form) digitsLieInOneVariable() bool {
	for n := 1; n < len(f.slots); n++ {
		if len(f.slots[n].before) == 0 {
			return false
		}
	}
	return !bytes.ContainsAny(f.text, `0123456789\`)
}

func (s *slot) markHolders(holders Marks, digits []byte) {
	widest := int(s.marker-hexMarker) + 1
	if s.marker == decimalMarker {
		greatest, padded := slices.Max(s.values.all()), int(slices.Max(s.widths.all()))
		if widest = max(decimalDigits(greatest), padded); padded == 0 && greatest < smallNumbers {
			small := s.values.decoder.holders.upTo(greatest, digits)
			for rank, number := range s.values.all() {
				holders[rank] |= small[number]
			}
			return
		}
	}
	if widest < len(digits) {
		return
	}
	// Each number gets a cell of one size, so a place in the text says whose it is.
	cell := widest + 1
	text := s.values.decoder.bytes.take(len(holders)*cell + 16)
	for rank, number := range s.values.all() {
		spelled := s.append(text[rank*cell:][:0], number, rank)
		for at := len(spelled); at < cell; at++ {
			text[rank*cell+at] = ' '
		}
	}
	text = text[:len(holders)*cell]
	for from := 0; ; {
		at := bytes.Index(text[from:], digits)
		if at < 0 {
			return
		}
		holders[(from+at)/cell], from = 1, from+at+len(digits)
	}
}

// smallHolders remembers which small numbers hold a run of digits, from block to block.
type smallHolders struct {
	digits string
	marks  Marks
}

const smallNumbers = 1 << 16

func (h *smallHolders) upTo(greatest uint64, digits []byte) Marks {
	if h.digits != string(digits) {
		h.digits, h.marks = string(digits), h.marks[:0]
	}
	var text []byte
	for number := uint64(len(h.marks)); number <= greatest; number++ {
		text, h.marks = appendDecimal(text[:0], number, 0), append(h.marks, 0)
		if bytes.Contains(text, digits) {
			h.marks[number] = 1
		}
	}
	return h.marks
}
