package syntax

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/envelope"
)

// The shapes of what follows a record's first line.
var (
	continuation = record.Slot{Path: record.ContinuationPath, Kind: record.Bare}
	rawLines     = record.Slot{Path: draft.RawLabel, Kind: record.Text}

	furtherShape          = &record.Shape{Gaps: []string{"\n", ""}, Slots: []record.Slot{continuation}}
	envelopedFurtherShape = &record.Shape{Gaps: []string{"\n", ""}, Slots: []record.Slot{rawLines, continuation}}
)

// lines reads a record of several lines, of which the first ends at end.
func (p *Parser) lines(text []byte, end int, w wrapping) *Parsed {
	line, rest, around := text[:end], text[end:], noEnvelope
	if w == mayBeWrapped {
		var cut bool
		if around, cut = envelopeOf(line, &p.parts.take().buffer); cut {
			return p.cutLine(text, end, around)
		}
	}
	first := p.record(line, w)
	further := p.fixed(rest, furtherShape, draft.Span(1, len(rest)))
	if content := p.content(rest[1:], around); len(content) != len(rest)-1 {
		further.Shape, further.Extra = envelopedFurtherShape, content
		further.Spans = append(further.Spans, draft.Span(len(rest), len(rest)+len(content)))
	}
	return p.concat(text, first, further, first.Shape.Syntax)
}

// cutLine reads a record whose first line a container runtime has cut into parts.
func (p *Parser) cutLine(text []byte, end int, around envelopeKind) *Parsed {
	var outer *Parsed
	if around == prefixed {
		outer = p.prefix(text[:envelope.End(text)])
	} else if outer = p.object(text[:end]); outer != nil {
		outer.Roles.Message = record.NoSlot
	} else {
		return p.lines(text, end, unwrapped)
	}
	rest := text[len(outer.Line):]
	outer = p.concat(text, outer, p.fixed(rest, rawShape, draft.Span(0, len(rest))), record.Plain)
	inner := p.inner(p.content(text, around))
	p.preferEnvelopeTime(outer, inner)
	return p.derive(outer, inner, notInLine)
}

type envelopeKind uint8

const (
	noEnvelope envelopeKind = iota
	prefixed
	wrapped
)

// envelopeOf also reports whether the line is a part that the next goes on from.
func envelopeOf(line []byte, scratch *[]byte) (_ envelopeKind, cut bool) {
	if end := envelope.End(line); end > 0 {
		return prefixed, envelope.IsPart(line[:end])
	}
	if raw, ok := dockerText(line); ok {
		return wrapped, !bytes.HasSuffix(record.String.Decode(scratch, raw), []byte("\n"))
	}
	return noEnvelope, false
}

// dockerText returns the raw text in Docker's wrapper, with its line end.
func dockerText(line []byte) (raw []byte, ok bool) {
	const opening = `{"log":"`
	if !draft.Has(line, 0, opening) {
		return nil, false
	}
	end := draft.QuoteEnd(line, len(opening))
	if end < 0 || !bytes.Contains(line[end:], []byte(`"stream":`)) || !jsontext.Value(line).IsValid(jsontext.AllowInvalidUTF8(true)) {
		return nil, false
	}
	return line[len(opening):end], true
}

// content returns what the program wrote in some lines: without envelopes, cuts or colours.
func (p *Parser) content(lines []byte, around envelopeKind) []byte {
	if around != noEnvelope {
		text := &p.parts.take().buffer
		*text = appendContents((*text)[:0], lines, &p.parts.take().buffer)
		lines = *text
	}
	clean, coloured := p.parts.take(), false
	if clean.buffer, coloured = derived.AppendUncoloured(clean.buffer[:0], lines); coloured {
		return clean.buffer
	}
	return lines
}

// Uncut returns the first line of a record whose parts a container runtime wrote apart, and
// the length of the record's prefix. For any other record it returns nil.
func Uncut(text []byte) (line []byte, prefix int) {
	first, _, several := bytes.Cut(text, []byte("\n"))
	if !several {
		return nil, 0
	}
	var scratch []byte
	if _, cut := envelopeOf(first, &scratch); !cut {
		return nil, 0
	}
	line, _, _ = bytes.Cut(appendContents(nil, text, &scratch), []byte("\n"))
	return line, envelope.End(first)
}

func appendContents(dst, lines []byte, scratch *[]byte) []byte {
	for line := range bytes.SplitSeq(lines, []byte("\n")) {
		dst = appendContent(dst, line, scratch)
	}
	return bytes.TrimSuffix(dst, []byte("\n"))
}

// appendContent appends a line's content, and a newline unless the line was cut.
func appendContent(dst, line []byte, scratch *[]byte) []byte {
	var ends bool
	if raw, ok := dockerText(line); ok {
		line, ends = bytes.CutSuffix(record.String.Decode(scratch, raw), []byte("\n"))
	} else {
		end := envelope.End(line)
		line, ends = line[end:], !envelope.IsPart(line[:end])
	}
	if !ends {
		return append(dst, line...)
	}
	return append(append(dst, bytes.TrimSuffix(line, []byte("\r"))...), '\n')
}
