// Package envelope finds what others have put around a program's line: a container's prefix, and colours.
package envelope

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/internal/derived"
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
	start := derived.ColourEnd(line, 0)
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
	if at = derived.ColourEnd(line, bar+1); draft.Peek(line, at) == ' ' {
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

const reset = "\x1b[0m"
