package object

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
)

// The functions here find the end of a value whose kind a known shape predicts. They accept nothing
// that the JSON library would refuse, and return noValue for the rest, which the library then judges.
const noValue = -1

const ones, highs = 0x0101010101010101, 0x8080808080808080

// specials sets the high bit of a word's first quote, backslash or control byte, and of no ASCII
// byte before it. A subtraction borrows in the first byte that is below its operand. Flipping
// bit 1 moves the quote to just above the control bytes, so that one test finds both.
func specials(word uint64) uint64 {
	return ((word ^ ones*2) - ones*0x21) | ((word ^ ones*'\\') - ones)
}

// plainEnd returns the place of the first quote, backslash or control byte, or the end of the line.
func plainEnd(line []byte, at int) int {
	for ; at+8 <= len(line); at += 8 {
		word := binary.LittleEndian.Uint64(line[at : at+8])
		if found := specials(word) &^ word & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(line) && line[at] >= ' ' && line[at] != '"' && line[at] != '\\' {
		at++
	}
	return at
}

// asciiEnd is plainEnd, but also stops at a byte beyond ASCII.
func asciiEnd(line []byte, at int) int {
	for ; at+8 <= len(line); at += 8 {
		word := binary.LittleEndian.Uint64(line[at : at+8])
		if found := (specials(word) | word) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(line) && line[at]-' ' < utf8.RuneSelf-' ' && line[at] != '"' && line[at] != '\\' {
		at++
	}
	return at
}

func stringEnd(line []byte, at int) int {
	for {
		if at = plainEnd(line, at); at == len(line) || line[at] < ' ' {
			return noValue
		}
		if line[at] == '"' {
			return at
		}
		_, size := record.Escape(line[at:])
		if size == 0 {
			return noValue
		}
		at += size
	}
}

// wrappedEnd reads a string within a string, where each escape is itself escaped.
func wrappedEnd(line []byte, at int) int {
	for {
		if at = plainEnd(line, at); at == len(line) || line[at] != '\\' {
			return noValue
		}
		r, size := record.Escape(line[at:])
		switch {
		case r < ' ':
			return noValue
		case r == '"':
			return at
		case r == '\\':
			if size != 2 {
				return noValue
			}
			if size = innerEscapeSize(line[at+1:]); size == 0 {
				return noValue
			}
			at++
		}
		at += size
	}
}

// innerEscapeSize measures an escape of the inner string, from the second of its two backslashes.
func innerEscapeSize(raw []byte) int {
	if len(raw) > 1 && raw[1] == '\\' { // the letter is escaped in its turn
		if r, size := record.Escape(raw[1:]); r == '"' || r == '\\' || r == '/' {
			return 1 + size
		}
		return 0
	}
	r, size := record.Escape(raw)
	if r == '"' && size == 2 {
		return 0 // a bare quote ends the outer string
	}
	return min(size, codeUnitSize)
}

func literalEnd(line []byte, at int) int {
	switch line[at] {
	case 't':
		return wordEnd(line, at, "true")
	case 'f':
		return wordEnd(line, at, "false")
	case 'n':
		return wordEnd(line, at, "null")
	case '-':
		at++
	}
	end := digitsEnd(line, at)
	if end == noValue || line[at] == '0' && end > at+1 {
		return noValue
	}
	if end < len(line) && line[end] == '.' {
		if end = digitsEnd(line, end+1); end == noValue {
			return noValue
		}
	}
	if end+1 < len(line) && line[end]|0x20 == 'e' {
		if end++; line[end] == '+' || line[end] == '-' {
			end++
		}
		return digitsEnd(line, end)
	}
	return end
}

func wordEnd(line []byte, at int, word string) int {
	if !hasAt(line, at, word) {
		return noValue
	}
	return at + len(word)
}

// digitsEnd wants at least one digit.
func digitsEnd(line []byte, start int) int {
	at := start
	for at < len(line) && isDigit(line[at]) {
		at++
	}
	if at == start {
		return noValue
	}
	return at
}

func hasAt(line []byte, at int, text string) bool {
	return len(line)-at >= len(text) && string(line[at:at+len(text)]) == text
}

const codeUnitSize = len(`\u0000`)

func isDigit(b byte) bool { return b-'0' <= 9 }
