package syntax

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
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
	first, rest := p.record(text[:end], w), text[end:]
	further, content := p.fixed(rest, furtherShape, draft.Span(1, len(rest))), rest[1:]
	if start, _, _ := contentOf(first.Line); start > 0 && w == mayBeWrapped {
		content = p.withoutEnvelopes(content)
	}
	clean, coloured := p.parts.take(), false
	if clean.buffer, coloured = derived.AppendUncoloured(clean.buffer[:0], content); coloured {
		content = clean.buffer
	}
	if len(content) != len(rest)-1 {
		further.Shape, further.Extra = envelopedFurtherShape, content
		further.Spans = append(further.Spans, draft.Span(len(rest), len(rest)+len(content)))
	}
	return p.concat(text, first, further, first.Shape.Syntax)
}

// withoutEnvelopes returns what the program wrote in some lines.
func (p *Parser) withoutEnvelopes(lines []byte) []byte {
	text, scratch := &p.parts.take().buffer, &p.parts.take().buffer
	*text = (*text)[:0]
	for line := range bytes.SplitSeq(lines, []byte("\n")) {
		start, end, _ := contentOf(line)
		content := line[start:end]
		if end < len(line) {
			content = bytes.TrimSuffix(record.String.Decode(scratch, content), []byte("\n"))
		}
		*text = append(append(*text, bytes.TrimSuffix(content, []byte("\r"))...), '\n')
	}
	return (*text)[:len(*text)-1]
}
