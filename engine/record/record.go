// Package record splits a line into its shape and its values, and finds which
// values play the roles of time, level, message, user and client address.
// It is the only package that scans a log's JSON.
package record

import "github.com/shardlog/shardlog/engine/entry"

// Kind says how a value is spelled in its line.
type Kind uint8

// The kinds of value. Their numbers are part of the storage format.
const (
	Text    Kind = iota // as it stands: a plain line, or a prefix before a record
	Literal             // a JSON number, true, false or null; or a number that is [NonFinite]
	String              // the inside of a JSON string
	Wrapped             // the inside of a JSON string that is itself inside one: escaped twice
)

// Slot is a place in a shape where a value goes.
type Slot struct {
	// Path is the decoded keys that lead to the value, joined by dots. Arrays add
	// nothing to it. It is "" for a Text value.
	Path string
	Kind Kind
}

// Shape is all of a line but its values. A line is Gaps[0], the first value,
// Gaps[1], and so on. A shape never changes once it is made.
type Shape struct {
	Gaps  []string // one more than Slots
	Slots []Slot
	JSON  bool // the line as a whole is a flawless JSON object in valid UTF-8

	wrapped Span // the slots that lie inside a wrapper, by their numbers
	bytes   int  // roughly what it takes in memory
}

// Wraps reports whether a slot lies inside a wrapper, and so in a string of the outer object.
func (s *Shape) Wraps(slot int) bool {
	return s.wrapped.Start <= uint32(slot) && uint32(slot) < s.wrapped.End
}

// Span is where a value lies in its line.
type Span struct{ Start, End uint32 }

// Record is a line that has been split. The split depends on the line alone,
// and stores rely on that: they keep roles as slot numbers.
type Record struct {
	Line  []byte
	Shape *Shape
	Spans []Span // one for each slot

	leaf   *leaf // where a Finder keeps what it knows of the shape
	simple bool  // it is known that no value holds an escape
}

// Plain reports whether the line holds no JSON object, and so is all Text.
// A leaf answers without reading the shape, which among thousands would wait on memory.
func (r *Record) Plain() bool { return r.leaf == nil && r.Shape.Gaps[len(r.Shape.Gaps)-1] == "" }

// Raw returns a value as the line spells it.
func (r *Record) Raw(slot int) []byte { return r.Line[r.Spans[slot].Start:r.Spans[slot].End] }

// Value returns a value with its escapes decoded, into scratch if it has any.
func (r *Record) Value(scratch *[]byte, slot int) []byte {
	if r.simple {
		return r.Raw(slot)
	}
	return r.Shape.Slots[slot].Kind.Decode(scratch, r.Raw(slot))
}

// NoSlot stands in [Roles] for a role that no value plays.
const NoSlot = -1

// Roles says which of a record's slots play a role, and how severe the record is.
type Roles struct {
	Time, Message, User, IP int32
	Level                   entry.Level
}

// Field is a value with its escapes decoded.
type Field struct {
	Slot
	Value string
}
