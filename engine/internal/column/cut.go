package column

import (
	"encoding/binary"
	"slices"
)

// A template is a value with a marker in place of each number. JSON strings cannot
// hold these bytes; a plain line that does is stored some other way.
const (
	decimalMarker = 0x00
	hexMarker     = 0x10 // plus the number of digits, less one

	maxVariables     = 32
	maxDecimalDigits = 19 // all of them fit 64 bits
	maxHexDigits     = 16
	minHexWord       = 8 // shorter words of a to f and digits are too often ordinary ones
	uuidBytes        = 36
)

func isMarker(b byte) bool { return b == decimalMarker || b&0xf0 == hexMarker }

// variable is a number that was cut out of a value.
type variable struct {
	value  uint64
	digits uint8 // of a decimal
	padded bool  // it is decimal, and starts with a needless zero
}

// pieces is a value taken apart. Equal values give equal pieces, so a search for a
// value compares numbers and never spells one out.
type pieces struct {
	template  []byte
	variables []variable
	limit     int // of variables, for the value in hand
}

// cut sets the template to value's and appends its variables. It fails when value holds a marker.
func (p *pieces) cut(value []byte) bool {
	p.template, p.limit = slices.Grow(p.template[:0], len(value)), len(p.variables)+maxVariables
	if len(value) == uuidBytes && p.cutUUID(value) {
		return true
	}
	template, n := p.template[:len(value)], 0 // a template is never longer than its value
	for i, done := 0, 0; i < len(value); {
		if b := value[i]; b-'0' > 9 || len(p.variables) >= p.limit {
			if b < ' ' && isMarker(b) {
				return false
			}
			template[n] = b
			i, n = i+1, n+1
			continue
		}
		word := wordAt(value, i)
		digits := min(leadingDigits(word), len(value)-i)
		number, end := parseDecimal(word, digits), i+digits
		if digits == 8 {
			number, end = extendDecimal(number, value, end)
		}
		start, wordEnd := i, end
		for start > done && isHexLetter(value[start-1]) {
			start--
		}
		if end < len(value) && isHexLetter(value[end]) {
			wordEnd = hexEnd(value, end)
		}
		if wordEnd-start >= minHexWord {
			p.template = template[:n-(i-start)]
			if taken := p.cutHexWord(value[start:], wordEnd-start, end-i); taken > 0 {
				i, done, n = start+taken, start+taken, len(p.template)
				continue
			}
		}
		template[n] = decimalMarker
		p.variables = append(p.variables, variable{number, uint8(end - i), value[i] == '0' && end-i > 1})
		i, done, n = end, end, n+1
	}
	p.template = template[:n]
	return true
}

// cutHexWord takes a UUID or a word of hex digits from the front of text, and returns
// its length, or 0 when the word is better taken as a decimal number.
func (p *pieces) cutHexWord(text []byte, length, decimals int) int {
	if len(text) >= uuidBytes && p.cutUUID(text[:uuidBytes]) {
		return uuidBytes
	}
	if decimals == length && length <= maxDecimalDigits {
		return 0
	}
	taken := 0
	for taken < length && len(p.variables) < p.limit {
		digits := min(length-taken, maxHexDigits)
		p.template = append(p.template, hexMarker+byte(digits-1))
		p.variables = append(p.variables, variable{value: parseHex(text[taken : taken+digits])})
		taken += digits
	}
	return taken
}

func (p *pieces) cutUUID(text []byte) bool {
	if text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	four := func(at int) uint64 { return uint64(binary.LittleEndian.Uint32(text[at:])) }
	a, bc, de, e := four(0)|four(4)<<32, four(9)|four(14)<<32, four(19)|four(24)<<32, four(28)|four(32)<<32
	if hexBytes(a)&hexBytes(bc)&hexBytes(de)&hexBytes(e) != highs {
		return false
	}
	a, bc, de, e = hexValue(a), hexValue(bc), hexValue(de), hexValue(e)
	p.template = append(p.template, hexMarker+7, '-', hexMarker+3, '-', hexMarker+3, '-', hexMarker+3, '-', hexMarker+11)
	p.variables = append(p.variables, variable{value: a}, variable{value: bc >> 16}, variable{value: bc & 0xffff},
		variable{value: de >> 16}, variable{value: de&0xffff<<32 | e})
	return true
}
