package column

import (
	"math/bits"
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
		number, end := leadingDecimal(value[i:])
		end += i
		start, wordEnd := i, end
		for start > done && value[start-1]-'a' <= 5 {
			start--
		}
		for wordEnd < len(value) && nibbles[value[wordEnd]] != notHex {
			wordEnd++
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

// leadingDecimal reads the digits that text starts with. It takes the first eight at once,
// since a loop would mispredict where each number ends.
func leadingDecimal(text []byte) (number uint64, digits int) {
	word, _ := wordsAt(text)
	word ^= ones * '0'
	digits = min(bits.TrailingZeros64((word&^highs+ones*(0x80-10)|word)&highs)/8, len(text))
	word <<= (64 - 8*digits) & 63
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	number = (word*10000 + word>>32) & 0xffffffff
	for ; digits >= 8 && digits < len(text) && text[digits]-'0' <= 9; digits++ {
		number = number*10 + uint64(text[digits]-'0')
	}
	return number, digits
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
		number, _ := parseHex(text[taken : taken+digits])
		p.template = append(p.template, hexMarker+byte(digits-1))
		p.variables = append(p.variables, variable{value: number})
		taken += digits
	}
	return taken
}

func (p *pieces) cutUUID(text []byte) bool {
	if text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	a, aSeen := parseHex(text[:8])
	b, bSeen := parseHex(text[9:13])
	c, cSeen := parseHex(text[14:18])
	d, dSeen := parseHex(text[19:23])
	e, eSeen := parseHex(text[24:uuidBytes])
	if aSeen|bSeen|cSeen|dSeen|eSeen == notHex {
		return false
	}
	p.template = append(p.template, hexMarker+7, '-', hexMarker+3, '-', hexMarker+3, '-', hexMarker+3, '-', hexMarker+11)
	p.variables = append(p.variables, variable{value: a}, variable{value: b}, variable{value: c}, variable{value: d}, variable{value: e})
	return true
}

// parseHex returns notHex as seen when some byte is no lower-case hex digit.
func parseHex(digits []byte) (number uint64, seen byte) {
	for _, b := range digits {
		number, seen = number<<4|uint64(nibbles[b]), seen|nibbles[b]
	}
	return number, seen
}

const (
	hexDigits = "0123456789abcdef"
	notHex    = 0xff
)

var nibbles = func() (table [256]byte) {
	fill(table[:], notHex)
	for value, digit := range []byte(hexDigits) {
		table[digit] = byte(value)
	}
	return table
}()
