package query

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// substringTest finds text anywhere in a value, in any letter case. Its stars are text too.
func substringTest(text string) *Test { return runsTest([]string{"", text, ""}) }

// wildcardTest matches a pattern with stars against the whole of a value, or against any part of it.
func wildcardTest(pattern string, whole bool) *Test {
	if !whole {
		pattern = "*" + pattern + "*"
	}
	return runsTest(strings.Split(pattern, "*"))
}

// runsTest takes at least two runs: what a value starts with, what follows in order, and what it ends with.
func runsTest(runs []string) *Test {
	t := &Test{kind: wildcard}
	for i, run := range runs {
		if run == "" && i > 0 && i < len(runs)-1 {
			continue
		}
		run = strings.ToLower(run)
		if t.texts = append(t.texts, run); len(run) > len(t.needle) {
			t.needle = run
		}
	}
	return t
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func (t *Test) matchWildcard(value []byte) bool {
	buffer := buffers.Get().(*[]byte)
	*buffer = AppendLower((*buffer)[:0], value)
	matched := matchRuns(view(*buffer), t.texts)
	buffers.Put(buffer)
	return matched
}

func matchRuns(text string, runs []string) bool {
	last := len(runs) - 1
	text, found := strings.CutPrefix(text, runs[0])
	for i := 1; found && i < last; i++ {
		_, text, found = strings.Cut(text, runs[i])
	}
	return found && strings.HasSuffix(text, runs[last])
}

// AppendLower appends what bytes.ToLower would return. It takes ASCII eight bytes at a time.
func AppendLower(dst, text []byte) []byte {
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
		dst, text = utf8.AppendRune(dst, unicode.ToLower(r)), text[size:]
	}
	return dst
}
