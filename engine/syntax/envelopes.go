package syntax

import (
	"bytes"

	"github.com/shardlog/shardlog/engine/internal/derived"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/draft"
	"github.com/shardlog/shardlog/engine/syntax/internal/envelope"
	"github.com/shardlog/shardlog/engine/syntax/internal/object"
)

// EnvelopeEnd returns the length of the prefix that a container runtime, compose or kubectl gave a line, or 0.
func EnvelopeEnd(line []byte) int { return envelope.End(line) }

// rawShape holds a line all of whose fields are derived from a cleaner copy.
var rawShape = &record.Shape{Gaps: []string{"", ""}, Slots: []record.Slot{{Path: draft.RawLabel, Kind: record.Text}}}

// behindPrefix reads a line whose first bytes are a container's prefix.
func (p *Parser) behindPrefix(line []byte, end int) *Parsed {
	if p.allowed.has(record.Object) && object.Start(line[end:]) == 0 {
		if r := p.object(line); r != nil {
			return r
		}
	}
	inner := p.coloured(line[end:])
	if inner.Shape.Syntax != record.Pattern {
		if r := p.byPattern(line); r != nil { // what looked like a prefix is part of the user's layout
			return r
		}
	}
	prefix := p.prefix(line[:end])
	p.preferEnvelopeTime(prefix, inner)
	return p.concat(line, prefix, inner, inner.Shape.Syntax)
}

func (p *Parser) prefix(text []byte) *Parsed {
	r := p.fixed(text, plainShape, draft.Span(0, len(text)))
	stamp, _, _ := p.finder.Times.Locate(text)
	r.SetTime(stamp)
	return r
}

// preferEnvelopeTime is for text, whose own time often lacks a zone, a year or a fraction.
func (p *Parser) preferEnvelopeTime(outer, inner *Parsed) {
	named := p.names.Time != "" && inner.Roles.Time != record.NoSlot && inner.Shape.Slots[inner.Roles.Time].Kind != record.Text
	if outer.HasTime && !named && inner.Shape.Syntax != record.Object {
		inner.dropTime()
	}
}

// coloured reads a line that may have colours, which are no part of any field.
func (p *Parser) coloured(line []byte) *Parsed {
	if bytes.IndexByte(line, '\x1b') < 0 {
		return p.body(line)
	}
	clean, coloured := p.parts.take(), false
	if clean.buffer, coloured = derived.AppendUncoloured(clean.buffer[:0], line); !coloured {
		return p.body(line)
	}
	if r := p.endingInObject(line); r != nil && r.Shape.Syntax == record.Object && p.text(clean.buffer, len(clean.buffer)) == nil {
		return r // only its prefix is coloured
	}
	inner := p.body(clean.buffer)
	if inner.Shape.Syntax == record.Plain {
		return p.sentence(line)
	}
	return p.derive(p.fixed(line, rawShape, draft.Span(0, len(line))), inner, notInLine, inner.Shape.Syntax)
}

// isWrapper reports whether an object's message is text that Docker or a log shipper has wrapped.
func isWrapper(r *Parsed) bool {
	return r.Roles.Message != record.NoSlot && r.Shape.Slots[r.Roles.Message] == record.WrapperSlot()
}

// insideWrapper adds the fields of the wrapped text, unless that is a plain sentence.
func (p *Parser) insideWrapper(wrapper *Parsed) *Parsed {
	text, at := p.valueOf(wrapper, int(wrapper.Roles.Message))
	inner := p.record(text, unwrapped)
	p.tooBig = nil // an object that is past a limit is only text here
	if inner.Shape.Syntax == record.Plain {
		return wrapper
	}
	if p.names.Message == "" {
		wrapper.Roles.Message = record.NoSlot
	} else {
		inner.Roles.Message = record.NoSlot
	}
	p.preferEnvelopeTime(wrapper, inner)
	return p.derive(wrapper, inner, at, inner.Shape.Syntax)
}

// valueOf returns a slot's decoded value, and its place in the line or notInLine.
func (p *Parser) valueOf(r *Parsed, slot int) (text []byte, at int) {
	text = r.Value(&p.parts.take().buffer, slot)
	if len(text) != len(r.Raw(slot)) || slot >= r.Shape.Inline() {
		return text, notInLine
	}
	return text, int(r.Spans[slot].Start)
}
