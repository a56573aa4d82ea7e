// Package pattern reduces a message to its template, so that messages which one
// line of code wrote fall together.
package pattern

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const (
	variable = "<*>"
	ellipsis = "…"

	maxBytes     = 240 // what follows, like a stack trace, seldom tells messages apart
	maxWordBytes = 80  // a longer word is a key or a blob
	minHexWord   = 8
)

// Append appends a message's pattern: the start of its first line, with <*> in place of
// each number, id, address and list of those. A pattern is its own pattern.
func Append(dst, message []byte) []byte {
	start, afterVariable := len(dst), -1
	message = bytes.TrimRight(message, "\r\n")
	for len(message) > 0 {
		if len(dst)-start >= maxBytes || message[0] == '\n' || message[0] == '\r' {
			return append(dst, ellipsis...)
		}
		length, varies := token(message)
		switch {
		case !varies:
			dst = append(dst, message[:length]...)
		case afterVariable >= 0 && joinsVariables(dst[afterVariable:]):
			dst = dst[:afterVariable]
		default:
			dst = append(dst, variable...)
			afterVariable = len(dst)
		}
		message = message[length:]
	}
	return dst
}

// Constant returns the longest text that every message of a pattern holds.
func Constant(pattern string) (longest string) {
	for part := range strings.SplitSeq(strings.TrimSuffix(pattern, ellipsis), variable) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// token measures the word, or else the one character, that text starts with.
func token(text []byte) (length int, varies bool) {
	hexLetters := 0
word:
	for ; length < len(text); length++ {
		switch c := text[length]; {
		case 'a' <= c && c <= 'f':
			hexLetters++
			varies = varies || hexLetters >= minHexWord
			continue
		case '0' <= c && c <= '9', c == '@' && length > 0:
			varies = true
		case 'a' <= c|0x20 && c|0x20 <= 'z', c == '_', c == '-', c == '.':
		default:
			break word
		}
		hexLetters = 0
	}
	switch {
	case varies || length > maxWordBytes:
		if text[length-1] == '.' { // it ends the sentence
			length--
		}
		return length, true
	case length > 0:
		return length, false
	case bytes.HasPrefix(text, []byte(variable)):
		return len(variable), true
	}
	_, length = utf8.DecodeRune(text)
	return length, false
}

// joinsVariables reports whether two variables with this between them are one: a time, an address or a list.
func joinsVariables(between []byte) bool {
	switch string(between) {
	case ":", "::", "+", ",", ", ":
		return true
	}
	return false
}
