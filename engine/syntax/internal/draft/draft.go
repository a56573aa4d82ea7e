// Package draft is what the scanners of text syntaxes write to: the values of one line, in order.
// All that they leave out becomes the gaps of the line's shape, and so must seldom vary.
package draft

import (
	"slices"

	"github.com/shardlog/shardlog/engine/entry"
	"github.com/shardlog/shardlog/engine/record"
	"github.com/shardlog/shardlog/engine/syntax/internal/role"
	"github.com/shardlog/shardlog/engine/when"
)

// Draft is the split of a line while it is being made. It serves one goroutine.
type Draft struct {
	Times *when.Reader

	// Roles and Facts are what a scanner knows by position. Roles takes what the methods return.
	Roles record.Roles
	Facts role.Facts

	line            []byte
	inline, derived []value
	extra           []byte
	shapes          shapes
}

// value is a slot, and where it lies. Its path is name and then the part of the line at key.
type value struct {
	name      string
	key, span record.Span
	kind      record.Kind
}

// The labels of Text values. They name no field, but keep unlike values in columns of their own.
const (
	TimeLabel    = "time"
	LevelLabel   = "level"
	MessageLabel = "message"
	RawLabel     = "raw" // text that derived values spell out
)

// Span returns the span between two places of a line.
func Span(start, end int) record.Span { return record.Span{Start: uint32(start), End: uint32(end)} }

// Begin starts on a line.
func (d *Draft) Begin(line []byte) {
	const keptValues, keptBytes = 1 << 12, 1 << 20
	if cap(d.inline) > keptValues || cap(d.extra) > keptBytes {
		d.inline, d.derived, d.extra = nil, nil, nil
	}
	d.line, d.inline, d.derived, d.extra = line, d.inline[:0], d.derived[:0], d.extra[:0]
	d.Roles, d.Facts = record.NoRoles(), role.NoFacts()
}

// Undo forgets what a scanner added before it gave up.
func (d *Draft) Undo() {
	if len(d.inline) > 0 || d.Facts.Level != entry.NoLevel {
		d.Begin(d.line)
	}
}

// Text adds a value that is no field.
func (d *Draft) Text(label string, start, end int) int32 {
	return d.Add(label, record.Span{}, record.Text, start, end)
}

// Field adds a field whose name is not in the line.
func (d *Draft) Field(name string, start, end int) int32 {
	return d.Add(name, record.Span{}, record.Bare, start, end)
}

// Time adds the line's timestamp.
func (d *Draft) Time(stamp when.Stamp, start, end int) {
	d.Roles.Time = d.Text(TimeLabel, start, end)
	d.Facts.SetTime(stamp)
}

// Add adds a value whose path is name and then the part of the line at key.
func (d *Draft) Add(name string, key record.Span, kind record.Kind, start, end int) int32 {
	d.inline = appendValue(d.inline, name, key, kind, start, end)
	return int32(len(d.inline) - 1)
}

// Derive is [Draft.Add] for a field that lies inside another value.
func (d *Draft) Derive(name string, key record.Span, kind record.Kind, start, end int) int32 {
	d.derived = appendValue(d.derived, name, key, kind, start, end)
	return record.NoSlot - int32(len(d.derived)) // its number is known once all inline values are
}

// appendValue fills the value where it lies. Building it first and then copying it stalls the processor.
func appendValue(values []value, name string, key record.Span, kind record.Kind, start, end int) []value {
	values = slices.Grow(values, 1)[:len(values)+1]
	v := &values[len(values)-1]
	v.name, v.kind = name, kind
	v.key.Start, v.key.End, v.span.Start, v.span.End = key.Start, key.End, uint32(start), uint32(end)
	return values
}

// Spell derives a field whose text is not in the line as it stands. spell appends that text.
func (d *Draft) Spell(name string, key record.Span, spell func(dst []byte) []byte) int32 {
	start := len(d.line) + len(d.extra)
	d.extra = spell(d.extra)
	return d.Derive(name, key, record.Bare, start, len(d.line)+len(d.extra))
}

// Names reports whether the syntax itself has given a field this name.
func (d *Draft) Names(name []byte) bool {
	for i := range d.inline {
		if v := &d.inline[i]; v.name == string(name) && v.kind != record.Text {
			return true
		}
	}
	return false
}

// Finish fills r, whose memory it uses again, and returns the memo of its shape.
func (d *Draft) Finish(syntax record.Syntax, r *record.Record) *role.Memo {
	inline := len(d.inline)
	d.inline = append(d.inline, d.derived...)
	known := d.shapes.intern(&outline{d.line, d.inline, inline, syntax})
	spans := slices.Grow(r.Spans[:0], len(d.inline))[:len(d.inline)]
	for i := range spans {
		spans[i] = d.inline[i].span
	}
	r.Line, r.Shape, r.Spans, r.Extra = d.line, &known.shape, spans, append(r.Extra[:0], d.extra...)
	number := func(slot int32) int32 {
		if slot < record.NoSlot {
			return int32(inline) + record.NoSlot - 1 - slot
		}
		return slot
	}
	r.Roles.Time, r.Roles.Level, r.Roles.Message = number(d.Roles.Time), number(d.Roles.Level), number(d.Roles.Message)
	r.Roles.User, r.Roles.IP = number(d.Roles.User), number(d.Roles.IP)
	return &known.memo
}
