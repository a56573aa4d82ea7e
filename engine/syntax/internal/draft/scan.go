package draft

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
)

// IsDigit reports whether b is a decimal digit.
func IsDigit(b byte) bool { return b-'0' <= 9 }

// IsLetter reports whether b is a letter of ASCII.
func IsLetter(b byte) bool { return (b|0x20)-'a' <= 'z'-'a' }

// IsBlank reports whether b is a space or a tab.
func IsBlank(b byte) bool { return b == ' ' || b == '\t' }

// Peek returns the byte at a place, or 0 outside the text.
func Peek(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// Has reports whether text has word at a place.
func Has(text []byte, at int, word string) bool {
	return len(text)-at >= len(word) && string(text[at:at+len(word)]) == word
}

// DigitsEnd returns the end of the digits that begin at a place, if any do.
func DigitsEnd(text []byte, at int) int {
	for at < len(text) && IsDigit(text[at]) {
		at++
	}
	return at
}

// LettersEnd is [DigitsEnd] for letters.
func LettersEnd(text []byte, at int) int {
	for at < len(text) && IsLetter(text[at]) {
		at++
	}
	return at
}

// BlanksEnd is [DigitsEnd] for spaces and tabs.
func BlanksEnd(text []byte, at int) int {
	for at < len(text) && IsBlank(text[at]) {
		at++
	}
	return at
}

// WordEnd returns the place of the next space or tab, or the end of the text.
func WordEnd(text []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		if low := (word - ones*0x21) &^ word & highs; low != 0 { // its lowest bit marks the first space or control byte
			at += bits.TrailingZeros64(low) / 8
			break
		}
	}
	for at < len(text) && !IsBlank(text[at]) {
		at++
	}
	return at
}

// QuoteEnd returns the place of the next double quote that no backslash escapes, or -1.
func QuoteEnd(text []byte, start int) int {
	for at := start; ; at++ {
		distance := bytes.IndexByte(text[at:], '"')
		if distance < 0 {
			return -1
		}
		at += distance
		escapes := at
		for escapes > start && text[escapes-1] == '\\' {
			escapes--
		}
		if (at-escapes)%2 == 0 {
			return at
		}
	}
}

// Quoted adds the inside of a string that has JSON's escapes or Go's.
func (d *Draft) Quoted(name string, key record.Span, start, end int) int32 {
	if !needsGo(d.line[start:end]) {
		return d.Add(name, key, record.String, start, end)
	}
	d.Text(RawLabel, start, end)
	return d.DeriveQuoted(name, key, start, end)
}

// DeriveQuoted is [Draft.Quoted] for a string that lies inside another value.
func (d *Draft) DeriveQuoted(name string, key record.Span, start, end int) int32 {
	raw := d.line[start:end]
	if !needsGo(raw) {
		return d.Derive(name, key, record.String, start, end)
	}
	return d.Spell(name, key, func(dst []byte) []byte {
		dst, _ = appendUnquoted(dst, string(raw))
		return dst
	})
}

// needsGo reports whether raw is valid in Go, and has an escape that JSON lacks, such as \x1b.
func needsGo(raw []byte) bool {
	for rest := raw; ; {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			return false
		}
		_, size := record.Escape(rest[at:])
		if size == 0 {
			_, valid := appendUnquoted(nil, string(raw))
			return valid
		}
		rest = rest[at+size:]
	}
}

func appendUnquoted(dst []byte, raw string) (_ []byte, valid bool) {
	for raw != "" {
		if raw[0] != '\\' {
			dst, raw = append(dst, raw[0]), raw[1:]
			continue
		}
		r, isRune, rest, err := strconv.UnquoteChar(raw, '"')
		if raw = rest; err != nil {
			return dst, false
		} else if isRune {
			dst = utf8.AppendRune(dst, r)
		} else {
			dst = append(dst, byte(r))
		}
	}
	return dst, true
}
