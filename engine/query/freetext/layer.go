package freetext

import (
	"bytes"
	"encoding/hex"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
)

const (
	// MaxLayers is how deep escapes are worth undoing: a key of a wrapped record takes two,
	// and a URL inside a URL two more; the rest is spare.
	MaxLayers = 6
	// Leaders are the bytes that start an escape: JSON's, a URL's, HTML's, or a colour code.
	Leaders = "\\%&\x1b"

	esc           = 0x1b
	longestEntity = 12
)

// Layer is a text with some escapes undone, which remembers where each of its bytes came from.
// So ann%40example.com is found as an address, and the text around it keeps its spelling.
type Layer struct {
	Text    []byte
	origin  []int32 // one more than Text; nil for the original itself
	scratch []byte
}

// Origin returns the place in the original of a place in the layer.
func (l *Layer) Origin(i int) int {
	if l.origin == nil {
		return i
	}
	return int(l.origin[i])
}

// StartsAt reports whether a character of the layer, or its end, is at that place in the original.
func (l *Layer) StartsAt(origin int) bool {
	_, found := slices.BinarySearch(l.origin, int32(origin))
	return found
}

// Unescape fills l with outer less one level of escapes, and reports whether there were any.
// JSON's escapes come off before the others, as they were put on last.
func (l *Layer) Unescape(outer *Layer) bool {
	return l.UnescapeJSON(outer) || l.decode(outer, "%&\x1b")
}

// UnescapeJSON is Unescape for the escapes that start with a backslash.
func (l *Layer) UnescapeJSON(outer *Layer) bool { return l.decode(outer, `\`) }

// HasLeader reports whether text may hold an escape.
func HasLeader(text []byte) bool {
	for i := range len(Leaders) {
		if bytes.IndexByte(text, Leaders[i]) >= 0 {
			return true
		}
	}
	return false
}

// decode undoes the escapes that begin with one of the leaders.
func (l *Layer) decode(outer *Layer, leaders string) bool {
	if !bytes.ContainsAny(outer.Text, leaders) {
		return false
	}
	l.Text, l.origin = l.Text[:0], l.origin[:0]
	for i := 0; i < len(outer.Text); {
		size := 1
		if strings.IndexByte(leaders, outer.Text[i]) >= 0 {
			size = l.appendUnescaped(outer.Text[i:])
		} else {
			l.Text = append(l.Text, outer.Text[i])
		}
		for len(l.origin) < len(l.Text) {
			l.origin = append(l.origin, int32(outer.Origin(i)))
		}
		i += size
	}
	l.origin = append(l.origin, int32(outer.Origin(len(outer.Text))))
	return len(l.Text) < len(outer.Text)
}

// appendUnescaped appends what the start of text stands for, and returns how many bytes that took.
func (l *Layer) appendUnescaped(text []byte) (size int) {
	meaning, size := text[:1], 1
	switch text[0] {
	case '%':
		if b, err := hex.AppendDecode(l.scratch[:0], text[1:min(3, len(text))]); err == nil && len(b) == 1 {
			l.scratch, meaning, size = b, b, 3
		}
	case '&':
		if end := RunEnd(text[:min(len(text), longestEntity)], 2, IsAlnum); At(text, end) == ';' {
			if decoded := html.UnescapeString(string(text[:end+1])); utf8.RuneCountInString(decoded) == 1 {
				meaning, size = []byte(decoded), end+1
			}
		}
	case '\\':
		// Web servers and Python write a byte as \x40.
		if At(text, 1) == 'x' && IsHex(At(text, 2)) && IsHex(At(text, 3)) {
			l.scratch, _ = hex.AppendDecode(l.scratch[:0], text[2:4])
			meaning, size = l.scratch, 4
			break
		}
		// The longest spelling that decodes to one character: a surrogate pair, a code, or a letter.
		for _, n := range [...]int{12, 6, 2} {
			if n > len(text) || n > 2 && text[1] != 'u' {
				continue
			}
			if decoded := record.String.Decode(&l.scratch, text[:n]); utf8.RuneCount(decoded) == 1 {
				meaning, size = decoded, n
				break
			}
		}
	case esc:
		// A colour code ends in a letter, which would otherwise hide the start of the next word.
		end := RunEnd(text, 2, func(b byte) bool { return IsDigit(b) || b == ';' })
		if At(text, 1) == '[' && At(text, end) == 'm' {
			size = end + 1
		}
	}
	l.Text = append(l.Text, meaning...)
	return size
}
