package anonymize

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shardlog/shardlog/engine/record"
)

const (
	maxLayers = 6 // a key of a wrapped record takes two, and a URL inside a URL two more; the rest is spare
	esc       = 0x1b
)

// layer is a text with some escapes undone, which remembers where each of its bytes came from.
// So ann%40example.com is found as an address, and the text around it keeps its spelling.
type layer struct {
	text    []byte
	origin  []int32 // one more than text; nil for the original itself
	scratch []byte
}

func (l *layer) originOf(i int) int {
	if l.origin == nil {
		return i
	}
	return int(l.origin[i])
}

// startsAt reports whether a character of the layer, or its end, is at that place in the original.
func (l *layer) startsAt(origin int) bool {
	_, found := slices.BinarySearch(l.origin, int32(origin))
	return found
}

func (l *layer) toOrigin(edits []edit) {
	for i, e := range edits {
		edits[i].start, edits[i].end = l.originOf(e.start), l.originOf(e.end)
	}
}

// unescape fills l with outer less one level of escapes, and reports whether there were any.
// JSON's escapes come off before the others, as they were put on last.
func (l *layer) unescape(outer *layer) bool {
	return l.decode(outer, `\`) || l.decode(outer, "%\x1b")
}

// decode undoes the escapes that begin with one of the leaders.
func (l *layer) decode(outer *layer, leaders string) bool {
	if !bytes.ContainsAny(outer.text, leaders) {
		return false
	}
	l.text, l.origin = l.text[:0], l.origin[:0]
	for i := 0; i < len(outer.text); {
		size := 1
		if strings.IndexByte(leaders, outer.text[i]) >= 0 {
			size = l.appendUnescaped(outer.text[i:])
		} else {
			l.text = append(l.text, outer.text[i])
		}
		for len(l.origin) < len(l.text) {
			l.origin = append(l.origin, int32(outer.originOf(i)))
		}
		i += size
	}
	l.origin = append(l.origin, int32(outer.originOf(len(outer.text))))
	return len(l.text) < len(outer.text)
}

// appendUnescaped appends what the start of text stands for, and returns how many bytes that took.
func (l *layer) appendUnescaped(text []byte) (size int) {
	meaning, size := text[:1], 1
	switch text[0] {
	case '%':
		if b, err := hex.AppendDecode(l.scratch[:0], text[1:min(3, len(text))]); err == nil && len(b) == 1 {
			l.scratch, meaning, size = b, b, 3
		}
	case '\\':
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
		end := runEnd(text, 2, func(b byte) bool { return isDigit(b) || b == ';' })
		if at(text, 1) == '[' && at(text, end) == 'm' {
			size = end + 1
		}
	}
	l.text = append(l.text, meaning...)
	return size
}
