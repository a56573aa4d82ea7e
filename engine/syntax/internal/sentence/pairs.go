package sentence

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
)

const (
	maxKeyBytes = 64
	maxPairs    = 256

	// shadowedPrefix sets a pair apart from a field of the syntax that has the same name, such as syslog's host.
	shadowedPrefix = "message."
)

// Pairs derives the pairs that lie between start and the end of line. What is in quotes, or part of a URL, is none.
func Pairs(d *draft.Draft, line []byte, start int) Found {
	found := Found{OnlyPairs: true, message: record.NoSlot}
	done := start // where the last pair ended
	for at := start; found.Pairs < maxPairs; {
		equals := nextEquals(line, at)
		if equals < 0 {
			break
		}
		key := keyStart(line, at, equals)
		if at = equals + 1; key == equals || key > start && !isBoundary(line[key-1]) || draft.Peek(line, at) == '=' {
			continue
		}
		var slot int32
		if slot, at = derive(d, line, key, equals); slot != record.NoSlot {
			found.Pairs++
		}
		if name := line[key:equals]; string(name) == "msg" && draft.Peek(line, equals+1) == '"' || string(name) == "message" {
			found.message = slot
		}
		found.OnlyPairs = found.OnlyPairs && draft.BlanksEnd(line, done) == key
		done = at
	}
	found.EndsInPair = found.Pairs > 0 && draft.BlanksEnd(line, done) == len(line)
	found.OnlyPairs = found.OnlyPairs && found.EndsInPair
	return found
}

// nextEquals finds an equals sign that is not between quotes.
func nextEquals(line []byte, at int) int {
	for equals := -1; ; {
		if equals < at {
			distance := bytes.IndexByte(line[at:], '=')
			if distance < 0 {
				return -1
			}
			equals = at + distance
		}
		quote := bytes.IndexByte(line[at:equals], '"')
		if quote < 0 {
			return equals
		}
		if at = draft.QuoteEnd(line, at+quote+1) + 1; at == 0 {
			return equals
		}
	}
}

// keyStart returns where the key before an equals sign begins, or the sign's own place where there is none.
func keyStart(line []byte, least, equals int) int {
	at := equals
	for at > least && equals-at < maxKeyBytes && isInKey(line[at-1]) {
		at--
	}
	if !draft.IsLetter(line[at]) && line[at] != '_' {
		return equals
	}
	return at
}

func isInKey(b byte) bool {
	return draft.IsLetter(b) || draft.IsDigit(b) || b == '_' || b == '.' || b == '-'
}

// isBoundary reports whether a key may follow b.
func isBoundary(b byte) bool {
	switch b {
	case 0, ' ', '\t', ',', ';', '[', '(', '{', '|':
		return true
	}
	return false
}

// derive adds a pair unless its value is missing, and returns where it ends.
func derive(d *draft.Draft, line []byte, keyAt, equals int) (slot int32, end int) {
	name, key, start := "", draft.Span(keyAt, equals), equals+1
	if d.Names(line[keyAt:equals]) {
		name = shadowedPrefix
	}
	switch draft.Peek(line, start) {
	case '"':
		if end = draft.QuoteEnd(line, start+1); end >= 0 {
			return d.DeriveQuoted(name, key, start+1, end), end + 1
		}
	case '\'':
		if length := bytes.IndexByte(line[start+1:], '\''); length >= 0 {
			return d.Derive(name, key, record.Bare, start+1, start+1+length), start + length + len("''")
		}
	}
	if end = valueEnd(line, start); end == start {
		return record.NoSlot, end
	}
	last := end
	if b := line[end-1]; end-start > 1 && (b == ':' || b == '.' && end == len(line)) { // the sentence's own punctuation
		last--
	}
	// Mail servers put users and addresses between angle brackets.
	if value := line[start:last]; value[0] == '<' && line[last-1] == '>' && (string(line[keyAt:equals]) == "user" && string(value) != "<nil>" || bytes.IndexByte(value, '@') > 0) {
		start, last = start+1, last-1
	}
	return d.Derive(name, key, record.Bare, start, last), end
}

// valueEnd stops at a space, at a bracket that the value did not open, and at a comma that leads on to more.
func valueEnd(line []byte, at int) int {
	for depth := 0; at < len(line); at++ {
		switch line[at] {
		case ' ', '\t':
			return at
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth < 0 {
				return at
			}
		case ',', ';', '|':
			next := at + 1
			for next < len(line) && next-at < maxKeyBytes && isInKey(line[next]) {
				next++
			}
			if b := draft.Peek(line, next); depth == 0 && (b == '=' || next == at+1 && b <= ' ') {
				return at
			}
		}
	}
	return at
}
