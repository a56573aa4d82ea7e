package syntax

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/multiline"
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
	if r := p.spread(text); r != nil {
		return r
	}
	first, rest := p.record(text[:end], w), text[end:]
	start, _, _ := contentOf(first.Line)
	enveloped := start > 0 && w == mayBeWrapped
	further, content := p.fixed(rest, furtherShape, draft.Span(1, len(rest))), p.content(rest[1:], enveloped)
	if len(content) == len(rest)-1 {
		return p.concat(text, first, further, first.Shape.Syntax)
	}
	if inner := p.spread(p.content(text, enveloped)); inner != nil {
		outer := p.fixed(text, rawShape, draft.Span(0, len(text)))
		if enveloped && first.HasTime {
			outer.SetTime(first.Stamp)
			inner.dropTime()
		}
		return p.derive(outer, inner, notInLine, record.General)
	}
	further.Shape, further.Extra = envelopedFurtherShape, content
	further.Spans = append(further.Spans, draft.Span(len(rest), len(rest)+len(content)))
	return p.concat(text, first, further, first.Shape.Syntax)
}

// spread returns nil unless text is a record whose fields are spread over its lines.
func (p *Parser) spread(text []byte) *Parsed {
	if !p.allowed.has(record.General) || p.pattern != nil {
		return nil
	}
	p.draft.Begin(text)
	if !multiline.Scan(&p.draft, text) {
		return nil
	}
	return p.finish(record.General)
}

// IsJavaHeader reports whether a line may be the first of the two that java.util.logging writes for a record.
func IsJavaHeader(line []byte) bool { return multiline.IsJavaHeader(line) }

// IsJavaMessage reports whether a line may be the second.
func IsJavaMessage(line []byte) bool {
	_, length := multiline.JavaLevel(line)
	return length > 0
}

// content returns some lines without their envelopes and colours.
func (p *Parser) content(lines []byte, enveloped bool) []byte {
	if enveloped {
		lines = p.withoutEnvelopes(lines)
	}
	clean, coloured := p.parts.take(), false
	if clean.buffer, coloured = derived.AppendUncoloured(clean.buffer[:0], lines); coloured {
		return clean.buffer
	}
	return lines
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
