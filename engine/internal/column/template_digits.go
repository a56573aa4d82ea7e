package column

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
)

const decimalDigitSet = "0123456789"

func isNotDigit(r rune) bool { return r < '0' || r > '9' }

func longestDigits(text string) string { return longestOf(strings.FieldsFuncSeq(text, isNotDigit)) }

// outline is text with a marker in place of each run of digits, as a form with no hex would have it.
func outline(text string) (marked []byte) {
	for i := range len(text) {
		if isNotDigit(rune(text[i])) {
			marked = append(marked, text[i])
		} else if i == 0 || isNotDigit(rune(text[i-1])) {
			marked = append(marked, decimalMarker)
		}
	}
	return marked
}

// keepHolders unmarks the values of some forms that lack a run of the needle's digits. It searches
// the variables' streams, which is several times cheaper than spelling whole values out.
func (c *template) keepHolders(marks, forms Marks, needle string) {
	// A run with other text on both sides is the whole of a decimal variable.
	digits, enclosed := []byte(longestDigits(needle)), longestDigits(strings.Trim(needle, decimalDigitSet))
	number, err := strconv.ParseUint(enclosed, 10, 64)
	byForm := make([]Marks, len(c.forms))
	for code := range forms.All() {
		if f := &c.forms[code]; f.digitsLieInOneVariable() {
			byForm[code] = c.decoder.NoMarks(f.count)
			byValue := err == nil && f.onlyDecimals()
			for n := range f.slots {
				if byValue {
					for rank := range f.slots[n].values.places(number) {
						byForm[code][rank] = 1
					}
				} else {
					f.slots[n].markHolders(byForm[code], digits)
				}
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
	return !bytes.ContainsAny(f.text, decimalDigitSet+`\`)
}

// onlyDecimals reports that each run of digits in the form's values is one decimal variable.
func (f *form) onlyDecimals() bool {
	return !bytes.ContainsAny(f.text, decimalDigitSet) && !slices.ContainsFunc(f.slots, func(s slot) bool { return s.marker != decimalMarker })
}

func (s *slot) markHolders(holders Marks, digits []byte) {
	if s.marker != decimalMarker {
		s.markHexHolders(holders, digits)
		return
	}
	greatest, padded := slices.Max(s.values.all()), int(slices.Max(s.widths.all()))
	if padded == 0 && greatest < smallNumbers {
		small := s.values.decoder.holders.upTo(greatest, digits)
		for rank, number := range s.values.all() {
			holders[rank] |= small[number]
		}
		return
	}
	widest := max(decimalDigits(greatest), padded)
	if widest < len(digits) {
		return
	}
	const fewPlaces = 4 // at which the digits could stand
	if wanted, err := strconv.ParseUint(string(digits), 10, 64); err == nil && digits[0] != '0' && widest-len(digits) < fewPlaces {
		for rank, number := range s.values.all() {
			for ; number >= wanted; number /= 10 {
				if number%powersOfTen[len(digits)] == wanted {
					holders[rank] = 1
				}
			}
		}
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

// markHexHolders compares bits: a hex digit is four of them, wherever it stands.
func (s *slot) markHexHolders(holders Marks, digits []byte) {
	wanted := parseHex(digits)
	mask := uint64(1)<<(4*len(digits)) - 1
	for range int(s.marker-hexMarker) + 2 - len(digits) {
		for rank, number := range s.values.all() {
			if number&mask == wanted {
				holders[rank] = 1
			}
		}
		wanted, mask = wanted<<4, mask<<4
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
