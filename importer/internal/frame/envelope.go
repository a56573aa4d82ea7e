package frame

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/record"
)

// dockerCutBytes is the size of the parts into which Docker cuts a long line.
const dockerCutBytes = 16 << 10

// An envelope is what a container's runtime says about a line that it has wrapped.
type envelope struct {
	stream  uint64 // tells interleaved writers apart; it is 0 for a line with no envelope
	content []byte // what the program wrote
	escaped bool   // as in a JSON string
	cut     cut
}

// A cut says whether the rest of a line is in its stream's next envelope.
type cut uint8

const (
	notCut   cut = iota
	maybeCut     // it has no line end, but is short: some shippers write whole lines so
	surelyCut
)

func openEnvelope(line []byte) envelope {
	switch {
	case hasPrefix(line, `{"log":"`):
		return openDocker(line)
	case len(line) > len("2006-01-02T15:04:05Z") && line[len("2006-01-02")] == 'T' && isDigit(line[0]):
		return openCRI(line)
	}
	return envelope{content: line}
}

// openDocker reads `{"log":"text\n","stream":"stdout","time":"..."}`.
func openDocker(line []byte) envelope {
	const before, after = `{"log":"`, `","stream":"`
	end := stringEnd(line, len(before)-1) - 1
	if end < 0 || !hasPrefix(line[end:], after+"stdout") && !hasPrefix(line[end:], after+"stderr") {
		return envelope{content: line}
	}
	e := envelope{stream: xxhash.Sum64(line[end : end+len(after+"stdout")]), escaped: true}
	content, whole := cutEscape(line[len(before):end], `\n`)
	e.content, _ = cutEscape(content, `\r`)
	switch {
	case whole:
	case len(content) >= dockerCutBytes:
		e.cut = surelyCut
	default:
		e.cut = maybeCut
	}
	return e
}

func cutEscape(text []byte, escape string) ([]byte, bool) {
	if n := len(text) - len(escape); hasSuffix(text, escape) && !isEscaped(text, n) {
		return text[:n], true
	}
	return text, false
}

// openCRI reads "2026-02-10T08:00:00Z stdout F text", in which P for F marks a part.
func openCRI(line []byte) envelope {
	_, rest, _ := bytes.Cut(line, []byte(" "))
	const tag = len("stdout ")
	if !hasPrefix(rest, "stdout ") && !hasPrefix(rest, "stderr ") || len(rest) == tag ||
		rest[tag] != 'F' && rest[tag] != 'P' || len(rest) > tag+1 && rest[tag+1] != ' ' {
		return envelope{content: line}
	}
	e := envelope{stream: xxhash.Sum64(rest[:tag]), content: rest[min(tag+len("F "), len(rest)):]}
	if rest[tag] == 'P' {
		e.cut = surelyCut
	}
	return e
}

// startsEvent spares the usual line from being decoded.
func (e *envelope) startsEvent() bool {
	return startsEvent(e.content) || e.escaped && hasPrefix(e.content, `{\"`)
}

// text returns enough of what the program wrote to judge it by.
func (e *envelope) text(scratch *[]byte) []byte {
	text := e.content[:min(len(e.content), signBytes)]
	if e.escaped {
		return record.String.Decode(scratch, text)
	}
	return text
}
