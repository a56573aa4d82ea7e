package frame

import (
	"errors"
	"io"
	"strings"

	"github.com/shardlog/shardlog/engine/syntax"
)

var errBroken = errors.New("not JSON")

// flawedObject measures an object at pos+from that is JSON but for the flaws that programs and people
// leave in it: a comma before a closing bracket, NaN, or an escape such as \x16. It stops at the first
// token that cannot stand where it does, so that a stray brace does not hold up the lines after it.
func (f *Framer) flawedObject(from, limit int) (length int, err error) {
	var open []byte // the brackets
	expected := "{" // the kinds of token that may come next; w is a word, and k a key
	const value = `{["w`
	for at := from; ; {
		if at-from > limit {
			return at - from, errPastLimit
		}
		if !f.have(at + 1) {
			return at - from, io.ErrUnexpectedEOF
		}
		kind := f.buf[f.pos+at]
		switch {
		case isSpace(kind):
			at++
			continue
		case kind == '"' && expected[0] == 'k':
			kind = 'k'
		case isWordByte(kind):
			kind = 'w'
		}
		if strings.IndexByte(expected, kind) < 0 || len(open) > syntax.MaxDepth {
			return at - from, errBroken
		}
		end, err := f.tokenEnd(at, from+limit)
		if err != nil {
			return end - from, err
		}
		at = end
		switch kind {
		case '{', '[':
			open = append(open, kind)
		case '}', ']':
			if open = open[:len(open)-1]; len(open) == 0 {
				return at - from, nil
			}
		}
		inObject, startsItem := open[len(open)-1] == '{', kind == '{' || kind == '[' || kind == ','
		switch {
		case kind == 'k':
			expected = ":"
		case kind == ':':
			expected = value
		case startsItem && inObject:
			expected = "k}"
		case startsItem:
			expected = value + "]"
		case inObject:
			expected = ",}"
		default:
			expected = ",]"
		}
	}
}

func isWordByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '-' || c == '+' || c == '.' }

// tokenEnd returns the end of the string, word or mark at pos+at.
func (f *Framer) tokenEnd(at, limit int) (int, error) {
	first := f.buf[f.pos+at]
	if first != '"' && !isWordByte(first) {
		return at + 1, nil
	}
	escaped := false
	for at++; at <= limit && f.have(at+1); at++ {
		switch c := f.buf[f.pos+at]; {
		case first != '"' && !isWordByte(c):
			return at, nil
		case c == '\n' || c == 0:
			return at, errBroken
		case c == '"' && !escaped:
			return at + 1, nil
		default:
			escaped = c == '\\' && !escaped
		}
	}
	if at > limit {
		return at, errPastLimit
	}
	return at, io.ErrUnexpectedEOF
}
