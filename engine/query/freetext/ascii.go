// Package freetext reads the text inside a log's values: it undoes escapes, and tells an id
// from a number that only looks like it. Finding mentions and anonymising share it, and so agree.
package freetext

import "bytes"

// CaseBit is set in the lower case of an ASCII letter.
const CaseBit = 0x20

// IsDigit reports a decimal digit.
func IsDigit(b byte) bool { return b-'0' < 10 }

// IsLetter reports an ASCII letter.
func IsLetter(b byte) bool { return b|CaseBit-'a' < 26 }

// IsAlnum reports an ASCII letter or a digit.
func IsAlnum(b byte) bool { return IsDigit(b) || IsLetter(b) }

// IsHex reports a hexadecimal digit.
func IsHex(b byte) bool { return IsDigit(b) || b|CaseBit-'a' < 6 }

// At returns a byte of text, or 0 beyond its ends.
func At(text []byte, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// RunEnd returns where the run of bytes that pass ends, going forward from i.
func RunEnd(text []byte, i int, pass func(byte) bool) int {
	for i < len(text) && pass(text[i]) {
		i++
	}
	return i
}

// RunStart is the same going back.
func RunStart(text []byte, i int, pass func(byte) bool) int {
	for i > 0 && pass(text[i-1]) {
		i--
	}
	return i
}

// IsAmong reports whether a word is one of the choices, in any letter case.
func IsAmong(word []byte, choices ...string) bool {
	for _, choice := range choices {
		if len(choice) == len(word) && bytes.EqualFold(word, []byte(choice)) {
			return true
		}
	}
	return false
}
