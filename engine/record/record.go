// Package record is the form that every log syntax is brought into: a line that has been split
// into its shape and its values, and the roles that those values play.
//
// The split is made once, by package syntax, and is stored with the entry.
package record

// Slot is a place in a shape where a value goes.
type Slot struct {
	// Path is the field's name. In JSON it is the decoded keys that lead to the value,
	// joined by dots; arrays add nothing to it. It is "" for a Text value.
	Path string
	Kind Kind
}

// Shape is all of a line but its values. A line is Gaps[0], the first value,
// Gaps[1], and so on. A shape never changes once it is made.
type Shape struct {
	Gaps  []string // one more than the slots that are not derived
	Slots []Slot

	Syntax Syntax
	JSON   bool // the line as a whole is a flawless JSON object in valid UTF-8
}

// Inline returns how many of the slots make up the line. The others are derived: each repeats
// a part of an inline value, such as a key=value pair in a message, or holds what one stands for,
// such as a rendered template. They are fields like any other.
func (s *Shape) Inline() int { return len(s.Gaps) - 1 }

// Span is where a value lies: in its line or, from the line's length on, in [Split.Extra].
type Span struct{ Start, End uint32 }

// NoSlot stands in [Roles] for a role that no value plays.
const NoSlot = -1

// Roles are the slots that hold a record's time, level, message, user and client address.
type Roles struct{ Time, Level, Message, User, IP int32 }

// NoRoles returns the roles of a record in which no value plays one.
func NoRoles() Roles { return noRoles }

// noRoles is copied for every record. Building it each time, only to copy it, would stall the processor.
var noRoles = Roles{NoSlot, NoSlot, NoSlot, NoSlot, NoSlot}

// Split says where a line's values are, and what they mean.
type Split struct {
	Shape *Shape
	Spans []Span // one for each slot
	Extra []byte // the derived values that do not lie in the line
	Roles Roles
}

// Record is a line with its split. The line holds newlines where its record spanned several.
type Record struct {
	Line []byte
	Split
}

// Raw returns a value as it is spelled.
func (r *Record) Raw(slot int) []byte {
	span, length := r.Spans[slot], uint32(len(r.Line))
	if span.End > length {
		return r.Extra[span.Start-length : span.End-length]
	}
	return r.Line[span.Start:span.End]
}

// Value returns a value with its escapes decoded, into scratch if it has any.
func (r *Record) Value(scratch *[]byte, slot int) []byte {
	return r.Shape.Slots[slot].Kind.Decode(scratch, r.Raw(slot))
}

// Field is a value with its escapes decoded.
type Field struct {
	Slot
	Value string
}

// Fields returns a field for each slot, but for an [OrderSlot].
func (r *Record) Fields() []Field {
	var scratch []byte
	fields := make([]Field, len(r.Spans))
	for i, slot := range r.Shape.Slots {
		fields[i] = Field{slot, string(r.Value(&scratch, i))}
	}
	if r.Shape.Reordered() {
		return fields[:len(fields)-1]
	}
	return fields
}

// Join makes a record of a shape and its values, in memory of its own. raw spells each value in turn.
func Join(shape *Shape, roles Roles, raw func(dst []byte, slot int) []byte) Record {
	var text []byte
	spans, inline, length := make([]Span, len(shape.Slots)), shape.Inline(), 0
	for slot := 0; slot <= len(spans); slot++ {
		if slot <= inline {
			text = append(text, shape.Gaps[slot]...)
			length = len(text)
		}
		if slot < len(spans) {
			start := len(text)
			text = raw(text, slot)
			spans[slot] = Span{uint32(start), uint32(len(text))}
		}
	}
	r := Record{text[:length:length], Split{shape, spans, text[length:], roles}}
	if shape.Reordered() {
		r.RestoreOrder(inline)
	}
	return r
}

// ContinuationPath names the field that holds a record's further lines, such as a stack trace.
const ContinuationPath = "_continuation"

// Continuation returns a record's lines after the first, without any container's envelope, or nil.
func (r *Record) Continuation() []byte {
	for slot := len(r.Spans) - 1; slot >= 0; slot-- {
		if r.Shape.Slots[slot] == (Slot{ContinuationPath, Bare}) {
			return r.Raw(slot)
		}
	}
	return nil
}
