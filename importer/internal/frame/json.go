package frame

import "bytes"

// stringEnd returns the place after the JSON string that starts at a quote, or -1 if it has no end.
func stringEnd(text []byte, at int) int {
	for at++; ; at++ {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return -1
		}
		if at += n; !isEscaped(text, at) {
			return at + 1
		}
	}
}

// isEscaped reports an odd number of backslashes before a place.
func isEscaped(text []byte, at int) (escaped bool) {
	for ; at > 0 && text[at-1] == '\\'; at-- {
		escaped = !escaped
	}
	return escaped
}

// valueEnd returns the place after a value in text that is known to be valid.
func valueEnd(text []byte, at int) int {
	for depth := 0; ; {
		switch c := text[at]; {
		case c == '"':
			at = stringEnd(text, at)
		case c == '{' || c == '[':
			at, depth = at+1, depth+1
		case c == '}' || c == ']':
			at, depth = at+1, depth-1
		case depth == 0:
			return at + bytes.IndexAny(text[at:], ",]} \t\r\n")
		default:
			at++
		}
		if depth == 0 {
			return at
		}
	}
}

// pastSeparators returns the next place in valid text that holds a value, a key or a closing bracket.
func pastSeparators(text []byte, at int) int {
	for isSpace(text[at]) || text[at] == ',' || text[at] == ':' {
		at++
	}
	return at
}

// appendCompact appends a value without its white space, and without commas that nothing follows.
func appendCompact(dst, value []byte) []byte {
	kept := 0 // value[kept:at] has yet to be appended
	for at := 0; at < len(value); {
		switch c := value[at]; {
		case c == '"':
			at = stringEnd(value, at)
		case isSpace(c), c == ',' && closes(value[at+1:]):
			dst = append(dst, value[kept:at]...)
			for at++; at < len(value) && isSpace(value[at]); {
				at++
			}
			kept = at
		default:
			at++
		}
	}
	return append(dst, value[kept:]...)
}

func closes(text []byte) bool {
	for _, c := range text {
		if !isSpace(c) {
			return c == '}' || c == ']'
		}
	}
	return false
}
