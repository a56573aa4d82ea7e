package column

import (
	"encoding/binary"
	"math/bits"
)

// An export spells ten numbers a line, so these work on eight digits at once, at a third of
// strconv's cost. They may overwrite up to seven bytes of dst's spare capacity.

func appendHex(dst []byte, value uint64, digits int) []byte {
	value <<= 64 - 4*digits
	end := len(dst) + digits
	dst = binary.BigEndian.AppendUint64(dst, spellHex(value>>32))
	if digits > 8 {
		dst = binary.BigEndian.AppendUint64(dst, spellHex(value&0xffffffff))
	}
	return dst[:end]
}

// spellHex turns the eight nibbles of a 32-bit number into eight digits at once.
func spellHex(n uint64) uint64 {
	n = (n | n<<16) & 0x0000ffff0000ffff
	n = (n | n<<8) & 0x00ff00ff00ff00ff
	n = (n | n<<4) & 0x0f0f0f0f0f0f0f0f
	letters := (n + ones*6) >> 4 & ones
	return n + ones*'0' + letters*('a'-'0'-10)
}

// appendDecimal appends value in exactly that many digits, or with 0 in as many as it needs.
func appendDecimal(dst []byte, value uint64, digits int) []byte {
	if digits == 0 {
		digits = decimalDigits(value)
	}
	if digits > 8 {
		dst, value, digits = appendDecimal(dst, value/1e8, digits-8), value%1e8, 8
	}
	// Halve the number into fours, twos and single digits, each in a lane of its own.
	fours := value/1e4 | value%1e4<<32
	high := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := high | (fours-high*100)<<16
	high = twos * 103 >> 10 & 0x000f000f000f000f
	spelled := (high | (twos-high*10)<<8) + ones*'0'
	return binary.LittleEndian.AppendUint64(dst, spelled>>(8*(8-digits)&63))[:len(dst)+digits]
}

func decimalDigits(value uint64) int {
	digits := bits.Len64(value) * 1233 >> 12 // the logarithm of 2, in 4096ths
	if value >= powersOfTen[digits] {
		digits++
	}
	return max(digits, 1)
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}
