// Package pattern groups the messages that one line of code wrote.
//
// It works in two steps. [Append] masks one message by itself, which gives its form. Forms can be counted
// exactly, in any order and on any host. [Group] then joins the forms that differ only in words that vary,
// such as the names of users, into patterns. A [Template] tells from a message alone whether it fits one.
package pattern

import (
	"bytes"
	"unicode/utf8"
)

const (
	// Variable stands for a part of a message that varies.
	Variable = "<*>"

	pinOpening = "<*=" // starts a variable that must have one value, as in <*=root>
	ellipsis   = "…"

	maxBytes     = 240 // what follows, like a stack trace, seldom tells messages apart
	maxWordBytes = 80  // a longer word is a key or a blob
	minHexWord   = 8
)

// Append appends a message's form: the start of its first line, with <*> in place of
// each number, id, address and list of those. A form is its own form.
func Append(dst, message []byte) []byte { return mask(dst, message, nil) }

// masked says what one variable of a form stands for.
type masked struct {
	at         int // where the variable starts in the form
	start, end int // its text in the message
}

// mask is Append. It also notes each variable in variables, unless that is nil.
func mask(dst, message []byte, variables *[]masked) []byte {
	start, afterVariable := len(dst), -1
	message = bytes.TrimRight(message, "\r\n")
	for at := 0; at < len(message); {
		if len(dst)-start >= maxBytes || message[at] == '\n' || message[at] == '\r' {
			return append(dst, ellipsis...)
		}
		if length := plainWords(message[at:min(len(message), at+maxBytes-(len(dst)-start))]); length > 0 {
			dst, at = append(dst, message[at:at+length]...), at+length
			continue
		}
		length, varies := token(message[at:])
		switch {
		case !varies:
			dst = append(dst, message[at:at+length]...)
		case afterVariable >= 0 && joinsVariables(dst[afterVariable:]):
			dst = dst[:afterVariable]
			if variables != nil {
				(*variables)[len(*variables)-1].end = at + length
			}
		default:
			if variables != nil {
				*variables = append(*variables, masked{len(dst) - start, at, at + length})
			}
			dst = append(dst, Variable...)
			afterVariable = len(dst)
		}
		at += length
	}
	return dst
}

// plainWords measures the words of letters, each with a space after it, that text starts with. None of them
// varies. Token would say the same, but most of a message is such words, and this loop has no branch to mispredict.
func plainWords(text []byte) int {
	var end, letters, hexLetters int
	for ; end < len(text); end++ {
		c := uint(text[end])
		letter := (c | 0x20) - 'a'
		if letters++; c == ' ' {
			letter, letters = 0, 0
		}
		if hexLetters++; c-'a' > 'f'-'a' {
			hexLetters = 0
		}
		if letter > 'z'-'a' || hexLetters >= minHexWord || letters > maxWordBytes {
			break
		}
	}
	return bytes.LastIndexByte(text[:end], ' ') + 1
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
	case text[0] == '<':
		if length = placeholderLength(text); length > 0 {
			return length, true
		}
	}
	_, length = utf8.DecodeRune(text)
	return length, false
}

// placeholderLength measures the <*> or <*=value> that text starts with, or returns 0.
func placeholderLength(text []byte) int {
	if !bytes.HasPrefix(text, []byte(Variable)) && !bytes.HasPrefix(text, []byte(pinOpening)) {
		return 0
	}
	if end := 1 + bytes.IndexAny(text[1:], "<>\r\n"); text[end] == '>' {
		return end + 1
	}
	return 0
}

// joinsVariables reports whether two variables with this between them are one: a time, an address or a list.
func joinsVariables(between []byte) bool {
	switch string(between) {
	case ":", "::", "+", ",", ", ":
		return true
	}
	return false
}
