package column

import "strconv"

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
	digits uint8
	padded bool // it is decimal, and starts with a needless zero
}

// pieces is a value taken apart. Equal values give equal pieces, so a search for a
// value compares numbers and never spells one out.
type pieces struct {
	template  []byte
	variables []variable
}

// cut takes value apart, and fails when it holds a marker.
func (p *pieces) cut(value []byte) bool {
	p.template, p.variables = p.template[:0], p.variables[:0]
	if len(value) == uuidBytes && p.cutUUID(value) {
		return true
	}
	done := 0
	for i := 0; i < len(value); {
		if b := value[i]; b-'0' > 9 || len(p.variables) >= maxVariables {
			if b < ' ' && isMarker(b) {
				return false
			}
			i++
			continue
		}
		start, end, number := i, i, uint64(0)
		for ; end < len(value) && value[end]-'0' <= 9; end++ {
			number = number*10 + uint64(value[end]-'0')
		}
		digits := end - i
		for start > done && value[start-1]-'a' <= 5 {
			start--
		}
		wordEnd := end
		for wordEnd < len(value) && nibbles[value[wordEnd]] != notHex {
			wordEnd++
		}
		if wordEnd-start >= minHexWord {
			literal := len(p.template)
			p.template = append(p.template, value[done:start]...)
			if n := p.cutHexWord(value[start:], wordEnd-start, digits); n > 0 {
				i, done = start+n, start+n
				continue
			}
			p.template = p.template[:literal]
		}
		p.template = append(append(p.template, value[done:i]...), decimalMarker)
		p.variables = append(p.variables, variable{number, uint8(digits), value[i] == '0' && digits > 1})
		i, done = end, end
	}
	p.template = append(p.template, value[done:]...)
	return true
}

// cutHexWord takes a UUID or a word of hex digits from the front of text, and returns
// its length, or 0 when the word is better taken as a decimal number.
func (p *pieces) cutHexWord(text []byte, length, decimalDigits int) int {
	if len(text) >= uuidBytes && p.cutUUID(text[:uuidBytes]) {
		return uuidBytes
	}
	if decimalDigits == length && length <= maxDecimalDigits {
		return 0
	}
	taken := 0
	for taken < length && len(p.variables) < maxVariables {
		digits := min(length-taken, maxHexDigits)
		p.cutHex(text[taken : taken+digits])
		taken += digits
	}
	return taken
}

func (p *pieces) cutUUID(text []byte) bool {
	if text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	literal, variables := len(p.template), len(p.variables)
	for _, group := range [...][2]int{{0, 8}, {9, 13}, {14, 18}, {19, 23}, {24, 36}} {
		if group[0] > 0 {
			p.template = append(p.template, '-')
		}
		if !p.cutHex(text[group[0]:group[1]]) {
			p.template, p.variables = p.template[:literal], p.variables[:variables]
			return false
		}
	}
	return true
}

func (p *pieces) cutHex(digits []byte) (ok bool) {
	var number uint64
	var seen byte
	for _, b := range digits {
		number = number<<4 | uint64(nibbles[b])
		seen |= nibbles[b]
	}
	p.template = append(p.template, hexMarker+byte(len(digits)-1))
	p.variables = append(p.variables, variable{value: number, digits: uint8(len(digits))})
	return seen != notHex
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

func appendHex(dst []byte, value uint64, digits int) []byte {
	dst = append(dst, hexDigits[:digits]...)
	for i := len(dst) - 1; i >= len(dst)-digits; i-- {
		dst[i] = hexDigits[value&15]
		value >>= 4
	}
	return dst
}

// appendDecimal appends value in exactly that many digits, or with 0 in as many as it needs.
func appendDecimal(dst []byte, value uint64, digits int) []byte {
	if digits == 0 {
		return strconv.AppendUint(dst, value, 10)
	}
	dst = append(dst, "0000000000000000000"[:digits]...)
	for i := len(dst) - 1; i >= len(dst)-digits; i-- {
		dst[i] += byte(value % 10)
		value /= 10
	}
	return dst
}
