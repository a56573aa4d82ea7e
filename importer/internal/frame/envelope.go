package frame

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax"
)

const dockerOpening = `{"log":"`

// dockerCutBytes is the size of the parts into which Docker cuts a long line.
const dockerCutBytes = 16 << 10

// dockerTailBytes is the most that follows the text, unless Docker was told to add attributes.
const dockerTailBytes = len(`\n","stream":"stdout","time":"2006-01-02T15:04:05.999999999Z"}`)

// An envelope is what a container's runtime, compose or kubectl says about a line that it has wrapped.
type envelope struct {
	stream  uint64 // tells interleaved writers apart; it is 0 for a line with no envelope
	content []byte // what the program wrote
	escaped bool   // as in a JSON string
	label   bool   // it is only a time or a name, which may be the program's own: a bare line can continue it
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
	if hasPrefix(line, dockerOpening) {
		return openDocker(line)
	}
	end := syntax.EnvelopeEnd(line)
	if end == 0 {
		return envelope{content: line}
	}
	e := envelope{content: line[end:], label: true}
	writer, rest, _ := bytes.Cut(line[:end], []byte(" "))
	if isDigit(line[0]) { // a time, after which CRI has "stdout F ", or P for a part
		writer, e.label = rest[:max(len(rest)-len(" F "), 0)], len(rest) == 0
		if hasSuffix(rest, " P ") {
			e.cut = surelyCut
		}
	}
	e.stream = xxhash.Sum64(writer)
	return e
}

// openDocker reads `{"log":"text\n","stream":"stdout","time":"..."}`.
func openDocker(line []byte) envelope {
	const before, after = dockerOpening, `","stream":"`
	tail := max(len(line)-dockerTailBytes, len(before))
	end := bytes.Index(line[tail:], []byte(`\n`+after))
	if end >= 0 {
		end += tail + len(`\n`) // this spares the usual line a walk through its escapes
	} else {
		end = stringEnd(line, len(before)-1) - 1
	}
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
