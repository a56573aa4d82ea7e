// Package envelope finds what others have put around a program's line: a container's prefix, and colours.
package envelope

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/syntax/internal/cri"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
)

const maxNameBytes = 200

// End returns the length of the prefix that a container runtime, compose or kubectl gave a line, or 0.
func End(line []byte) int {
	if len(line) > 0 && draft.IsDigit(line[0]) {
		return max(cri.PrefixEnd(line), timestampEnd(line, 0))
	}
	if end := max(composeEnd(line), podEnd(line)); end > 0 {
		return max(end, timestampEnd(line, end))
	}
	return 0
}

// IsPart reports whether a prefix says that the runtime cut the line, and that the next has more of it.
func IsPart(prefix []byte) bool { return bytes.HasSuffix(prefix, []byte(" P ")) }

// timestampEnd measures what --timestamps adds, or returns 0.
func timestampEnd(line []byte, at int) int {
	const point, length = len("2006-01-02T15:04:05"), len("2006-01-02T15:04:05.000000000Z ")
	if !draft.Has(line, at+length-len("Z "), "Z ") || line[at+len("2006-01-02")] != 'T' || line[at+point] != '.' {
		return 0
	}
	return at + length
}

// composeEnd measures "web-1  | ", in colour too, or returns 0.
func composeEnd(line []byte) int {
	start := colourEnd(line, 0)
	at, lower := start, false
	for ; at < min(len(line), maxNameBytes); at++ {
		b := line[at]
		if !draft.IsLetter(b) && (at == start || !draft.IsDigit(b) && b != '-' && b != '_' && b != '.') {
			break
		}
		lower = lower || b >= 'a'
	}
	bar := draft.BlanksEnd(line, at)
	if !lower || bar == at || draft.Peek(line, bar) != '|' || draft.LettersEnd(line, start) == at && role.LevelOfWord(line[start:at]) != entry.NoLevel {
		return 0
	}
	if at = colourEnd(line, bar+1); draft.Peek(line, at) == ' ' {
		if draft.Has(line, at+1, reset) {
			at += len(reset)
		}
		return at + 1
	}
	if at == len(line) {
		return at
	}
	return 0
}

// podEnd measures kubectl's "[pod/name/container] ", or returns 0.
func podEnd(line []byte) int {
	if !draft.Has(line, 0, "[pod/") {
		return 0
	}
	if end := draft.WordEnd(line, 0); end < len(line) && line[end-1] == ']' {
		return end + 1
	}
	return 0
}

const escape, reset = '\x1b', "\x1b[0m"

// colourEnd passes over the codes that set a colour or clear the line.
func colourEnd(line []byte, at int) int {
	for draft.Has(line, at, "\x1b[") {
		end := at + len("\x1b[")
		for end < len(line) && (draft.IsDigit(line[end]) || line[end] == ';' || line[end] == ':') {
			end++
		}
		if b := draft.Peek(line, end); b != 'm' && b != 'K' {
			break
		}
		at = end + 1
	}
	return at
}

// AppendUncoloured appends a line without its colours, and reports whether it had any. If not, it appends nothing.
func AppendUncoloured(dst, line []byte) (_ []byte, coloured bool) {
	done := 0
	for at := 0; ; {
		distance := bytes.IndexByte(line[at:], escape)
		if distance < 0 {
			break
		}
		at += distance
		if end := colourEnd(line, at); end > at {
			dst, done, at = append(dst, line[done:at]...), end, end
		} else {
			at++
		}
	}
	if done == 0 {
		return dst, false
	}
	return append(dst, line[done:]...), true
}
