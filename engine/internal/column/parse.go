package column

import (
	"encoding/binary"
	"math/bits"
)

// An import reads ten numbers a line, so these work on eight digits at once. A loop would
// also mispredict where each number ends. A word's lowest byte is its first.

const hexDigits = "0123456789abcdef"

func isHexLetter(b byte) bool { return b-'a' <= 'f'-'a' }

// wordAt returns eight bytes of text from a place on. Those past its end are arbitrary, as in wordsAt.
func wordAt(text []byte, at int) uint64 {
	if at+8 > cap(text) {
		var padded [8]byte
		copy(padded[:], text[at:])
		return binary.LittleEndian.Uint64(padded[:])
	}
	return binary.LittleEndian.Uint64(text[at : at+8])
}

// within sets the high bit of each byte of word that lies between two characters of ASCII.
func within(word, least, most uint64) uint64 {
	low := word &^ highs
	return (low + ones*(0x80-least)) &^ (low + ones*(0x7f-most)) &^ word & highs
}

// hexBytes sets the high bit of each byte of word that is a lower-case hex digit.
func hexBytes(word uint64) uint64 { return within(word, '0', '9') | within(word, 'a', 'f') }

// hexEnd returns the end of the hex digits that begin at a place, if any do.
func hexEnd(text []byte, at int) int {
	for ; at < len(text); at += 8 {
		if others := ^hexBytes(wordAt(text, at)) & highs; others != 0 {
			return min(at+bits.TrailingZeros64(others)/8, len(text))
		}
	}
	return len(text)
}

// hexValue reads a word of eight hex digits.
func hexValue(word uint64) uint64 {
	n := word&(ones*0x0f) + word>>6&ones*9
	n = (n<<4 | n>>8) & 0x00ff00ff00ff00ff
	n = (n<<8 | n>>16) & 0x0000ffff0000ffff
	return (n<<16 | n>>32) & 0xffffffff
}

// parseHex reads hex digits. Only the last 16 count.
func parseHex(digits []byte) (number uint64) {
	for at := 0; at < len(digits); at += 8 {
		n := uint(min(len(digits)-at, 8))
		number = number<<(4*n&63) | hexValue(wordAt(digits, at)<<((64-8*n)&63))
	}
	return number
}

// leadingDigits counts the decimal digits that a word starts with.
func leadingDigits(word uint64) int {
	word ^= ones * '0'
	return bits.TrailingZeros64((word+ones*(0x80-10)|word)&highs) / 8 // a carry affects only later bytes
}

// parseDecimal reads the first digits of a word, at least one.
func parseDecimal(word uint64, digits int) uint64 {
	word = word & (ones * 0x0f) << ((64 - 8*digits) & 63)
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return (word*10000 + word>>32) & 0xffffffff
}

// extendDecimal adds to a number the digits that follow it at a place, and returns their end.
func extendDecimal(number uint64, text []byte, at int) (_ uint64, end int) {
	for digits := 8; digits == 8 && at < len(text); at += digits {
		word := wordAt(text, at)
		if digits = min(leadingDigits(word), len(text)-at); digits > 0 {
			number = number*powersOfTen[digits] + parseDecimal(word, digits)
		}
	}
	return number, at
}
