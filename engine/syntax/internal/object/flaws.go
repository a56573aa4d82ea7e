package object

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
)

// Some loggers write what is almost JSON: Python has NaN and Infinity, and nginx and hand-made
// formats leave \x16 or a tab in a string, or a comma after the last member. Such a line still has
// fields, and a user to be erased by.

// NonFinite reports whether a Literal is NaN, Infinity or -Infinity.
func NonFinite(literal []byte) bool { return nonFiniteEnd(literal, 0) == len(literal) }

func nonFiniteEnd(line []byte, at int) int {
	return max(wordEnd(line, at, "NaN"), wordEnd(line, at, "Infinity"), wordEnd(line, at, "-Infinity"))
}

// maskFlaws returns a copy of text with its flaws covered, so that the JSON
// library can read it and finds each value in its place. It returns nil if it changed nothing.
// Format 1 knew of no stray comma but the last.
func maskFlaws(text []byte, format1 bool) (masked []byte, strayComma bool) {
	cover := func(start, end int, with string) {
		if masked == nil {
			masked = bytes.Clone(text)
		}
		copy(masked[start:end], with)
	}
	for at, last := 0, byte(0); at < len(text); at++ {
		if text[at] == '"' {
			flawed := false
			for at = plainEnd(text, at+1); at < len(text) && text[at] != '"'; {
				_, size := record.Escape(text[at:])
				if text[at] != '\\' || size == 0 {
					cover(at, at+1, "?")
					flawed, size = true, 1
				}
				at = plainEnd(text, at+size)
			}
			if at == len(text) || flawed && follows(text[at+1:], ":") { // a key becomes part of the shape
				return nil, false
			}
		} else if end := nonFiniteEnd(text, at); end != noValue && (last == ':' || last == ',' || last == '[') && follows(text[end:], ",]}") {
			cover(at, end, "111111111")
			at = end - 1
		} else if text[at] == ',' && !format1 && follows(text[at+1:], "]}") {
			cover(at, at+1, " ")
			strayComma = true
		}
		if text[at] > ' ' {
			last = text[at]
		}
	}
	if at := finalComma(text); at >= 0 {
		cover(at, at+1, " ")
		strayComma = true
	}
	return masked, strayComma
}

// DropStrayCommas removes, in place, each comma that only a closing bracket follows.
func DropStrayCommas(text []byte) []byte {
	kept, inString := text[:0], false
	for at := 0; at < len(text); at++ {
		switch b := text[at]; {
		case b == '"':
			inString = !inString
		case b == '\\' && at+1 < len(text):
			kept, at = append(kept, b), at+1
		case b == ',' && !inString && follows(text[at+1:], "]}"):
			continue
		}
		kept = append(kept, text[at])
	}
	return kept
}

// finalComma returns the place of a comma that only the object's closing brace follows, or -1.
func finalComma(object []byte) int {
	members, closed := bytes.CutSuffix(bytes.TrimRight(object, space), []byte("}"))
	if members = bytes.TrimRight(members, space); closed && bytes.HasSuffix(members, []byte(",")) {
		return len(members) - 1
	}
	return -1
}

// follows reports whether the first byte of text that is no space is one of marks.
func follows(text []byte, marks string) bool {
	text = bytes.TrimLeft(text, space)
	return bytes.ContainsAny(text[:min(len(text), 1)], marks)
}

// hasNonFinite looks outside the wrapper, since inside it such a number is part of a valid string.
func (l *leaf) hasNonFinite(r *record.Record) bool {
	for i, slot := range r.Shape.Slots[:r.Shape.Inline()] {
		if slot.Kind == record.Literal && !l.wraps(i) && NonFinite(r.Raw(i)) {
			return true
		}
	}
	return false
}
