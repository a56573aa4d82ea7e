package syntax

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/envelope"
)

// uncut joins the parts into which a container runtime has cut a record's lines. Each whole line keeps the
// envelope of its first part. The cuts are not kept, since an id that one ran through could be neither
// found nor erased. The result is text itself, or in memory of its own.
func uncut(text []byte) []byte {
	if !hasCut(text) {
		return text
	}
	whole, flag := make([]byte, 0, len(text)), 0
	var tail []byte // the end of the wrapper of the line in hand
	open := false
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		start, end, cut := contentOf(line)
		if !open {
			whole, flag, tail = append(whole, line[:start]...), len(whole)+start-len("P "), line[end:]
		}
		if whole = append(whole, line[start:end]...); cut {
			open = true
			continue
		}
		if open && len(tail) == 0 {
			whole[flag] = 'F'
		}
		whole, open = append(append(whole, tail...), '\n'), false
	}
	if open {
		return append(whole, tail...)
	}
	return whole[:len(whole)-1]
}

// hasCut reports whether a line of text goes on in the next. Some shippers write whole lines in Docker's
// wrapper without their ends, so a short one is a part only where another line has its end.
func hasCut(text []byte) bool {
	const dockerPartBytes = 16 << 10
	maybe := false
	for {
		line, rest, more := bytes.Cut(text, []byte("\n"))
		start, end, cut := contentOf(line)
		switch wrapped := end < len(line); {
		case cut && more && (!wrapped || end-start >= dockerPartBytes), maybe && wrapped && !cut:
			return true
		case !more || start == 0:
			return false
		}
		text, maybe = rest, maybe || cut
	}
}

// contentOf returns where the program's text lies in a line, as it is spelled there, and whether it lacks its end.
func contentOf(line []byte) (start, end int, cut bool) {
	const opening = `{"log":"`
	if !draft.Has(line, 0, opening) {
		start = envelope.End(line)
		return start, len(line), envelope.IsPart(line[:start])
	}
	if end = draft.QuoteEnd(line, len(opening)); end < 0 || !draft.Has(line, end, `","stream":"`) {
		return 0, len(line), false
	}
	raw, found := bytes.CutSuffix(line[len(opening):end], []byte("n"))
	return len(opening), end, !found || (len(raw)-len(bytes.TrimRight(raw, `\`)))%2 == 0
}
