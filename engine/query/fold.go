package query

import (
	"encoding/binary"
	"slices"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
)

func fold(text string) string { return string(AppendFolded(nil, []byte(text))) }

// AppendFolded appends text with its letter case folded as Unicode does it, so that STRASSE and
// Straße, or ΟΔΟΣ and οδος, become the same. It takes ASCII eight bytes at a time.
func AppendFolded(dst, text []byte) []byte {
	const (
		ones = 0x0101010101010101
		tops = 0x80 * ones
	)
	dst = slices.Grow(dst, len(text))
	for len(text) > 0 {
		if len(text) >= 8 {
			if w := binary.LittleEndian.Uint64(text); w&tops == 0 {
				// A byte's top bit comes on in the first sum from 'A' up, and in the second past 'Z'.
				upper := (w + (0x80-'A')*ones) &^ (w + (0x7f-'Z')*ones) & tops
				dst, text = binary.LittleEndian.AppendUint64(dst, w|upper>>2), text[8:]
				continue
			}
		}
		if c := text[0]; c < utf8.RuneSelf {
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			dst, text = append(dst, c), text[1:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		dst, text = appendFoldedRune(dst, r), text[size:]
	}
	return dst
}

func appendFoldedRune(dst []byte, r rune) []byte {
	r = unicode.ToLower(r) // which also makes a plain i of the Turkish İ, as people who search expect
	if folded, differs := foldsBeyondLower()[r]; differs {
		return append(dst, folded...)
	}
	return utf8.AppendRune(dst, r)
}

// foldsBeyondLower holds the lower-case letters that fold to something else. It leaves out the few
// that would fold to an ASCII letter and an accent: a column's summary would not know of that letter.
var foldsBeyondLower = sync.OnceValue(func() map[rune]string {
	folds, folder := map[rune]string{}, cases.Fold()
	add := func(r rune) {
		folded, ascii := []rune(folder.String(string(r))), 0
		for i, part := range folded {
			if folded[i] = unicode.ToLower(part); part < utf8.RuneSelf {
				ascii++
			}
		}
		if string(folded) != string(r) && (ascii == 0 || ascii == len(folded)) {
			folds[r] = string(folded)
		}
	}
	for _, letters := range unicode.Lower.R16 {
		for r := rune(letters.Lo); r <= rune(letters.Hi); r += rune(letters.Stride) {
			add(r)
		}
	}
	add('\u0345') // the iota under a Greek vowel is a mark, and yet has a case
	return folds
})
