package format

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Printable returns s as one line that is safe to show: control characters, escape codes,
// overrides of the writing direction and invalid UTF-8 are spelled out as Go would spell them.
func Printable(s string) string {
	var out []byte
	copied := 0
	for i := 0; i < len(s); {
		if b := s[i]; ' ' <= b && b <= '~' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if harmful(r) || size == 1 { // a lone byte here is a control, or invalid
			quoted := strconv.QuoteToASCII(s[i : i+size])
			out = append(append(out, s[copied:i]...), strings.Trim(quoted, `"`)...)
			copied = i + size
		}
		i += size
	}
	if out == nil {
		return s
	}
	return string(append(out, s[copied:]...))
}

// AppendPrintableJSON appends valid JSON with the same meaning, but safe to show.
// It keeps the newlines between tokens.
func AppendPrintableJSON(dst, json []byte) []byte {
	for _, r := range string(json) {
		switch {
		case r == '\t' || r == '\r': // valid JSON has them only between tokens
			dst = append(dst, ' ')
		case r != '\n' && harmful(r):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// harmful reports whether a terminal would act on r instead of drawing it.
func harmful(r rune) bool {
	switch {
	case r < ' ', 0x7f <= r && r <= 0x9f: // the C0 and C1 controls
		return true
	case r == 0x061c, r == 0x200e, r == 0x200f: // direction marks
		return true
	case 0x2028 <= r && r <= 0x202e, 0x2066 <= r && r <= 0x2069: // line breaks; direction overrides and isolates
		return true
	default:
		return false
	}
}
