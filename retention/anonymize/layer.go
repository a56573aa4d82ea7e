package anonymize

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	maxLayers = 4 // a key of a wrapped record takes two, and a URL inside a URL two more
	esc       = 0x1b
)

// layer is a text with some escapes undone, which remembers where each of its bytes came from.
// So ann%40example.com is found as an address, and the text around it keeps its spelling.
type layer struct {
	text   []byte
	origin []int32 // one more than text; nil for the original itself
}

func (l layer) originOf(i int) int {
	if l.origin == nil {
		return i
	}
	return int(l.origin[i])
}

func (l layer) toOrigin(edits []edit) {
	for i, e := range edits {
		edits[i].start, edits[i].end = l.originOf(e.start), l.originOf(e.end)
	}
}

// unescape fills l with outer less one level of escapes, and reports whether there were any.
func (l *layer) unescape(outer layer) bool {
	l.text, l.origin = l.text[:0], l.origin[:0]
	for i := 0; i < len(outer.text); {
		var size int
		l.text, size = appendUnescaped(l.text, outer.text[i:])
		for len(l.origin) < len(l.text) {
			l.origin = append(l.origin, int32(outer.originOf(i)))
		}
		i += size
	}
	l.origin = append(l.origin, int32(outer.originOf(len(outer.text))))
	return len(l.text) < len(outer.text)
}

// appendUnescaped appends what the start of text stands for, and returns how many bytes that took.
func appendUnescaped(dst, text []byte) (_ []byte, size int) {
	switch text[0] {
	case '%':
		if b, ok := hexAt(text, 1, 2); ok {
			return append(dst, byte(b)), 3
		}
	case '\\':
		if i := strings.IndexByte(`"\/bfnrt`, at(text, 1)); i >= 0 {
			return append(dst, "\"\\/\b\f\n\r\t"[i]), 2
		}
		if r, ok := unicodeEscapeAt(text, 0); ok {
			low, _ := unicodeEscapeAt(text, 6)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				return utf8.AppendRune(dst, pair), 12
			}
			return utf8.AppendRune(dst, r), 6
		}
	case esc:
		// A colour code ends in a letter, which would otherwise hide the start of the next word.
		end := runEnd(text, 2, func(b byte) bool { return isDigit(b) || b == ';' })
		if at(text, 1) == '[' && at(text, end) == 'm' {
			return append(dst, ' '), end + 1
		}
	}
	return append(dst, text[0]), 1
}

func unicodeEscapeAt(text []byte, i int) (rune, bool) {
	if at(text, i) != '\\' || at(text, i+1) != 'u' {
		return 0, false
	}
	return hexAt(text, i+2, 4)
}

func hexAt(text []byte, i, digits int) (rune, bool) {
	if i+digits > len(text) || runEnd(text[:i+digits], i, isHex) < i+digits {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[i:i+digits]), 16, 16)
	return rune(n), err == nil
}
