package freetext

import (
	"bytes"
	"iter"
	"strings"
)

// PairSpans yields where the key and the value of each key=value pair in a text start and end.
// The value is without its quotes.
func PairSpans(text []byte) iter.Seq2[[2]int, [2]int] {
	return func(yield func(key, value [2]int) bool) {
		for done := 0; ; {
			sign := bytes.IndexByte(text[done:], '=')
			if sign < 0 {
				return
			}
			sign += done
			key := done + RunStart(text[done:], sign-done, func(b byte) bool { return IsAlnum(b) || b == '_' || b == '-' || b == '.' })
			start := sign + 1
			end := RunEnd(text, start, func(b byte) bool { return b > ' ' && strings.IndexByte(`&,;"')]}?`, b) < 0 })
			if quote := At(text, start); quote == '"' || quote == '\'' {
				start++
				end = RunEnd(text, start, func(b byte) bool { return b != quote })
			}
			if !yield([2]int{key, sign}, [2]int{start, end}) {
				return
			}
			// A quoted value may hold pairs of its own.
			if done = end; start > sign+1 {
				done = start
			}
		}
	}
}

// Pairs yields the key and the value of each key=value pair in a text.
func Pairs(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		for key, value := range PairSpans(text) {
			if !yield(text[key[0]:key[1]], text[value[0]:value[1]]) {
				return
			}
		}
	}
}
