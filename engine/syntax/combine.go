package syntax

import (
	"slices"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
)

// parts lends the memory for the parts of one record, until the next.
type parts struct {
	all  []*part
	used int
}

type part struct {
	Parsed
	buffer []byte
}

func (ps *parts) take() *part {
	if ps.used == len(ps.all) {
		ps.all = append(ps.all, new(part))
	}
	ps.used++
	return ps.all[ps.used-1]
}

func (ps *parts) reset() {
	const keptBytes, keptSpans = 1 << 20, 1 << 15
	for _, part := range ps.all[:ps.used] {
		if len(part.Line) > keptBytes || cap(part.buffer) > keptBytes || cap(part.Spans) > keptSpans {
			part.Parsed, part.buffer = Parsed{}, nil
		}
	}
	ps.used = 0
}

// combination is how two shapes make a third.
type combination struct {
	first, second *record.Shape
	syntax        record.Syntax
	derived       bool // the second's slots are derived from the first's; otherwise its text follows the first's
}

// combinedShapes is a cache. It is emptied when it is full.
type combinedShapes struct {
	known map[combination]*record.Shape
	size  int
}

func (c *combinedShapes) of(how combination) *record.Shape {
	const maxSize, bytesPerSlot, bytesPerShape = 16 << 20, 128, 256
	if shape := c.known[how]; shape != nil {
		return shape
	}
	if c.known == nil || c.size > maxSize {
		c.known, c.size = map[combination]*record.Shape{}, 0
	}
	a, b := how.first, how.second
	before := slotsBeforeOrder(a)
	shape := &record.Shape{Gaps: a.Gaps, Slots: slices.Concat(a.Slots[:before], b.Slots, a.Slots[before:]), Syntax: how.syntax, JSON: a.JSON}
	if !how.derived {
		m, n := a.Inline(), b.Inline()
		shape.Gaps = slices.Concat(a.Gaps[:m], []string{a.Gaps[m] + b.Gaps[0]}, b.Gaps[1:])
		shape.Slots, shape.JSON = slices.Concat(a.Slots[:m], b.Slots[:n], a.Slots[m:], b.Slots[n:]), false
	}
	c.known[how] = shape
	c.size += bytesPerShape + len(shape.Slots)*bytesPerSlot
	for _, gap := range slices.Concat(a.Gaps, b.Gaps) {
		c.size += len(gap)
	}
	return shape
}

// slotsBeforeOrder says where derived slots are added, since a [record.OrderSlot] must stay the last.
func slotsBeforeOrder(s *record.Shape) int {
	if s.Reordered() {
		return len(s.Slots) - 1
	}
	return len(s.Slots)
}

// concat makes one record of line, which is a's text and then b's. Where both have a role, b's counts.
func (p *Parser) concat(line []byte, a, b *Parsed, syntax record.Syntax) *Parsed {
	r := p.parts.take()
	r.Line, r.Shape = line, p.combined.of(combination{a.Shape, b.Shape, syntax, false})
	r.buffer = append(append(r.buffer[:0], a.Extra...), b.Extra...)
	m, n := a.Shape.Inline(), b.Shape.Inline()
	r.Extra, r.Spans = r.buffer, append(r.Spans[:0], a.Spans[:m]...)
	r.Spans = appendMoved(r.Spans, b, b.Spans[:n], len(a.Line), 0)
	r.Spans = appendMoved(r.Spans, a, a.Spans[m:], 0, len(line))
	r.Spans = appendMoved(r.Spans, b, b.Spans[n:], len(a.Line), len(line)+len(a.Extra))
	r.copyRoles(a, m, 0, n)
	r.overrideRoles(b, n, m, len(a.Spans))
	return &r.Parsed
}

// notInLine stands for the place of a text that is a copy.
const notInLine = -1

// derive adds all of inner's values to outer as derived ones. Inner's text lies at a place of outer's line, or
// is notInLine. Where both have a role, inner's counts.
func (p *Parser) derive(outer, inner *Parsed, at int, syntax record.Syntax) *Parsed {
	r := p.parts.take()
	r.Line, r.Shape = outer.Line, p.combined.of(combination{outer.Shape, inner.Shape, syntax, true})
	r.buffer = append(r.buffer[:0], outer.Extra...)
	if at == notInLine {
		at, r.buffer = len(r.Line)+len(r.buffer), append(r.buffer, inner.Line...)
	}
	before := slotsBeforeOrder(outer.Shape)
	r.Spans = appendMoved(append(r.Spans[:0], outer.Spans[:before]...), inner, inner.Spans, at, len(r.Line)+len(r.buffer))
	r.Spans = append(r.Spans, outer.Spans[before:]...)
	r.buffer = append(r.buffer, inner.Extra...)
	r.Extra = r.buffer
	r.copyRoles(outer, 0, 0, 0)
	r.overrideRoles(inner, 0, 0, before)
	return &r.Parsed
}

// appendMoved appends some of a record's spans, for when its line begins at lineAt and its Extra at extraAt.
func appendMoved(dst []record.Span, r *Parsed, spans []record.Span, lineAt, extraAt int) []record.Span {
	for _, span := range spans {
		by := uint32(lineAt)
		if int(span.End) > len(r.Line) {
			by = uint32(extraAt - len(r.Line))
		}
		dst = append(dst, record.Span{Start: span.Start + by, End: span.End + by})
	}
	return dst
}

// copyRoles is overrideRoles for a record that has no roles yet.
func (r *Parsed) copyRoles(from *Parsed, split, lowerBy, upperBy int) {
	r.Roles, r.Facts = record.NoRoles(), role.NoFacts()
	r.overrideRoles(from, split, lowerBy, upperBy)
}

// overrideRoles takes the roles that a part has. Its slots before split have moved by lowerBy, and the others by upperBy.
func (r *Parsed) overrideRoles(from *Parsed, split, lowerBy, upperBy int) {
	moved := func(slot, otherwise int32) int32 {
		switch {
		case slot == record.NoSlot:
			return otherwise
		case int(slot) < split:
			return slot + int32(lowerBy)
		}
		return slot + int32(upperBy)
	}
	level, unread := r.Level, moved(from.UnreadTime, r.UnreadTime)
	if from.Stamp.Found() {
		r.Facts, r.Roles.Time = from.Facts, moved(from.Roles.Time, record.NoSlot)
	}
	if from.Level != entry.NoLevel {
		level, r.Roles.Level = from.Level, moved(from.Roles.Level, record.NoSlot)
	}
	if r.Level, r.UnreadTime = level, unread; r.Stamp.Found() || unread != record.NoSlot {
		r.Guesses = nil
	} else {
		for _, guess := range from.Guesses {
			r.Guesses = append(r.Guesses, role.Guess{Slot: moved(guess.Slot, record.NoSlot), Stamp: guess.Stamp})
		}
	}
	r.Roles.Message = moved(from.Roles.Message, r.Roles.Message)
	r.Roles.User, r.Roles.IP = moved(from.Roles.User, r.Roles.User), moved(from.Roles.IP, r.Roles.IP)
}

// dropTime lets another part's time count.
func (r *Parsed) dropTime() {
	level := r.Level
	r.Facts, r.Roles.Time = role.NoFacts(), record.NoSlot
	r.Level = level
}
